import type { Start } from '../batch/item';
import { Times } from '../batch/times';
import type { StreamContext } from '../exchange/context';
import { kindOf, traitsOf } from '../model/definition/functions';
import type { StreamDefinition } from '../model/definition/stream';
import { buildFunction } from '../operators/kinds';
import type { Setup, Upstream } from '../operators/operator';
import { inputFields } from '../plan/input-fields';
import { type Lineage, identityIn } from '../plan/lineage';
import { RenamedValues } from '../results/renamed-values';
import { JournaledMap } from '../state/journaled-map';
import { type TimeReader, timeReader } from '../time/reader';
import { checkZone } from '../time/zone';
import { within } from '../values/errors';
import { missingTest } from '../values/missing';

import { pass, show, startingAt } from './flow';
import type { Reader, Step, Stream } from './stream';
import { StreamRecord } from './stream-record';

export interface StreamSetup extends Pick<Setup, 'tables' | 'sandbox' | 'backfills'> {
  /** The stream named by `from`. */
  source: Stream | undefined;
  previous: Stream | undefined;
  lineage: Lineage;
  stateIdOf(path: readonly string[]): string;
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
  private times = new Times(0);

  constructor(
    readonly definition: StreamDefinition,
    { source, previous, lineage, stateIdOf, ...shared }: StreamSetup
  ) {
    const { name, time, functions } = definition;
    const isMissing = missingTest(definition.missing);
    this.id = identityIn(lineage, [name]).id;
    this.name = name;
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
    };
    functions.forEach((each, index) => {
      const kind = kindOf(each);
      const { id } = identityIn(lineage, [name, each.name]);
      const tally = this.record.tallyOf(`${kind} ${id}`);
      const isLast = index === functions.length - 1;
      const start: Start = { stream: this.id, after: [...this.steps.map((step) => step.id), id] };
      let fieldsAhead: string[] | undefined;
      const setup: Setup = {
        ...shared,
        host: this,
        stream: definition,
        name: each.name,
        upstream,
        isLast,
        isMissing,
        tally,
        stateIdOf: (identity = []) => stateIdOf([this.id, id, kind, ...identity]),
        identityOf: (value) => identityIn(lineage, value === undefined ? [name, each.name] : [name, each.name, value]),
        emit: (batch, context) => {
          show(this, each, batch, context);
          pass(this, index + 1, startingAt(start, batch), context);
        },
        endBatch: (context) => this.endBatch(index + 1, context),
        fieldsAhead: () => (fieldsAhead ??= inputFields(this, index + 1)),
      };
      const built = within(['functions', index], () => buildFunction(each, setup));
      const { function: operator } = built;
      const traits = traitsOf(each, isLast);
      const address = operator.journal?.stateId;
      this.steps.push({ ...built, id, name: each.name, kind, definition: each, traits, address, tally, upstream });
      upstream = (operator.journal && operator.downstream) ?? {
        ...upstream,
        renamedValues: upstream.renamedValues.without(operator.sets),
      };
    });
    this.output = upstream;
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
}
