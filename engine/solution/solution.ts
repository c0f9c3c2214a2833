import type { Exchange, StreamContext } from '../exchange/context';
import type { SolutionDefinition } from '../model/definition/solution';
import { didYouMean } from '../model/suggest';
import type { StatefulFunction, Tables } from '../operators/operator';
import type { Sandbox } from '../operators/script/sandbox';
import { inFeedOrder } from '../plan/feed-order';
import { type Lineage, identityIn, topologyPath } from '../plan/lineage';
import { stagesOf } from '../plan/stages';
import type { Aggregator } from '../sessions/aggregator';
import type { Journal } from '../state/journal';
import type { Loading } from '../state/loading';
import { buildStream } from '../streams/build-stream';
import { InProcessExchange } from '../streams/delivery';
import { checkNamedStreams } from '../streams/join-checks';
import type { Stage, Stream } from '../streams/stream';
import { Topology, type TopologySetup } from '../topology/topology';
import { RequestFault, within } from '../values/errors';

import { Agenda } from './agenda';

export interface SolutionSetup {
  sandbox: Sandbox;
  tables: Tables;
  /** Names the stored state of the part at `path`. */
  stateIdOf(path: readonly string[]): string;
  /** By default no part has been renamed. */
  lineage?: Lineage | undefined;
  /** The solution as it was before an edit. It stays unchanged until `adopt`. */
  previous?: Solution | undefined;
  /** It gets all its input before anything is released, so it keeps nothing for revisions. */
  isOffline?: boolean;
}

/** A compiled definition, with all its state. The constructor throws a DefinitionFault. */
export class Solution {
  /** Each comes after the streams that feed it. */
  readonly streams = new Map<string, Stream>();
  readonly topologies = new Map<string, Topology>();
  readonly agenda: Agenda;
  readonly stateful: StatefulFunction[] = [];
  readonly aggregators: Aggregator[] = [];
  /** By address. Each comes after those that feed it. */
  readonly stages: ReadonlyMap<string, Stage>;
  /** Delivers to its stages and streams in this partition. */
  readonly exchange: Exchange;

  constructor(
    readonly definition: SolutionDefinition,
    setup: SolutionSetup
  ) {
    this.agenda = new Agenda(setup.stateIdOf, this, setup.previous?.agenda);
    try {
      this.buildStreams(setup);
      this.buildTopologies(setup);
    } catch (error) {
      this.dispose();
      throw error;
    }
    this.stages = stagesOf(this.streams.values());
    this.exchange = new InProcessExchange(this.streams.values(), this.stages);
  }

  get journals(): Journal[] {
    return [
      ...this.agenda.journals,
      ...[...this.streams.values()].flatMap(({ record, positions }) => [record, positions]),
      ...this.stateful.map(({ journal }) => journal),
      ...this.stateful.flatMap(({ otherJournals = [], archives = [] }) => [...otherJournals, ...archives]),
      ...this.topologies.values(),
    ];
  }

  /** When the clock next gives its aggregators or its agenda something to do, or earlier. */
  get nextDueMs(): number {
    return this.aggregators.reduce((dueMs, { nextDueMs }) => Math.min(dueMs, nextDueMs), this.agenda.nextDueMs);
  }

  stream(name: string): Stream {
    return this.found(this.streams, name, `The solution "${this.definition.name}" has no stream`);
  }

  topology(name: string): Topology {
    return this.found(this.topologies, name, `The solution "${this.definition.name}" has no topology`);
  }

  /** Finds a stream of another revision in this one, whatever it is called here. */
  streamWithId(id: string): Stream | undefined {
    return [...this.streams.values()].find((stream) => stream.id === id);
  }

  topologyWithStateId(stateId: string): Topology | undefined {
    return [...this.topologies.values()].find((topology) => topology.stateId === stateId);
  }

  aggregator(stream: string, name: string): Aggregator {
    const own = this.stream(stream).steps.flatMap(({ aggregator }) => aggregator ?? []);
    return this.found(
      new Map(own.map((each) => [each.setup.name, each])),
      name,
      `The stream "${stream}" has no aggregator`
    );
  }

