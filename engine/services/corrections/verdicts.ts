import type { TimedBatch } from '../../batch/batch';
import type { Rejected } from '../../exchange/rejected';
import { streamsFrom, streamsTo } from '../../plan/scope';
import { type SavedRejection, lengthOf, saveRejection } from '../../streams/rejected/saved-rejection';
import type { Stream } from '../../streams/stream';
import { nanosToMs } from '../../time/instant';
import { unlessRejected } from '../../values/unless-rejected';
import { mark } from '../kept/marks';

import type { Bench } from './bench';
import type { Reach } from './reach';
import { type Span, holds } from './span';
import { type ListAmendment, amendList, waitingIn } from './waiting';
import { Outdated, type Work } from './work';

const BYTES_PER_NUMBER = 100;
const BYTES_PER_REJECTION = 500;

/** Stands for the time of an event that has none. It is dealt with last, once every period has let go of it. */
const UNTIMED_MS = Number.MAX_VALUE;

/** One stream on the way to an inlet or a tap. Its maps are by the numbers of kept events. */
interface Docket {
  stream: Stream;
  /** Their numbers in its list of rejected events. */
  waiting: Map<number, number>;
  /** The times of those that are no longer rejected here, and of those that are copies. */
  cleared: Map<number, number>;
  copies: Map<number, number>;
  rejected: Map<number, { ms: number; saved: SavedRejection }>;
  /** Those that are rejected after a window, which does not remember their numbers. */
  pastWindow: SavedRejection[];
}

function within(span: Span, times: ReadonlyMap<number, number>): number[] {
  return Array.from(times).flatMap(([number, ms]) => (holds(span, ms) ? number : []));
}

/** What today's definition makes of kept events, where that differs from what became of them. */
export class Verdicts {
  private readonly dockets = new Map<string, Docket>();
  private countedBytes = 0;

  /** `span` is that of the whole recomputation. */
  constructor(
    private readonly work: Work,
    private readonly reach: Reach,
    private readonly span: Span
  ) {
    for (const stream of [...reach.inlets, ...reach.taps].flatMap((end) => streamsTo(end.stream))) {
      const maps = { waiting: new Map(), cleared: new Map(), copies: new Map(), rejected: new Map() };
      this.dockets.set(stream.id, { stream, ...maps, pastWindow: [] });
    }
  }

  /** Whether an event waits as rejected. Undefined if none does. */
  async readLists(): Promise<((number: number) => boolean) | undefined> {
    const { context, hosted, read } = this.work;
    for (const { stream, waiting } of this.dockets.values()) {
      for await (const entries of waitingIn(context.store, hosted, stream)) {
        for (const [place, saved] of entries) {
          void (saved.kept !== undefined && saved.topology === null && waiting.set(saved.kept, place));
        }
        this.count(entries.length * BYTES_PER_NUMBER);
        await read.pacer.pauseIfDue();
      }
    }
    const lists = [...this.dockets.values()].flatMap(({ waiting }) => (waiting.size > 0 ? waiting : []));
    return lists.length > 0 ? (number) => lists.some((list) => list.has(number)) : undefined;
  }

  /** These have come to the stream's inlet, or to its end. */
  passed(stream: Stream, { rows, times, trails }: TimedBatch): void {
    for (const { waiting, cleared } of this.among(streamsTo(stream))) {
      for (const row of waiting.size > 0 ? rows : []) {
        const number = trails.index(row) as number;
        void (waiting.has(number) && cleared.set(number, times.ms[row] as number));
      }
    }
  }

  duplicate(number: number, { id }: Stream, ms: number): void {
    const docket = this.dockets.get(id);
    if (docket) {
      this.count(BYTES_PER_NUMBER);
      docket.copies.set(number, ms);
      this.clearAround(docket.stream, number, ms);
    }
  }

  rejected({ id }: Stream, rejected: Rejected): void {
    const docket = this.dockets.get(id);
    const number = rejected.item.index;
    if (!docket) {
      return;
    }
    if (number === undefined) {
      return void docket.pastWindow.push(this.saved(rejected));
    }
    const ms = this.timeOf(docket.stream, rejected) ?? (this.span.fromMs === -Infinity ? UNTIMED_MS : NaN);
    this.clearAround(docket.stream, number, ms);
    docket.cleared.delete(number);
    if (holds(this.span, ms) && !docket.waiting.has(number)) {
      docket.rejected.set(number, { ms, saved: Object.assign(this.saved(rejected), { kept: number }) });
    }
  }

