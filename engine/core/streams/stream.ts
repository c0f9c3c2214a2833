import { type FunctionDefinition, type FunctionKind, kindOf } from '../../model/definition/functions';
import type { StreamDefinition } from '../../model/definition/stream';
import { type Batch, Unreadable } from '../batch';
import { asRejection, within } from '../errors';
import type { Outcome, Setup, StreamFunction, Upstream } from '../functions/function';
import { buildFunction } from '../functions/kinds';
import { JournaledMap } from '../journaled-map';
import type { StreamResult } from '../results/result';
import { Aggregator } from '../sessions/aggregator';
import { PREFETCHED_AT_ONCE } from '../sessions/prefetch';
import { checkHoldable } from '../sessions/session';
import { type Lineage, identityIn } from '../solution/lineage';
import { msToNanos } from '../time/instant';
import { timeReader } from '../time/reader';
import { checkZone } from '../time/zone';
import { missingTest } from '../values/missing';
import type { Fields } from '../values/value';

import { NOTHING_RENAMED, withoutFields } from './current-names';
import type { Item, Rejected, TimedItem, Turn } from './item';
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
}

/** A topology, as the streams that it reads see it. */
export interface Reader {
  /** Outlasts a rename. */
  readonly id: string;
  readonly name: string;
  take(result: StreamResult, turn: Turn): void;
}

export interface StreamSetup extends Pick<Setup, 'tables' | 'sandbox' | 'backfills'> {
  /** What the stream named by `from` gives. */
  source: Upstream | undefined;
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
  readonly output: Upstream;
  readonly branches: Stream[] = [];
  readonly readers: Reader[] = [];
  private readonly readTime: ((event: Fields, nowMs: number) => bigint) | undefined;
  private readonly names: readonly string[];

