import type { TimedBatch } from '../../batch/batch';
import type { Rejected } from '../../exchange/rejected';
import { Problem } from '../../model/api/problem';
import type { Transaction } from '../../partition/transaction';
import { streamsFrom, streamsTo } from '../../plan/scope';
import { type SavedRejection, lengthOf, saveRejection, savedClaimsOf } from '../../streams/rejected/saved-rejection';
import { holderOf, withdrawRejection } from '../../streams/rejected/settling';
import type { Stream } from '../../streams/stream';
import { nanosToMs } from '../../time/instant';
import { unlessRejected } from '../../values/unless-rejected';
import { mark } from '../kept/marks';

import type { Bench } from './bench';
import { inSlices } from './cells';
import type { Inlet, Reach } from './reach';
import { type Span, holds } from './span';
import { takeOffList, waitingIn } from './waiting';
import { Outdated, type Work } from './work';

const BYTES_PER_NUMBER = 100;
const BYTES_PER_REJECTION = 500;

/** Stands for the time of an event that has none. It is dealt with last, once every period has let go of it. */
const UNTIMED_MS = Number.MAX_VALUE;

/** One stream on the way to an inlet. Its maps are by the numbers of kept events. */
interface Docket {
  stream: Stream;
  /** Their numbers in its list of rejected events. */
  waiting: Map<number, number>;
  /** The times of those that are no longer rejected here, and of those that are copies. */
  cleared: Map<number, number>;
  copies: Map<number, number>;
  rejected: Map<number, { ms: number; saved: SavedRejection }>;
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
    for (const stream of reach.inlets.flatMap((inlet) => streamsTo(inlet.stream))) {
      const maps = { waiting: new Map(), cleared: new Map(), copies: new Map(), rejected: new Map() };
      this.dockets.set(stream.id, { stream, ...maps });
    }
  }

  /** Whether an event waits as rejected. Undefined if none does. */
  async readLists(): Promise<((number: number) => boolean) | undefined> {
    const { context, hosted, read } = this.work;
    for (const { stream, waiting } of this.dockets.values()) {
      for await (const entries of waitingIn(context.store, hosted, stream)) {
        for (const [place, saved] of entries) {
          this.refuseIfPastWindow(stream, saved);
          void (saved.kept !== undefined && saved.topology === null && waiting.set(saved.kept, place));
        }
        this.count(entries.length * BYTES_PER_NUMBER);
        await read.pacer.pauseIfDue();
      }
    }
    const lists = [...this.dockets.values()].flatMap(({ waiting }) => (waiting.size > 0 ? waiting : []));
    return lists.length > 0 ? (number) => lists.some((list) => list.has(number)) : undefined;
  }

  reached({ stream }: Inlet, { rows, times, trails }: TimedBatch): void {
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
    if (!docket || number === undefined) {
      return;
    }
    const ms = this.timeOf(docket.stream, rejected) ?? (this.span.fromMs === -Infinity ? UNTIMED_MS : NaN);
    this.clearAround(docket.stream, number, ms);
    docket.cleared.delete(number);
    if (holds(this.span, ms) && !docket.waiting.has(number)) {
      const saved = { ...saveRejection(rejected, this.work.context.clock.nowMs()), kept: number };
      this.count(BYTES_PER_REJECTION + 2 * lengthOf(saved));
      docket.rejected.set(number, { ms, saved });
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

  /** Brings the lists and the fates of the span's events into line, unless the bench is a copy. */
  async carryOut(bench: Bench, span: Span): Promise<void> {
    const { counts } = this.work.outcome;
    for (const docket of this.dockets.values()) {
      const places = this.placesIn(docket, span);
      const rejected = [...docket.rejected.values()].flatMap(({ ms, saved }) => (holds(span, ms) ? saved : []));
      counts.cleared += places.size;
      counts.rejected += rejected.length;
      if (bench.transaction) {
        await this.clear(bench, bench.transaction, docket.stream, places);
        await this.list(bench, bench.transaction, docket.stream, rejected);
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

  private async clear(bench: Bench, transaction: Transaction, stream: Stream, places: Set<number>): Promise<void> {
    for await (const taken of takeOffList(transaction, bench.hosted, stream, places, 'resent')) {
      await inSlices(bench, taken, (saved) => {
        withdrawRejection(stream, saved.functionId ?? null);
        savedClaimsOf(saved).forEach((claim) =>
          holderOf(stream, claim)?.reclaim(claim[1], saved.ticket ?? null, bench.context)
        );
      });
    }
  }

  private list(bench: Bench, transaction: Transaction, stream: Stream, rejected: SavedRejection[]): Promise<void> {
    return inSlices(bench, rejected, (saved) => {
      const tally = stream.steps.find(({ id }) => id === saved.functionId)?.tally;
      (tally ?? stream.record).rejected += 1;
      void (tally && (tally.in += 1));
      transaction.touch(bench.hosted).keepRejection(stream.name, saved);
    });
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

  /** A window does not remember which kept event it holds, so such an event could count twice. */
  private refuseIfPastWindow(stream: Stream, { passed, time }: SavedRejection): void {
    const { window, aggregate } = this.reach.inlets.find((inlet) => inlet.stream === stream) ?? {};
    const hasPassed = (own: unknown): boolean =>
      stream.steps.some(({ id, aggregator }) => aggregator === own && passed.includes(id));
    if (
      window &&
      hasPassed(window) &&
      !hasPassed(aggregate) &&
      time !== null &&
      holds(this.span, nanosToMs(BigInt(time)))
    ) {
      throw new Problem(
        409,
        `Events of these periods were rejected after the window of "${stream.name}". Re-send or dismiss them first.`
      );
    }
  }

  private count(bytes: number): void {
    this.work.read.memory.take(bytes);
    this.countedBytes += bytes;
  }
}
