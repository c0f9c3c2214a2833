import { type FunctionDefinition, type FunctionKind, kindOf } from '../model/definition/functions';
import type { StreamDefinition } from '../model/definition/stream';
import { type WholeEvents, Unreadable } from '../batch/unreadable';
import { Rejection, asRejection, within } from '../values/errors';
import type { Outcome, Setup, StreamFunction, Upstream } from '../operators/operator';
import { buildFunction } from '../operators/kinds';
import { JournaledMap } from '../state/journaled-map';
import type { StreamResult } from '../results/result';
import { Aggregator } from '../sessions/aggregator';
import { PREFETCHED_AT_ONCE } from '../sessions/prefetch';
import { checkHoldable } from '../sessions/session';
import { type Lineage, identityIn } from '../plan/lineage';
import { msToNanos } from '../time/instant';
import { type TimeReader, timeReader } from '../time/reader';
import { checkZone } from '../time/zone';
import { missingTest } from '../values/missing';
import type { Fields } from '../values/value';

import { RenamedValues } from '../results/renamed-values';
import type { Item, Start, TimedItem, Turn } from './item';
import { reject, rejectUnreadable } from './rejected/rejections';
import { narrowed, readerSite } from './scope';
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
  private readonly start: Start;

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
        emit: (item, turn) => {
          turn.outlet.output?.(name, each.name, item.data);
          item.origin = { start, data: item.data, time: item.time, lateFrom: item.lateFrom };
          this.pass(index + 1, item, turn);
        },
        endBatch: (turn) => this.endBatch(index + 1, turn),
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

  /** Takes events from outside. `endBatch(0)` follows the last of a request. `arrivedMs`: when a broker got each. */
  send(batch: WholeEvents, turn: Turn, firstIndex = 0, arrivedMs: ReadonlyArray<number | undefined> = []): void {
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
        rejectUnreadable(this, event, { time, lateFrom: undefined, index, part: undefined }, turn);
      } else {
        const origin = { start: this.start, data: event, time, lateFrom: undefined };
        this.pass(
          0,
          {
            data: event,
            time,
            lateFrom: undefined,
            index,
            part: undefined,
            origin,
            claims: undefined,
            scope: undefined,
          },
          turn
        );
      }
    }
  }

  /** Runs the item through the functions from one of them on, but for those whose ids are `skipped`. */
  pass(from: number, item: Item, turn: Turn, skipped?: readonly string[]): void {
    for (let index = from; index < this.steps.length; index += 1) {
      const { id, name, tally } = this.steps[index] as Step;
      if (skipped?.includes(id)) {
        continue;
      }
      const outcome = this.runStep(index, item, turn);
      if (outcome === 'held' || outcome === 'rejected') {
        return;
      }
      tally[outcome] += 1;
      if (outcome === 'duplicate' && item.index !== undefined) {
        turn.outlet.duplicate?.(item.index);
      }
      if (outcome !== 'passed') {
        return;
      }
      turn.outlet.output?.(this.name, name, item.data);
    }
    this.finish(item, turn);
  }

  /** Gives a result to those who read the stream. */
  publish(result: TimedItem, turn: Turn): void {
    const { scope, part } = result;
    if (!scope) {
      // A session's states are for the topologies alone: it is no part of a larger result.
      turn.outlet.result(this.name, part?.recipe.ofSessions ? { data: result.data, time: result.time } : result);
    }
    for (const reader of this.readers) {
      try {
        if (!scope || scope.includes(readerSite(this, reader.id))) {
          reader.take(result, turn);
        }
      } catch (error) {
        const reason = `topology "${reader.name}": ${asRejection(error).message}`;
        reject(this, result, { at: this.steps.length, reason, topologyId: reader.id }, turn);
      }
    }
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
    const { tally, makesResults, function: current } = this.steps[index] as Step;
    tally.in += 1;
    tally.lastEventAtMs = turn.nowMs;
    try {
      if (!current.journal) {
        return current.take(item, turn);
      }
      if (makesResults && item.scope) {
        throw new Rejection('it came before this function was added, and other branches have already counted it');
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
      reject(this, item, { at: index, reason: asRejection(error).message }, turn);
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
      return reject(this, item, { at: this.steps.length, reason: asRejection(error).message }, turn);
    }
    const { scope } = item;
    this.record.results += scope ? 0 : 1;
    if (!turn.outlet.detour?.takesResult(this, result)) {
      this.publish(result, turn);
    }
    for (const branch of this.branches) {
      const inner = scope && narrowed(scope, branch);
      if (inner?.length !== 0) {
        branch.record.noteArrival([item.data], turn.nowMs);
        const timing = branch.readTime && { time: undefined, lateFrom: undefined };
        branch.pass(0, { ...item, scope: inner, ...timing }, turn);
      }
    }
  }
}
