import { type Batch, type TimedBatch, type Trails, NO_TRAILS, batchOf, itemAt } from '../batch/batch';
import type { DecodedEvents } from '../batch/events';
import { Faults, eachSoundRun, splitAt } from '../batch/faults';
import type { Start, TimedItem } from '../batch/item';
import { Times } from '../batch/times';
import type { Output } from '../operators/operator';
import { checkHoldable } from '../sessions/holdable';
import { readTimes } from '../time/column-reader';
import { Rejection, asRejection } from '../values/errors';

import type { Turn } from './item';
import { reject, rejectUnreadable } from './rejected/rejections';
import { narrowed, readerSite } from './scope';
import type { Step, Stream } from './stream';

/** Marks the rows of a batch as beginning their way here. */
export function startingAt(start: Start, { events, rows, times, trails, scope }: Batch): Batch {
  const origin: Trails['origin'] = (row) => ({
    start,
    data: events.data(row),
    time: times?.get(row),
    lateFrom: times?.lateFrom[row],
  });
  return { events, rows, times, trails: { ...trails, origin }, scope };
}

/** Takes events from outside. `endBatch(0)` follows the last of a request. `arrivedMs`: when a broker got each. */
export function send(
  stream: Stream,
  pieces: Iterable<DecodedEvents>,
  turn: Turn,
  arrivedMs: ReadonlyArray<number | undefined> = []
): void {
  let count = 0;
  for (const events of pieces) {
    const first = count;
    if (first > 0) {
      turn.betweenEvents?.();
    }
    count += events.length;
    const times = stream.readTime ? undefined : arrivalTimes(events.length, turn.nowMs, arrivedMs.slice(first, count));
    const index = (row: number): number => first + row;
    const batch = startingAt(stream.start, batchOf(events, times, { ...NO_TRAILS, index }));
    stream.record.noteArrival(batch, turn.nowMs, first === 0 && events.length > 1, events.unreadable);
    if (events.unreadable.size === 0) {
      pass(stream, 0, batch, turn);
      continue;
    }
    splitAt(
      batch,
      (row) => events.unreadable.get(row),
      (run) => pass(stream, 0, run, turn),
      (row, unreadable) => {
        const item = { time: times?.get(row), lateFrom: undefined, index: index(row), part: undefined };
        rejectUnreadable(stream, unreadable, item, turn);
      }
    );
  }
}

function arrivalTimes(length: number, nowMs: number, arrivedMs: ReadonlyArray<number | undefined>): Times {
  const times = new Times(length);
  times.ms.fill(Math.floor(nowMs));
  arrivedMs.forEach((atMs = Infinity, row) => (times.ms[row] = Math.floor(Math.min(atMs, nowMs))));
  return times;
}

/** Runs a batch through the functions from one of them on, but for those whose ids are `skipped`. */
export function pass(stream: Stream, from: number, batch: Batch, turn: Turn, skipped?: readonly string[]): void {
  let index = from;
  while (skipped?.includes(stream.steps[index]?.id as string)) {
    index += 1;
  }
  const step = stream.steps[index];
  const out = new StepOutput(stream, index, turn, skipped);
  if (!step) {
    return withTimes(stream, batch, new Faults(), out, turn, (timed) => finish(stream, timed, turn));
  }
  const { tally, function: operator } = step;
  tally.in += batch.rows.length;
  tally.lastEventAtMs = turn.nowMs;
  if (!operator.journal) {
    return operator.process(batch, out, turn);
  }

  const faults = new Faults();
  if (step.makesResults && batch.scope) {
    const late = new Rejection('it came before this function was added, and other branches have already counted it');
    return batch.rows.forEach((row) => out.reject(batch, row, late.message));
  }
  // The time is read as late as can be, so that a filter may drop events that have none, and a map may make it.
  withTimes(stream, batch, faults, out, turn, (timed) => {
    const unfit = new Faults();
    checkHoldable(timed, unfit);
    eachSoundRun(timed, unfit, out, (run) => {
      if (turn.outlet.detour?.takesBatch(step, run, out, turn)) {
        return;
      }
      operator.process(run, out, turn);
    });
  });
}