  /** Throws if an event that is to count in the span has left its list since that was read. */
  async check(span: Span): Promise<void> {
    const { context, hosted } = this.work;
    for (const docket of this.dockets.values()) {
      const missing = this.placesIn(docket, span);
      for await (const entries of missing.size > 0 ? waitingIn(context.store, hosted, docket.stream) : []) {
        entries.forEach(([place]) => missing.delete(place));
      }
      if (missing.size > 0) {
        throw new Outdated('The list of rejected events');
      }
    }
  }

  /** Brings the lists and the fates of the span's events into line. It follows the release of the span's windows. */
  async carryOut(bench: Bench, span: Span): Promise<void> {
    const { counts } = this.work.outcome;
    for (const docket of this.dockets.values()) {
      const places = this.placesIn(docket, span);
      const rejected = [...docket.rejected.values()].flatMap(({ ms, saved }) => (holds(span, ms) ? saved : []));
      const later = await this.pastWindow(docket, span);
      const amendment = { places: new Set([...places, ...later.places]), rejected: [...rejected, ...later.rejected] };
      await amendList(bench, docket.stream, amendment, counts);
      if (bench.transaction) {
        const [{ hosted }, { root }] = [bench, this.reach];
        const { id: at, steps } = docket.stream;
        const by = steps.find(({ deduplicator }) => deduplicator)?.address;
        mark(bench.transaction, hosted, root, within(span, docket.cleared), { kind: 'counted', at });
        mark(bench.transaction, hosted, root, within(span, docket.copies), { kind: 'duplicate', at, by });
        mark(
          bench.transaction,
          hosted,
          root,
          rejected.map(({ kept }) => kept as number),
          { kind: 'rejected', at }
        );
      }
    }
  }

  dispose(): void {
    this.work.read.memory.give(this.countedBytes);
  }

  /** They are known only by their times. Where as many are rejected as wait, those go on waiting; elsewhere all are replaced. */
  private async pastWindow({ stream, pastWindow }: Docket, span: Span): Promise<ListAmendment> {
    const { window, aggregate } = this.reach.inlets.find((inlet) => inlet.stream === stream) ?? {};
    const [from, to] = [window, aggregate].map(
      (own) => stream.steps.find(({ aggregator }) => own && aggregator === own)?.id
    );
    const listed: Array<[number, SavedRejection]> = [];
    const isPast = ({ passed, time }: SavedRejection): boolean =>
      passed.includes(from as string) && !passed.includes(to as string) && holds(span, nanosToMs(BigInt(time ?? 0)));
    for await (const entries of window ? waitingIn(this.work.context.store, this.work.hosted, stream) : []) {
      listed.push(...entries.filter(([, saved]) => isPast(saved)));
    }
    const rejected = pastWindow.splice(0);
    const surplus = new Map<string, number>();
    const tally = ({ time }: SavedRejection, change: number): unknown =>
      surplus.set(String(time), (surplus.get(String(time)) ?? 0) + change);
    listed.forEach(([, saved]) => tally(saved, 1));
    rejected.forEach((saved) => tally(saved, -1));
    const differs = ({ time }: SavedRejection): boolean => surplus.get(String(time)) !== 0;
    return {
      places: new Set(listed.flatMap(([place, saved]) => (differs(saved) ? place : []))),
      rejected: rejected.filter(differs),
    };
  }

  private saved(rejected: Rejected): SavedRejection {
    const saved = saveRejection(rejected, this.work.context.clock.nowMs());
    this.count(BYTES_PER_REJECTION + 2 * lengthOf(saved));
    return saved;
  }

  private placesIn({ waiting, cleared }: Docket, span: Span): Set<number> {
    return new Set(within(span, cleared).map((number) => waiting.get(number) as number));
  }

  /** An event that stops here has passed the streams above, and does not come to those below. */
  private clearAround(stream: Stream, number: number, ms: number): void {
    for (const { waiting, cleared } of this.among([...streamsTo(stream), ...streamsFrom(stream)])) {
      void (waiting.has(number) && cleared.set(number, ms));
    }
  }

  private among(streams: readonly Stream[]): Docket[] {
    return streams.flatMap(({ id }) => this.dockets.get(id) ?? []);
  }

  private timeOf(stream: Stream, { item, event }: Rejected): number | undefined {
    const { readTime } = streamsTo(stream).findLast((each) => each.readTime) ?? {};
    const nowMs = this.work.context.clock.nowMs();
    const time = item.time ?? (typeof event === 'string' ? undefined : unlessRejected(() => readTime?.(event, nowMs)));
    return time === undefined ? undefined : nanosToMs(time);
  }

  private count(bytes: number): void {
    this.work.read.memory.take(bytes);
    this.countedBytes += bytes;
  }
}
