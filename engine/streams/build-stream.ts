import type { Start } from '../batch/item';
import { Times } from '../batch/times';
import type { StreamContext } from '../exchange/context';
import { type FunctionDefinition, kindOf, traitsOf } from '../model/definition/functions';
import type { StreamDefinition } from '../model/definition/stream';
import { buildFunction } from '../operators/kinds';
import type { Setup, Upstream } from '../operators/operator';
import { Tally } from '../operators/tally';
import { inputFields } from '../plan/input-fields';
import { type Identity, type Lineage, identityIn } from '../plan/lineage';
import { distinctSources } from '../results/meaning';
import { type Site, siteOf } from '../results/notes';
import { RenamedValues } from '../results/renamed-values';
import { JournaledMap } from '../state/journaled-map';
import { type TimeReader, timeReader } from '../time/reader';
import { checkZone } from '../time/zone';
import { within } from '../values/errors';
import { missingTest } from '../values/missing';

import { pass, show, startingAt, withdrawFrom } from './flow';
import { upstreamAt } from './revisions/pins';
import type { Reader, Step, Stream } from './stream';
import { StreamRecord } from './stream-record';

export interface StreamSetup extends Pick<Setup, 'tables' | 'sandbox' | 'backfills' | 'isOffline'> {
  /** The stream named by `from`. */
  source: Stream | undefined;
  previous: Stream | undefined;
  lineage: Lineage;
  stateIdOf(path: readonly string[]): string;
}

/** What all functions of a stream are built with. */
interface Common extends Omit<StreamSetup, 'source' | 'previous' | 'lineage'>, Pick<Setup, 'isMissing' | 'time'> {
  /** `path` begins with a function's name. */
  identify(path: readonly string[]): Identity;
}

/** Throws a DefinitionFault. */
export function buildStream(definition: StreamDefinition, setup: StreamSetup): Stream {
  return new BuiltStream(definition, setup);
}

class BuiltStream implements Stream {
  readonly id: string;
  readonly name: string;
  readonly address: string;
  readonly steps: Step[] = [];
  readonly record: StreamRecord;
  readonly positions: JournaledMap<string>;
  readonly output: Upstream;
  readonly source: this | undefined;
  readonly branches: this[] = [];
  readonly readers: Reader[] = [];
  readonly readTime: TimeReader | undefined;
  readonly start: Start;
  readonly site: Site;
  private times = new Times(0);
  private readonly common: Common;

  constructor(
    readonly definition: StreamDefinition,
    { source, previous, lineage, stateIdOf, ...shared }: StreamSetup
  ) {
    const { name, time, functions } = definition;
    const isMissing = missingTest(definition.missing);
    this.id = identityIn(lineage, [name]).id;
    this.name = name;
    this.site = siteOf(this.id);
    this.source = source as this | undefined;
    this.start = { stream: this.id, after: [] };
    this.record = new StreamRecord(stateIdOf([this.id]), previous?.record);
    this.address = this.record.stateId;
    const positionsId = stateIdOf([this.id, '', 'positions']);
    this.positions = previous?.positions ?? new JournaledMap(positionsId);
    within(['time', 'zone'], () => checkZone(time.zone));
    this.readTime = time.field === undefined ? undefined : within(['time'], () => timeReader(time, isMissing));

    const fed = source?.output;
    let upstream: Upstream = {
      // A Kafka record is read some time after its timestamp, so its sessions must wait as on event time.
      onEventTime:
        time.field !== undefined || definition.inputs.some(({ kafka }) => kafka) || (fed?.onEventTime ?? false),
      hasMeta: fed?.hasMeta ?? false,
      windows: time.field === undefined ? fed?.windows : undefined,
      renamedValues: fed?.renamedValues ?? RenamedValues.NONE,
      revisable: fed?.revisable && { ...fed.revisable, isRetimed: fed.revisable.isRetimed || time.field !== undefined },
      sourcesOf: fed?.sourcesOf,
      feeders: fed?.feeders,
    };
    const identify = (path: readonly string[]): Identity => identityIn(lineage, [name, ...path]);
    this.common = { ...shared, isMissing, time, identify, stateIdOf };
    functions.forEach((each, index) => {
      const step = within(['functions', index], () => this.buildStep(identify([each.name]).id, each, index, upstream));
      this.steps.push(step);
      upstream = downstreamOf(step);
    });
    this.output = upstream;
  }