  constructor(
    readonly definition: StreamDefinition,
    { source, previous, lineage, ownerOf, ...shared }: StreamSetup
  ) {
    const { name, time, functions } = definition;
    const isMissing = missingTest(definition.missing);
    this.id = identityIn(lineage, [name]).id;
    this.name = name;
    this.names = functions.map((each) => each.name);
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
      renamedValues: source?.renamedValues ?? NOTHING_RENAMED,
    };
    functions.forEach((each, index) => {
      const kind = kindOf(each);
      const { id } = identityIn(lineage, [name, each.name]);
      const tally = this.record.tallyOf(`${kind} ${id}`);
      const setup: Setup = {
        ...shared,
        stream: definition,
        name: each.name,
        upstream,
        isLast: index === functions.length - 1,
        isMissing,
        tally,
        ownerOf: (identity = []) => ownerOf([this.id, id, kind, ...identity]),
        identityOf: (value) => identityIn(lineage, value === undefined ? [name, each.name] : [name, each.name, value]),
        emit: (item, turn) => {
          turn.outlet.output?.(name, each.name, item.data);
          this.pass(index + 1, item, turn);
        },
        endBatch: (turn) => this.endBatch(index + 1, turn),
      };
      const built = within(['functions', index], () => buildFunction(each, setup));
      this.steps.push({ id, name: each.name, kind, definition: each, function: built, tally, upstream });
      upstream = (built.journal && built.downstream) ?? {
        ...upstream,
        renamedValues: withoutFields(upstream.renamedValues, built.sets),
      };
    });
    this.output = upstream;
  }

  /** Takes events from outside. `endBatch(0)` follows the last of a request. `arrivedMs`: when a broker got each. */
  send(batch: Batch, turn: Turn, firstIndex = 0, arrivedMs: ReadonlyArray<number | undefined> = []): void {
    const now = msToNanos(turn.nowMs);
    const aggregator = this.aggregatorFrom(0);
    this.record.noteArrival(batch, turn.nowMs);
    for (let offset = 0; offset < batch.length; offset++) {
      const event = batch[offset] as Fields | Unreadable;
      const index = firstIndex + offset;
      if (offset > 0) {
        turn.betweenEvents?.();
      }
      if (offset % PREFETCHED_AT_ONCE === 0) {
        aggregator?.expect(batch.slice(offset, offset + PREFETCHED_AT_ONCE));
      }
      const atMs = arrivedMs[offset] ?? Infinity;
      const time = this.readTime ? undefined : atMs < turn.nowMs ? msToNanos(atMs) : now;
      if (event instanceof Unreadable) {
        const item = { time, lateFrom: undefined, index, part: undefined };
        this.reject({ function: null, reason: event.reason, event: event.text, item, passed: [] }, turn);
      } else {
        this.pass(0, { data: event, time, lateFrom: undefined, index, part: undefined }, turn);
      }
    }
  }

  /** Sends a rejected event on from after the last function that it passed, so that one added to mend it applies. */
  resend(rejected: Rejected, index: number, turn: Turn): void {
    const { event, passed, topology } = rejected;
    const rejecter = this.steps.find(({ name }) => name === rejected.function);
    this.record.withdrawRejection(rejected.function === null ? this.record : rejecter?.tally);
    if (typeof event === 'string') {
      return this.reject({ ...rejected, item: { ...rejected.item, index } }, turn);
    }
    const item = { ...rejected.item, data: event, index };
    if (topology !== undefined) {
      const readers = this.readers.filter(({ name }) => name === topology);
      return this.feedReaders(readers, item as TimedItem, turn);
    }
    const afterPassed = this.names.findLastIndex((name) => passed.includes(name)) + 1;
    const from = Math.min(afterPassed, rejecter ? this.steps.indexOf(rejecter) : Infinity);
    const hasBeenTimed = this.steps.slice(0, from).some((step) => step.function.journal);
    item.time = this.readTime && !hasBeenTimed ? undefined : item.time;
    this.pass(from, item, turn);
  }

  /** Runs the item through the functions from one of them on. */
  pass(from: number, item: Item, turn: Turn): void {
    for (let index = from; index < this.steps.length; index += 1) {
      const { name, tally } = this.steps[index] as Step;
      const outcome = this.runStep(index, item, turn);
      if (outcome === 'held') {
        return;
      }
      tally[outcome] += 1;
      if (outcome !== 'passed') {
        return;
      }
      turn.outlet.output?.(this.name, name, item.data);
    }
    this.finish(item, turn);
  }

  /** Gives a result to those who read the stream. */
  publish(result: TimedItem, turn: Turn): void {
    turn.outlet.result(this.name, result);
    this.feedReaders(this.readers, result, turn);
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

  private runStep(index: number, item: Item, turn: Turn): Outcome | 'rejected' {
    const { name, tally, function: current } = this.steps[index] as Step;
    tally.in += 1;
    tally.lastEventAtMs = turn.nowMs;
    try {
      if (!current.journal) {
        return current.take(item, turn);
      }
      // The time is read as late as can be, so that a filter may drop events that have none, and a map may make it.
      const timed = this.timed(item, turn);
      checkHoldable(timed.time);
      if (turn.outlet.detour?.takesItem(current, timed, turn)) {
        // It is counted where it arrives.
        tally.in -= 1;
        return 'held';
      }
      return current.take(timed, turn);
    } catch (error) {
      turn.outlet.rejected(this.name, this.rejectionOf(item, error, name, index));
      return 'rejected';
    }
  }

  private timed(item: Item, { nowMs }: Turn): TimedItem {
    item.time ??= this.readTime?.(item.data, nowMs) ?? msToNanos(nowMs);
    return item as TimedItem;
  }

  private finish(item: Item, turn: Turn): void {
    let result: TimedItem;
    try {
      result = this.timed(item, turn);
    } catch (error) {
      return this.reject(this.rejectionOf(item, error, null, this.steps.length), turn);
    }
    this.record.results += 1;
    if (!turn.outlet.detour?.takesResult(this, result)) {
      this.publish(result, turn);
    }
    for (const branch of this.branches) {
      branch.record.noteArrival([item.data], turn.nowMs);
      const timing = branch.readTime && { time: undefined, lateFrom: undefined };
      branch.pass(0, { ...item, index: undefined, ...timing }, turn);
    }
  }

  private feedReaders(readers: readonly Reader[], result: TimedItem, turn: Turn): void {
    for (const reader of readers) {
      try {
        reader.take(result, turn);
      } catch (error) {
        const rejected = this.rejectionOf(result, error, null, this.steps.length);
        this.reject(
          { ...rejected, topology: reader.name, reason: `topology "${reader.name}": ${rejected.reason}` },
          turn
        );
      }
    }
  }

  private rejectionOf({ data, ...item }: Item, error: unknown, by: string | null, passedCount: number): Rejected {
    return {
      function: by,
      reason: asRejection(error).message,
      event: data,
      item,
      passed: this.names.slice(0, passedCount),
    };
  }

  private reject(rejected: Rejected, turn: Turn): void {
    this.record.rejected += 1;
    turn.outlet.rejected(this.name, rejected);
  }
}
