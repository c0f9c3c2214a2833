import type { TimedBatch } from '../../batch/batch';
import type { Via } from '../../batch/via';
import { type Nth, enclosing } from '../../batch/nth';
import { NO_TIME_MS } from '../../batch/times';
import type { Rejected } from '../../exchange/rejected';
import { streamSite } from '../../plan/scope';
import { type Way, streamsAlong, streamsTo, waysFrom, withLegsInto } from '../../plan/ways';
import { type SavedRejection, lengthOf, saveRejection } from '../../streams/rejected/saved-rejection';
import { viaIn } from '../../streams/rejected/saved-trail';
import type { Stream } from '../../streams/stream';
import { nanosToMs } from '../../time/instant';
import { unlessRejected } from '../../values/unless-rejected';
import { type Marked, markEach } from '../kept/marks';

import type { Bench } from './bench';
import type { Reach } from './reach';
import { type Span, holds } from './span';
import { type ListAmendment, amendList, waitingIn } from './waiting';
import { Outdated, type Work } from './work';

const BYTES_PER_NUMBER = 100;
const BYTES_PER_REJECTION = 500;

/** Stands for the time of an event that has none. It is dealt with last, once every period has let go of it. */
const UNTIMED_MS = Number.MAX_VALUE;

type Key = number | string;

function keyOf(number: number, nth: Nth | undefined): Key {
  return nth === undefined ? number : `${number}:${nth}`;
}

function markedBy(key: Key): Marked {
  const [number, nth] = String(key).split(':');
  return { kept: Number(number), nth };
}

/** One stream on one way to an inlet or a tap. Its maps are by `keyOf` kept events and their items. */
interface Docket extends Way<Stream> {
  /** It, and those before it on that way. */
  above: Docket[];
  /** Their numbers in its list of rejected events. */
  waiting: Map<Key, number>;
  /** The times of those that are no longer rejected here, and of those that are copies. */
  cleared: Map<Key, number>;
  copies: Map<Key, number>;
  rejected: Map<Key, { ms: number; saved: SavedRejection }>;
  /** Those that are rejected after a window, which does not remember their numbers. */
  pastWindow: SavedRejection[];
}

function within(span: Span, times: ReadonlyMap<Key, number>): Key[] {
  return Array.from(times).flatMap(([key, ms]) => (holds(span, ms) ? key : []));
}

/** An item has got past here, and so has the event that it is of. */
function clear({ waiting, cleared }: Docket, { kept, nth }: Marked, ms: number): void {
  for (const key of enclosing(nth).map((each) => keyOf(kept, each))) {
    void (waiting.has(key) && cleared.set(key, ms));
  }
}

/** What today's definition makes of kept events, where that differs from what became of them. */
export class Verdicts {
  /** By site. */
  private readonly dockets = new Map<string, Docket>();
  private countedBytes = 0;

  /** `span` is that of the whole recomputation. */
  constructor(
    private readonly work: Work,
    private readonly reach: Reach,
    private readonly span: Span
  ) {
    const passed = new Set([...reach.inlets, ...reach.taps].flatMap((end) => streamsTo(end.stream)));
    for (const { stream, via } of waysFrom(reach.root).filter((way) => passed.has(way.stream))) {
      const maps = { waiting: new Map(), cleared: new Map(), copies: new Map(), rejected: new Map() };
      const source = streamsAlong(stream, via).at(-2);
      const before =
        source &&
        this.docketAt(
          source,
          withLegsInto(via, (id) => id !== stream.id)
        );
      const docket: Docket = { stream, via, above: [...(before?.above ?? [])], ...maps, pastWindow: [] };
      docket.above.push(docket);
      this.dockets.set(streamSite(stream, via), docket);
    }
  }

  /** Whether an event waits as rejected. Undefined if none does. */
  async readLists(): Promise<((number: number, nth: Nth | undefined) => boolean) | undefined> {
    const { context, hosted, read } = this.work;
    for (const { stream, via, waiting } of this.dockets.values()) {
      for await (const entries of waitingIn(context.store, hosted, stream)) {
        for (const [place, saved] of entries.filter(([, { trail }]) => viaIn(trail) === via)) {
          void (
            saved.kept !== undefined &&
            saved.topology === null &&
            waiting.set(keyOf(saved.kept, saved.nth), place)
          );
        }
        this.count(entries.length * BYTES_PER_NUMBER);
        await read.pacer.pauseIfDue();
      }
    }
    const lists = [...this.dockets.values()].flatMap(({ waiting }) => (waiting.size > 0 ? waiting : []));
    return lists.length > 0 ? (number, nth) => lists.some((list) => list.has(keyOf(number, nth))) : undefined;
  }

