import type { Rename } from '../model/api/edits';
import { type FunctionDefinition, kindOf, traitsOf } from '../model/definition/functions';
import type { SolutionDefinition } from '../model/definition/solution';
import type { StreamDefinition } from '../model/definition/stream';
import type { TopologyDefinition } from '../model/definition/topology';
import type { Layout } from '../results/renamed-values';

import { pastLayouts } from './layouts';
import { type Identity, type Lineage, type PartPath, identityIn, lineageKey, topologyPath } from './lineage';
import { type Named, type PairingRules, pairUp } from './pairing';
import { nextSourceNumbers } from './source-numbers';

export interface Ancestry {
  definition: SolutionDefinition;
  lineage: Lineage;
  revision: number;
  /** Whether results or rejected events are stored under this stream id. */
  hasLedgers(streamId: string): boolean;
}

export interface Succession {
  lineage: Lineage;
  renames: Rename[];
}

/** Where a list of parts lies, before the edit and after it. */
type Places = readonly [before: PartPath, after: PartPath];

/** Gives the name that a part has after the edit. */
type NewName = (name: string | undefined) => string | undefined;

function newNamesIn(pairs: ReadonlyMap<Named, Named>): NewName {
  const names = new Map(Array.from(pairs, ([part, old]) => [old.name, part.name]));
  // No part can have this name, so a reference to one that is gone equals none.
  return (name) => name && (names.get(name) ?? `${name}#`);
}

function valuesOf(definition: FunctionDefinition): Named[] {
  return Object.entries(traitsOf(definition).results?.values ?? {}).map(([name, value]) => ({ ...value, name }));
}

function layoutOf(definition: FunctionDefinition, lineage: Lineage, path: PartPath): Layout {
  return valuesOf(definition).map(({ name }) => [name, identityIn(lineage, [...path, name]).id]);
}

class Tracer implements Succession {
  readonly lineage: Record<string, Identity> = {};
  readonly renames: Rename[] = [];

  constructor(
    private readonly earlier: Ancestry,
    private readonly restored: Lineage | undefined
  ) {}

  traceSolution({ streams, topologies }: SolutionDefinition): void {
    const { definition } = this.earlier;
    const streamPairs = this.trace('stream', [[], []], definition.streams, streams, {
      isOrdered: false,
      carried: (old, pairs) => ({ ...old, from: old.from?.map((source) => newNamesIn(pairs)(source) as string) }),
    });
    streamPairs.forEach((old, stream) => this.traceStream(old, stream));

    const streamName = newNamesIn(streamPairs);
    const carried = definition.topologies.map((old) => ({
      ...old,
      stream: streamName(old.stream),
      levels: old.levels.map((level) => ({ ...level, stream: streamName(level.stream) })),
      merge: old.merge && { ...old.merge, stream: streamName(old.merge.stream) },
    }));
    const place = topologyPath('').slice(0, -1);
    this.trace<TopologyDefinition>('topology', [place, place], carried, topologies, { isOrdered: false }).forEach(
      (old, topology) => this.traceTopology(old, topology)
    );
  }

  private traceStream(old: StreamDefinition, stream: StreamDefinition): void {
    const sourceNumbers = nextSourceNumbers([old, this.earlier.lineage], [stream, this.lineage]);
    if (sourceNumbers) {
      this.amend([stream.name], { sourceNumbers });
    }
    const pairs = this.trace('function', [[old.name], [stream.name]], old.functions, stream.functions, {
      isOrdered: true,
      isSameKind: (one, other) => kindOf(one) === kindOf(other),
    });
    for (const [each, before] of pairs) {
      const places: Places = [
        [old.name, before.name],
        [stream.name, each.name],
      ];
      const fields = traitsOf(each).keyFields;
      const { keyOrder = traitsOf(before).keyFields, layouts = [] } = identityIn(this.earlier.lineage, places[0]);
      const hasSameFields = fields.length === keyOrder.length && fields.every((field) => keyOrder.includes(field));
      if (hasSameFields && fields.some((field, index) => field !== keyOrder[index])) {
        this.amend(places[1], { keyOrder });
      }

      this.trace('value', places, valuesOf(before), valuesOf(each), { isOrdered: true });
      const earlier = [layoutOf(before, this.earlier.lineage, places[0]), ...layouts];
      const past = pastLayouts(places[1].join('/'), layoutOf(each, this.lineage, places[1]), earlier);
      if (past.length > 0) {
        this.amend(places[1], { layouts: past });
      }
    }
  }

  private amend(path: PartPath, change: Partial<Identity>): void {
    this.lineage[lineageKey(path)] = { ...identityIn(this.lineage, path), ...change };
  }

  private traceTopology(old: TopologyDefinition, topology: TopologyDefinition): void {
    const placesOf = (kind: string): Places => [
      [...topologyPath(old.name), kind],
      [...topologyPath(topology.name), kind],
    ];
    const levels = this.trace('level', placesOf('level'), old.levels, topology.levels, { isOrdered: true });
    const levelName = newNamesIn(levels);
    const kpis = old.kpis.map((kpi) => ({
      ...kpi,
      over: levelName(kpi.over),
      parentLevel: levelName(kpi.parentLevel),
    }));
    this.trace<TopologyDefinition['kpis'][number]>('kpi', placesOf('kpi'), kpis, topology.kpis, { isOrdered: true });
  }

  /** Gives each part of a list its identity, and returns what each was before. */
  private trace<Part extends Named>(
    kind: Rename['kind'],
    [placeBefore, place]: Places,
    before: readonly Part[],
    after: readonly Part[],
    rules: Omit<PairingRules<Part>, 'known'>
  ): Map<Part, Part> {
    const { earlier, restored } = this;
    const identityOf = ({ name }: Part): Identity => identityIn(earlier.lineage, [...placeBefore, name]);
    const byId = new Map(before.map((old) => [identityOf(old).id, old]));
    const known = ({ name }: Part): Part | undefined => restored && byId.get(identityIn(restored, [...place, name]).id);
    // Format 1 kept what a removed stream held, for the next stream of its name.
    const inherits = (name: string): boolean => kind === 'stream' && !byId.has(name) && earlier.hasLedgers(name);
    const newIdOf = (name: string): string => (inherits(name) ? name : `${name}#${earlier.revision + 1}`);
    const pairs = pairUp(before, after, { ...rules, known });

    for (const part of after) {
      const { name } = part;
      const old = pairs.get(part);
      const id = old ? identityOf(old).id : newIdOf(name);
      if (id !== name) {
        this.lineage[lineageKey([...place, name])] = { id };
      }
      if (old && old.name !== name) {
        const within = place[0] === '' ? place[2] : place.join('/') || undefined;
        this.renames.push({ kind, within, from: old.name, to: name });
      }
    }
    return pairs;
  }
}

/**
 * Finds which parts of an edited definition are those of the revision before it. `restored` is the lineage that the
 * definition had when it was in force, if it is being brought back.
 */
export function traceRenames(earlier: Ancestry, definition: SolutionDefinition, restored?: Lineage): Succession {
  const tracer = new Tracer(earlier, restored);
  tracer.traceSolution(definition);
  return { lineage: tracer.lineage, renames: tracer.renames };
}
