import { setTimeout as sleep } from 'node:timers/promises';

import { DAY_MS, durationMs } from '../../model/duration';
import type { Hosted } from '../../partition/hosted';
import { headOf } from '../../partition/kept/keeper';
import { MAX_SEGMENT_EVENTS } from '../../partition/kept/segment';
import { keptLedger, keptPagesLedger, keyOfSetting } from '../../partition/kept/setting';
import type { Runtime } from '../../partition/runtime';
import { scopeOf } from '../../partition/scope';
import type { Transaction } from '../../partition/transaction';
import { Pacer } from '../../query/pacer';
import { encode } from '../../store/encoding';
import type { Stream } from '../../streams/stream';

import { type Merged, merged } from './ordering';
import { type OpenSegment, Shelf } from './segments';

/** As much as a merge takes on, and as much as makes one due at once. */
export const FULL = { bytes: 8 * 1024 * 1024, events: MAX_SEGMENT_EVENTS, segments: 2048 };

/** The text is held as it was stored, in a pile, and in pages. */
const COPIES = 3;

/** A segment expires with its newest event, so its oldest stays longer by at most this share, or a day. */
const LATENESS = 1 / 16;

/** While the engine is busy, merging rests up to this many times as long as it has worked. */
const MOST_REST = 12;
const REST_STEP_MS = 50;

/** A merge that has to rest, and about how long one takes. */
const LARGE_BYTES = FULL.bytes / 4;
const LARGE_MERGE_MS = 100;

interface Merger {
  runtime: Runtime;
  /** Ends the work before the store is closed. */
  closing: AbortSignal;
}

interface Tail {
  segments: OpenSegment[];
  size: typeof FULL;
  /** The next segment cannot join them, so none ever will. */
  isClosed: boolean;
}

/** The first of the segments that may still be merged, as many as fit in one. */
async function tailOf(shelf: Shelf, pacer: Pacer): Promise<Tail> {
  const { record, definition } = shelf.root;
  const spanMs = Math.min(DAY_MS, LATENESS * durationMs(definition.keepEvents ?? 0));
  const tail: Tail = { segments: [], size: { bytes: 0, events: 0, segments: 0 }, isClosed: false };
  const { segments, size } = tail;
  for await (const segment of shelf.segments(record.kept.facts.sealedUpTo)) {
    const [{ stored, head }, first] = [segment, segments[0]];
    const fits =
      first === undefined ||
      (size.bytes + stored.bytes <= FULL.bytes &&
        size.events + stored.count <= FULL.events &&
        head.atMs - (first.stored.sinceMs ?? first.head.atMs) <= spanMs &&
        stored.hasFates === first.stored.hasFates &&
        keyOfSetting(stored.setting) === keyOfSetting(first.stored.setting));
    if (!fits || size.segments === FULL.segments) {
      return { ...tail, isClosed: !fits };
    }
    size.segments = segments.push(segment);
    size.bytes += stored.bytes;
    size.events += stored.count;
    await pacer.pauseIfDue();
  }
  return tail;
}

/** Leaves out the merged segments that are much larger than what follows, so an event is written again only a few times. */
function worthMerging(segments: readonly OpenSegment[]): OpenSegment[] {
  let from = segments.length;
  for (let bytes = 0; from > 0; from--) {
    const { stored } = segments[from - 1] as OpenSegment;
    if (stored.pages && stored.bytes > 2 * bytes) {
      break;
    }
    bytes += stored.bytes;
  }
  return segments.slice(from);
}

function replace(
  transaction: Transaction,
  hosted: Hosted,
  root: Stream,
  old: OpenSegment[],
  { segment, pages }: Merged
): void {
  const [ledger, pagesLedger] = [hosted.ledger(keptLedger(root)), keptPagesLedger(root)];
  const [{ stored, head }, { last, atMs }] = [old[0] as OpenSegment, (old.at(-1) as OpenSegment).head];
  for (const each of old) {
    transaction.write({ type: 'dropBlock', ledger, last: each.head.last });
    each.pageNumbers.forEach((page) =>
      transaction.write({ type: 'dropBlock', ledger: hosted.ledger(pagesLedger), last: page })
    );
  }
  const first = hosted.ledgerEnd(pagesLedger) + 1;
  pages.forEach(({ content }) => transaction.append(hosted, pagesLedger, content));
  const sinceMs = stored.sinceMs ?? head.atMs;
  const content = encode({ ...segment, sinceMs, pages: { first, counts: pages.map(({ count }) => count) } });
  transaction.write({ type: 'putBlock', ledger, last, atMs, ...headOf(segment), content });
}

