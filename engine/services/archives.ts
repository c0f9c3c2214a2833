import { SECOND_MS, durationMs } from '../model/duration';
import type { Hosted } from '../partition/hosted';
import { type BackgroundTask, every } from '../partition/tasks/background-task';
import type { Transaction } from '../partition/transaction';
import { streamsFrom, streamsTo } from '../plan/ways';
import type { Archive } from '../state/archive';
import { INDEX, PAGES } from '../state/archive-pages';
import type { Stream } from '../streams/stream';

const INTERVAL_MS = 10 * SECOND_MS;
const PAGES_PER_SLICE = 5000;

/** Three of the longest periods of a stream and of those that read it. */
function leastLifeMsOf(stream: Stream): number {
  return Math.max(
    ...streamsFrom(stream)
      .flatMap(({ steps, output }) => [...steps.map(({ upstream }) => upstream), output])
      .map(({ revisable }) => revisable?.leastLifeMs ?? 0)
  );
}

/**
 * How long a stream's functions keep what a revision needs: as long as any result that rests on theirs is kept, or any
 * event, and at least three periods. An input is filed up to a period before its release, so that is added.
 */
function lifeMsOf(stream: Stream): number {
  const keptMs = streamsFrom(stream).map(({ definition: { retention } }) =>
    retention === undefined ? Infinity : durationMs(retention)
  );
  const eventsMs = streamsTo(stream).map(({ definition: { keepEvents } }) =>
    keepEvents === undefined ? 0 : durationMs(keepEvents)
  );
  const leastMs = leastLifeMsOf(stream);
  return Math.max(leastMs, ...keptMs, ...eventsMs) + leastMs / 3;
}

/**
 * Returns whether more has expired than one slice drops. What a clock that runs ahead has filed stays until its time is
 * a period past, or all results up to that time would be partial.
 */
async function expire(transaction: Transaction, hosted: Hosted, stream: Stream, archive: Archive): Promise<boolean> {
  const stampMs = transaction.steady.expiredUpTo(lifeMsOf(stream));
  const pastMs = transaction.nowMs - leastLifeMsOf(stream) / 3;
  const owner = archive.stateId;
  let [upTo, pages, isEmpty] = [0, 0, true];
  for await (const head of archive.hasPages ? transaction.context.store.heads({ owner, name: INDEX }) : []) {
    if (head.atMs > stampMs || head.toMs > pastMs || pages >= PAGES_PER_SLICE) {
      isEmpty = false;
      break;
    }
    transaction.touch(hosted);
    archive.forget(head);
    [upTo, pages] = [head.last, pages + head.count];
  }
  if (upTo > 0) {
    transaction.write(
      ...[INDEX, PAGES].map((name) => ({ type: 'trimLedger', ledger: { owner, name }, upTo }) as const)
    );
  }
  if (isEmpty && archive.buffersUpTo(stampMs, pastMs)) {
    transaction.touch(hosted);
    archive.expireBuffer(stampMs, pastMs);
  }
  return pages >= PAGES_PER_SLICE;
}

export function archiveExpiry(): BackgroundTask {
  return every(INTERVAL_MS, async (transaction) => {
    let isBehind = false;
    for (const hosted of transaction.solutions) {
      for (const stream of hosted.solution.streams.values()) {
        const archives = stream.steps.flatMap(
          ({ function: each }) => (each.journal && !each.holdsReadings && each.archives) || []
        );
        for (const archive of archives.length > 0 && lifeMsOf(stream) < Infinity ? archives : []) {
          isBehind = (await expire(transaction, hosted, stream, archive)) || isBehind;
        }
      }
    }
    return isBehind;
  });
}