  withFunctions(from: number, to: number, functions: ReadonlyArray<readonly [string, FunctionDefinition]>): this {
    const upstream = upstreamAt(this, from);
    const steps = functions.map(([id, each], at) => {
      const today = this.steps.find((step) => step.id === id && step.kind === kindOf(each));
      return this.buildStep(
        id,
        { ...each, name: today?.name ?? each.name },
        from + at,
        upstream,
        today?.tally ?? new Tally()
      );
    });
    return Object.assign(Object.create(this) as this, { steps: this.steps.toSpliced(from, to - from, ...steps) });
  }

  timesFor(rows: number): Times {
    return this.times.length < rows ? (this.times = new Times(rows)) : this.times;
  }

  endBatch(from: number, context: StreamContext): void {
    const next = this.steps.find(({ aggregator }, index) => index >= from && aggregator)?.address;
    if (next === undefined) {
      this.branches.forEach((branch) => branch.endBatch(0, context));
    } else {
      context.exchange.send(next, { kind: 'end' }, context);
    }
  }

  private buildStep(
    id: string,
    definition: FunctionDefinition,
    index: number,
    upstream: Upstream,
    counter?: Tally
  ): Step {
    const { identify, stateIdOf, ...common } = this.common;
    const { name } = definition;
    const kind = kindOf(definition);
    const tally = counter ?? this.record.tallyOf(`${kind} ${id}`);
    const isLast = index === this.definition.functions.length - 1;
    const start: Start = { stream: this.id, after: [...this.steps.map((step) => step.id), id] };
    const site = siteOf(`${this.id}/${id}`);
    let fieldsAhead: string[] | undefined;
    const setup: Setup = {
      ...common,
      host: this,
      stream: this.definition,
      name,
      upstream,
      isLast,
      site,
      tally,
      stateIdOf: (identity = []) => stateIdOf([this.id, id, kind, ...identity]),
      identityOf: (value) => identify(value === undefined ? [name] : [name, value]),
      emit: (batch, context) => {
        show(this, definition, batch, context);
        pass(this, index + 1, startingAt(start, batch), context);
      },
      endBatch: (context) => this.endBatch(index + 1, context),
      withdrawUnreached: (revisions, context) => withdrawFrom(this, index + 1, start, revisions, context),
      fieldsAhead: () => (fieldsAhead ??= inputFields(this, index + 1)),
    };
    const built = buildFunction(definition, setup);
    const address = built.function.journal?.stateId;
    return {
      ...built,
      id,
      name,
      kind,
      definition,
      traits: traitsOf(definition, isLast),
      address,
      tally,
      site,
      upstream,
    };
  }
}

/** What lies before the function after this one. */
function downstreamOf({ function: operator, traits, upstream }: Step): Upstream {
  if (operator.journal && operator.downstream) {
    return operator.downstream;
  }
  const { renamedValues, revisable, sourcesOf } = upstream;
  const { sets, removes } = traits;
  const read = distinctSources(sourcesOf && sets.length > 0 ? operator.reads.flatMap(sourcesOf) : []);
  return {
    ...upstream,
    renamedValues: renamedValues.without(operator.sets),
    revisable: revisable && {
      ...revisable,
      fields: [...new Set([...revisable.fields, ...sets])],
      changed: [...new Set([...revisable.changed, ...sets, ...removes])],
    },
    sourcesOf: sourcesOf && ((field) => (sets.includes(field) ? read : sourcesOf(field))),
  };
}