/** Ordering large segments can wait for a lull, and the busier the loop is, the longer it does. */
async function rest(runtime: Runtime, workedMs: number): Promise<void> {
  for (let restedMs = 0, wantedMs = Infinity; restedMs < wantedMs && !runtime.isClosing; restedMs += REST_STEP_MS) {
    const before = performance.eventLoopUtilization();
    await sleep(REST_STEP_MS);
    const { utilization } = performance.eventLoopUtilization(before);
    wantedMs = workedMs * Math.min(MOST_REST, (3 * utilization) / (1 - utilization));
  }
}

/** Merges once, and returns whether there may be more to do. `isEager`: also what is far from filling a segment. */
async function mergeOnce(
  { runtime, closing }: Merger,
  hosted: Hosted,
  root: Stream,
  isEager: boolean
): Promise<boolean> {
  const { store, memory } = runtime.context;
  const { kept } = root.record;
  const [pacer, startMs] = [new Pacer(closing), performance.now()];
  kept.backlog = { bytes: 0, events: 0, segments: 0 };
  const { segments, size, isClosed } = await tailOf(new Shelf(store, hosted, root), pacer);
  const isCrowded = size.segments === FULL.segments;
  if (!isClosed && !isCrowded && !isEager) {
    const waiting = segments.filter(({ stored }) => !stored.pages);
    kept.backlog.segments += waiting.length;
    for (const { stored } of waiting) {
      kept.backlog.bytes += stored.bytes;
      kept.backlog.events += stored.count;
    }
    return false;
  }
  const old = isClosed ? segments : worthMerging(segments);
  const [first, last] = [old[0], old.at(-1)];
  if (!first || !last) {
    return false;
  }
  await memory.within(hosted.record.org, 'Merging kept events', async (reservation) => {
    reservation.grow(COPIES * size.bytes);
    const next = first === last && first.stored.pages ? undefined : await merged(old, pacer);
    const command = (transaction: Transaction): void => {
      // It may have been deleted, rolled back, turned off or have expired meanwhile.
      const isThere = transaction.state.at(scopeOf(hosted)) === hosted && hosted.solution.streamWithId(root.id);
      if (isThere && kept.facts.goneUpTo < first.first) {
        transaction.touch(hosted);
        if (next) {
          replace(transaction, hosted, root, old, next);
        }
        if (isClosed) {
          kept.change({ sealedUpTo: last.head.last });
        }
      }
    };
    await runtime.run(command, { scope: scopeOf(hosted) });
  });
  if (isClosed && size.bytes > LARGE_BYTES && kept.backlog.segments > 0) {
    await rest(runtime, performance.now() - startMs);
  }
  return isClosed || isCrowded;
}

/**
 * Merges a stream's small segments, and orders them by group. It reads and compresses outside the write queue, and
 * enters that only to store each segment. Only one may run for a stream at a time.
 */
export async function mergeKept(merger: Merger, hosted: Hosted, rootId: string, isEager: boolean): Promise<void> {
  const { runtime } = merger;
  if ((hosted.solution.streamWithId(rootId)?.record.kept.backlog.bytes ?? 0) > LARGE_BYTES) {
    await rest(runtime, LARGE_MERGE_MS);
  }
  for (let hasMore = true; hasMore;) {
    const isThere = (await runtime.state(scopeOf(hosted))).at(scopeOf(hosted)) === hosted;
    const root = isThere ? hosted.solution.streamWithId(rootId) : undefined;
    hasMore = root !== undefined && !runtime.isClosing && (await mergeOnce(merger, hosted, root, isEager));
  }
}