function withTimes(
  stream: Stream,
  batch: Batch,
  faults: Faults,
  out: Output,
  { nowMs }: Turn,
  take: (timed: TimedBatch) => void
): void {
  if (batch.times) {
    return take(batch as TimedBatch);
  }
  const { events, rows, trails, scope } = batch;
  const times = stream.timesFor(events.length);
  if (stream.readTime) {
    readTimes(stream.readTime, batch, nowMs, times, faults);
  } else {
    rows.forEach((row) => (times.ms[row] = Math.floor(nowMs)));
  }
  eachSoundRun(batch, faults, out, (run) =>
    take({ events, rows: run === batch ? rows : run.rows, times, trails, scope })
  );
}

function finish(stream: Stream, results: TimedBatch, turn: Turn): void {
  const { events, rows, times, trails, scope } = results;
  stream.record.results += scope ? 0 : rows.length;
  if (!turn.outlet.detour?.takesResults(stream, results)) {
    publish(stream, results, turn);
  }
  for (const branch of stream.branches) {
    const inner = scope && narrowed(scope, branch);
    if (inner?.length !== 0) {
      branch.record.noteArrival(results, turn.nowMs);
      pass(branch, 0, { events, rows, times: branch.readTime ? undefined : times, trails, scope: inner }, turn);
    }
  }
}

/** Gives results to those who read the stream. */
export function publish(stream: Stream, results: TimedBatch, turn: Turn): void {
  const { events, rows, times, trails, scope } = results;
  if (!scope) {
    turn.outlet.results(stream.name, results);
  }
  const readers = stream.readers.filter(({ id }) => !scope || scope.includes(readerSite(stream, id)));
  for (const row of readers.length > 0 ? rows : []) {
    const result = { data: events.data(row), time: times.get(row), part: trails.part(row) };
    for (const reader of readers) {
      try {
        reader.take(result, turn);
      } catch (error) {
        const reason = `topology "${reader.name}": ${asRejection(error).message}`;
        reject(
          stream,
          itemAt(results, row) as TimedItem,
          { at: stream.steps.length, reason, topologyId: reader.id },
          turn
        );
      }
    }
  }
}

/** Shows what leaves a function to whoever tries a draft. */
export function show(stream: Stream, step: Pick<Step, 'name'>, { events, rows }: Batch, { outlet }: Turn): void {
  if (outlet.output) {
    rows.forEach((row) => outlet.output?.(stream.name, step.name, events.data(row)));
  }
}

/** Accounts for what a function does with its rows. Past the last function, only `reject` applies. */
class StepOutput implements Output {
  constructor(
    private readonly stream: Stream,
    private readonly index: number,
    private readonly turn: Turn,
    private readonly skipped: readonly string[] | undefined
  ) {}

  private get step(): Step {
    return this.stream.steps[this.index] as Step;
  }

  pass(batch: Batch): void {
    if (batch.rows.length > 0) {
      this.step.tally.passed += batch.rows.length;
      show(this.stream, this.step, batch, this.turn);
      pass(this.stream, this.index + 1, batch, this.turn, this.skipped);
    }
  }

  countFiltered(count: number): void {
    this.step.tally.filtered += count;
  }

  dropCopy({ trails }: Batch, row: number): void {
    const index = trails.index(row);
    this.step.tally.duplicate += 1;
    if (index !== undefined) {
      this.turn.outlet.duplicate?.(index);
    }
  }

  reject(batch: Batch, row: number, reason: string): void {
    reject(this.stream, itemAt(batch, row), { at: this.index, reason }, this.turn);
    this.turn.betweenEvents?.();
  }
}
