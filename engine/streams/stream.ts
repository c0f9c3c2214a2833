import { inputFields } from '../plan/input-fields';
import { Times } from '../batch/times';
import type { Start } from '../batch/item';
import { type FunctionDefinition, type FunctionKind, kindOf } from '../model/definition/functions';
import type { StreamDefinition } from '../model/definition/stream';
import { within } from '../values/errors';
import type { Setup, StreamFunction, Upstream } from '../operators/operator';
import { buildFunction } from '../operators/kinds';
import { JournaledMap } from '../state/journaled-map';
import type { StreamResult } from '../results/result';
import { Aggregator } from '../sessions/aggregator';
import { type Lineage, identityIn } from '../plan/lineage';
import { type TimeReader, timeReader } from '../time/reader';
import { checkZone } from '../time/zone';
import { missingTest } from '../values/missing';

import { RenamedValues } from '../results/renamed-values';
import { pass, show, startingAt } from './flow';
import type { Turn } from './item';
import { StreamRecord } from './stream-record';
import type { Tally } from './tally';

export interface Step {
  /** Outlasts a rename. */
  readonly id: string;
  readonly name: string;
  readonly kind: FunctionKind;
  readonly definition: FunctionDefinition;
  readonly function: StreamFunction;
  readonly tally: Tally;
  /** What reaches it. */
  readonly upstream: Upstream;
  /** What leaves it are results of its own making, and no longer the items that reached it. */
  readonly makesResults: boolean;
}

/** What a stream gives to those that read it. */
interface Output extends Upstream {
  readonly stream: Stream;
}

/** A topology, as the streams that it reads see it. */
export interface Reader {
  /** Outlasts a rename. */
  readonly id: string;
  readonly name: string;
  /** Those that it reads of the stream's results. */
  readonly fields: readonly string[];
  take(result: StreamResult, turn: Turn): void;
}

export interface StreamSetup extends Pick<Setup, 'tables' | 'sandbox' | 'backfills'> {
  /** What the stream named by `from` gives. */
  source: Output | undefined;
  previous: Stream | undefined;
  lineage: Lineage;
  ownerOf(path: readonly string[]): string;
}

/** Passes events through its functions in order, and accounts for each. */
export class Stream {
  /** Outlasts a rename. */
  readonly id: string;
  readonly name: string;
  readonly steps: Step[] = [];
  readonly record: StreamRecord;
  /** How far its connectors have read and delivered. */
  readonly positions: JournaledMap<string>;
  /** What its results are like. */
  readonly output: Output;
  /** The stream named by `from`. */
  readonly source: Stream | undefined;
  readonly branches: Stream[] = [];
  readonly readers: Reader[] = [];
  /** Undefined if it has no time field. */
  readonly readTime: TimeReader | undefined;
  readonly start: Start;
  private times = new Times(0);

  constructor(
    readonly definition: StreamDefinition,
    { source, previous, lineage, ownerOf, ...shared }: StreamSetup
  ) {
    const { name, time, functions } = definition;
    const isMissing = missingTest(definition.missing);
    this.id = identityIn(lineage, [name]).id;
    this.name = name;
    this.source = source?.stream;
    this.start = { stream: this.id, after: [] };
    this.record = new StreamRecord(ownerOf([this.id]), previous?.record);
    const positionsOwner = ownerOf([this.id, '', 'positions']);
    this.positions = previous?.positions ?? new JournaledMap(positionsOwner);
    within(['time', 'zone'], () => checkZone(time.zone));
    this.readTime = time.field === undefined ? undefined : within(['time'], () => timeReader(time, isMissing));

    let upstream: Upstream = {
      // A Kafka record is read some time after its timestamp, so its sessions must wait as on event time.
      onEventTime:
        time.field !== undefined || definition.inputs.some(({ kafka }) => kafka) || (source?.onEventTime ?? false),
      hasMeta: source?.hasMeta ?? false,
      windows: time.field === undefined ? source?.windows : undefined,
      renamedValues: source?.renamedValues ?? RenamedValues.NONE,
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
        ownerOf: (identity = []) => ownerOf([this.id, id, kind, ...identity]),
        identityOf: (value) => identityIn(lineage, value === undefined ? [name, each.name] : [name, each.name, value]),
        emit: (batch, turn) => {
          show(this, each, batch, turn);
          pass(this, index + 1, startingAt(start, batch), turn);
        },
        endBatch: (turn) => this.endBatch(index + 1, turn),
        fieldsAhead: () => (fieldsAhead ??= inputFields(this, index + 1)),
      };
      const built = within(['functions', index], () => buildFunction(each, setup));
      const makesResults = built instanceof Aggregator && (kind !== 'window' || isLast);
      this.steps.push({ id, name: each.name, kind, definition: each, function: built, tally, upstream, makesResults });
      upstream = (built.journal && built.downstream) ?? {
        ...upstream,
        renamedValues: upstream.renamedValues.without(built.sets),
      };
    });
    this.output = { ...upstream, stream: this };
  }

  /** Where it reads the times of a batch into. Only one place in a stream does that. */
  timesFor(rows: number): Times {
    return this.times.length < rows ? (this.times = new Times(rows)) : this.times;
  }

  endBatch(from: number, turn: Turn): void {
    if (turn.outlet.detour) {
      return turn.outlet.detour.endBatch();
    }
    const next = this.aggregatorFrom(from);
    if (next) {
      return next.endBatch(turn);
    }
    this.branches.forEach((branch) => branch.endBatch(0, turn));
  }

  private aggregatorFrom(from: number): Aggregator | undefined {
    const step = this.steps.find((each, index) => index >= from && each.function instanceof Aggregator);
    return step?.function as Aggregator | undefined;
  }
}