  /** These have come to the stream's inlet, or to its end. */
  passed(stream: Stream, { rows, times, trails }: TimedBatch): void {
    for (const docket of this.docketAt(stream, trails.via)?.above ?? []) {
      for (const row of docket.waiting.size > 0 ? rows : []) {
        clear(docket, { kept: trails.index(row) as number, nth: trails.nth(row) }, times.ms[row] as number);
      }
    }
  }

  duplicate(copy: Marked, { stream, via }: Way<Stream>, timeMs: number): void {
    const ms = timeMs === NO_TIME_MS ? this.untimedMs : timeMs;
    const docket = this.docketAt(stream, via);
    if (docket) {
      this.count(BYTES_PER_NUMBER);
      docket.copies.set(keyOf(copy.kept, copy.nth), ms);
      this.clearAround(docket, copy, ms);
    }
  }

  rejected(stream: Stream, rejected: Rejected): void {
    const docket = this.docketAt(stream, rejected.item.via);
    const { index: number, nth } = rejected.item;
    if (!docket) {
      return;
    }
    if (number === undefined) {
      return void docket.pastWindow.push(this.saved(rejected));
    }
    const ms = this.timeOf(docket.stream, rejected) ?? this.untimedMs;
    const key = keyOf(number, nth);
    this.clearAround(docket, { kept: number, nth }, ms);
    docket.cleared.delete(key);
    if (holds(this.span, ms) && !docket.waiting.has(key)) {
      docket.rejected.set(key, { ms, saved: Object.assign(this.saved(rejected), { kept: number }) });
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
        const at = streamSite(docket.stream, docket.via);
        const by = docket.stream.steps.find(({ deduplicator }) => deduplicator)?.address;
        markEach(bench.transaction, hosted, root, within(span, docket.cleared).map(markedBy), { kind: 'counted', at });
        markEach(bench.transaction, hosted, root, within(span, docket.copies).map(markedBy), {
          kind: 'duplicate',
          at,
          by,
        });
        markEach(bench.transaction, hosted, root, rejected as Marked[], { kind: 'rejected', at });
      }
    }
  }

  dispose(): void {
    this.work.read.memory.give(this.countedBytes);
  }

  /** They are known only by their times. Where as many are rejected as wait, those go on waiting; elsewhere all are replaced. */
  private async pastWindow({ stream, via, pastWindow }: Docket, span: Span): Promise<ListAmendment> {
    const { window, aggregate } = this.reach.inlets.find((inlet) => inlet.stream === stream) ?? {};
    const [from, to] = [window, aggregate].map(
      (own) => stream.steps.find(({ aggregator }) => own && aggregator === own)?.id
    );
    const listed: Array<[number, SavedRejection]> = [];
    const isPast = ({ passed, time, trail }: SavedRejection): boolean =>
      viaIn(trail) === via &&
      passed.includes(from as string) &&
      !passed.includes(to as string) &&
      holds(span, nanosToMs(BigInt(time ?? 0)));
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
    return new Set(within(span, cleared).map((key) => waiting.get(key) as number));
  }

  /** An event that stops here has passed the streams above, and does not come to those below. */
  private clearAround(docket: Docket, stopped: Marked, ms: number): void {
    const below = [...this.dockets.values()].filter(({ above }) => above.includes(docket));
    [...docket.above, ...below].forEach((each) => clear(each, stopped, ms));
  }

  private get untimedMs(): number {
    return this.span.fromMs === -Infinity ? UNTIMED_MS : NaN;
  }

  private docketAt(stream: Stream, via: Via | undefined): Docket | undefined {
    return this.dockets.get(streamSite(stream, via));
  }

  private timeOf(stream: Stream, { item, event }: Rejected): number | undefined {
    const { readTime } = streamsAlong(stream, item.via).findLast((each) => each.readTime) ?? {};
    const nowMs = this.work.context.clock.nowMs();
    const time = item.time ?? (typeof event === 'string' ? undefined : unlessRejected(() => readTime?.(event, nowMs)));
    return time === undefined || nanosToMs(time) === NO_TIME_MS ? undefined : nanosToMs(time);
  }

  private count(bytes: number): void {
    this.work.read.memory.take(bytes);
    this.countedBytes += bytes;
  }
}