  /** Sessions on event time in these streams, and in those that they feed, do not time out. All others do again. */
  awaitInputs(streams: readonly string[]): void {
    const waiting = new Set(streams);
    for (const { name, definition } of this.streams.values()) {
      if (definition.from?.some((source) => waiting.has(source))) {
        waiting.add(name);
      }
    }
    this.aggregators.forEach((aggregator) => (aggregator.hold.awaitsInput = waiting.has(aggregator.setup.stream.name)));
  }

  /** Releases what is due. Aggregators share the budget, so that a mass timeout in one holds up no other. */
  tick(context: StreamContext, budget: number): void {
    const due = this.aggregators.filter(({ nextDueMs }) => nextDueMs <= context.nowMs);
    due.forEach((each) => each.tick(context, Math.ceil(budget / due.length)));
  }

  get isSettled(): boolean {
    return this.stateful.every(({ backlog }) => backlog?.isSettled ?? true);
  }

  /** Does what has waited for an archive. It must follow all that hands its streams anything, in the same commit. */
  *settle(): Loading {
    for (const { backlog } of this.stateful) {
      if (backlog) {
        yield* backlog.settle();
      }
    }
  }

  /** Takes over all state that still has its state id. No aggregator may have sessions that do not fit. */
  adopt(previous: Solution): void {
    const earlier = new Map(previous.stateful.map((each) => [each.journal.stateId, each]));
    for (const each of this.stateful) {
      const before = earlier.get(each.journal.stateId);
      if (before) {
        each.adopt(before);
      }
    }
    for (const topology of this.topologies.values()) {
      const before = previous.topologyWithStateId(topology.stateId);
      if (before) {
        topology.adopt(before);
      }
    }
  }

  dispose(): void {
    this.stateful.forEach((each) => each.dispose?.());
  }

  private buildStreams({ sandbox, tables, stateIdOf, lineage = {}, previous, isOffline = false }: SolutionSetup): void {
    const { streams } = this.definition;
    const shared = { sandbox, tables, stateIdOf, lineage, isOffline, backfills: this.agenda.backfills };
    for (const definition of inFeedOrder(streams)) {
      const sources = (definition.from ?? []).map((name) => this.stream(name));
      const { id } = identityIn(lineage, [definition.name]);
      const setup = { ...shared, sources, previous: previous?.streamWithId(id) };
      const path = ['streams', streams.indexOf(definition)];
      const stream = within(path, () => buildStream(definition, setup));
      sources.forEach(({ branches }) => branches.push(stream));
      this.streams.set(stream.name, stream);
      this.stateful.push(...stream.steps.flatMap(({ function: each }) => (each.journal ? each : [])));
      this.aggregators.push(...stream.steps.flatMap(({ aggregator }) => aggregator ?? []));
      within(path, () =>
        checkNamedStreams(
          stream,
          streams.map(({ name }) => name)
        )
      );
    }
  }

  private buildTopologies({ stateIdOf, lineage = {} }: SolutionSetup): void {
    const { streams, topologies } = this.definition;
    topologies.forEach((definition, index) => {
      const { name } = definition;
      const { id } = identityIn(lineage, topologyPath(name));
      const setup: TopologySetup = {
        stateId: stateIdOf(topologyPath(id)),
        streams,
        identityOf: (...part) => identityIn(lineage, topologyPath(name, ...part)),
        streamIdOf: (stream) => this.stream(stream).id,
        renamedValuesOf: (stream) => this.stream(stream).output.renamedValues,
        isRevisable: (stream) => this.stream(stream).output.revisable !== undefined,
      };
      const topology = within(['topologies', index], () => new Topology(definition, setup));
      this.topologies.set(name, topology);
      for (const finer of topology.feeds.flatMap(({ finerAggregate }) => finerAggregate ?? [])) {
        this.aggregator(finer.stream, finer.name).shareStates?.();
      }
      for (const stream of topology.streams) {
        this.stream(stream).readers.push({
          id,
          name,
          fields: topology.fieldsOf(stream),
          take: (results, context, faults) => topology.take(stream, results, context, faults),
        });
      }
    });
  }

  private found<Part>(parts: ReadonlyMap<string, Part>, name: string, complaint: string): Part {
    const part = parts.get(name);
    if (!part) {
      throw new RequestFault('notFound', `${complaint} "${name}"${didYouMean(name, parts.keys())}`);
    }
    return part;
  }
}
