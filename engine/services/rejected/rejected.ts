import type { Mending } from '../../model/api/activity';
import type { IngestAnswer, RejectedEvent, ResendRequest } from '../../model/api/events';
import { Problem } from '../../model/api/problem';
import type { Actor } from '../../partition/context';
import type { Hosted } from '../../partition/hosted';
import { rejectedLedger } from '../../partition/ledgers';
import { admitEvents } from '../../partition/memory/admission';
import type { Runtime } from '../../partition/runtime';
import type { Transaction } from '../../partition/transaction';
import { streamsTo } from '../../plan/ways';
import { timestampOf } from '../../sessions/views';
import type { Store } from '../../store/store';
import { asListed } from '../../streams/rejected/as-listed';
import { resend as resendOne } from '../../streams/rejected/resend';
import { type SavedRejection, loadRejection } from '../../streams/rejected/saved-rejection';
import type { Stream } from '../../streams/stream';
import type { Fields } from '../../values/value';
import { mendingOf } from '../actions/mending';
import { clearList } from '../clearing';
import { feedStream } from '../ingest/feeding';
import { Outcomes } from '../ingest/ingest-answer';
import { byWay, keepAgain, markAsResent } from '../kept/resending';

import { readRejectedBlocks, withdraw } from './rejected-ledger';

const RESEND_LIMITS = { isUntimed: true, remedy: 'The events that are still listed were not re-sent; re-send fewer.' };

/** Newest first. */
export async function* readRejected(
  store: Store,
  hosted: Hosted,
  streamName: string,
  before = Infinity
): AsyncGenerator<RejectedEvent> {
  const stream = hosted.solution.stream(streamName);
  const query = { newestFirst: true, before: Math.min(before, Number.MAX_SAFE_INTEGER) };
  for await (const { first, content } of readRejectedBlocks(store, hosted, stream, query)) {
    for (const [offset, saved] of [...content.entries()].reverse()) {
      const id = first + offset;
      if (saved && id < before && !stream.record.waiting.settled.has(id)) {
        const { function: by, ...forms } = asListed(stream, loadRejection(saved));
        yield { id, rejectedAt: timestampOf(saved.atMs), function: by, reason: saved.reason, ...forms };
      }
    }
  }
}

interface Clearance {
  action: 'resend' | 'dismiss';
  solution: string;
  stream: string;
  /** By default all that wait when it is asked for. */
  ids: readonly number[] | undefined;
  /** What the one event is changed to. */
  event?: Fields | undefined;
  /** Gets each slice, in the commit that takes it off the list, and how many came before it. */
  onSlice?(
    transaction: Transaction,
    hosted: Hosted,
    stream: Stream,
    taken: SavedRejection[],
    done: number
  ): Promise<unknown>;
}

/** The list may be what has filled the disk, and re-sending frees that. */
function unlessShortOfDisk(error: unknown): void {
  if (!(error instanceof Problem && error.status === 507)) {
    throw error;
  }
}

/** Takes events off a stream's list in slices, between which the solution may be edited. Returns how many. */
async function clear(
  runtime: Runtime,
  actor: Actor,
  { action, solution, stream: name, ids, event, onSlice }: Clearance
): Promise<number> {
  const asAsked = await runtime.hosted(actor.org, solution);
  const {
    id,
    record: { stateId },
  } = asAsked.solution.stream(name);
  let mended: Mending | undefined;
  return clearList(runtime, actor, {
    action,
    solution,
    ids,
    end: asAsked.ledgerEnd(rejectedLedger({ id })),
    noneFound: 'None of these events is in the list: they have been re-sent, dismissed or replaced',
    details: () => ({ mended }),
    async takeSlice(transaction, hosted, { done, ...wanted }) {
      const stream = hosted.solution.streamWithId(id);
      if (stream?.record.stateId !== stateId) {
        throw new Problem(409, `The stream "${name}" has been removed, after ${done} of its events were taken`);
      }
      if (action === 'resend') {
        await admitEvents(transaction, hosted).catch(unlessShortOfDisk);
      }
      const fate = action === 'resend' ? 'resent' : 'dismissed';
      const taken = await withdraw(transaction, hosted, stream, { ...wanted, fate });
      if (event && taken[0]) {
        mended = mendingOf(asListed(stream, loadRejection(taken[0])).event, event);
      }
      await onSlice?.(transaction, hosted, stream, taken, done);
      return { count: taken.length, subject: stream.name };
    },
  });
}

/** Each event leaves the list in the commit that takes it in again, so it is re-sent once. */
export async function resend(
  runtime: Runtime,
  actor: Actor,
  solution: string,
  streamName: string,
  { ids, event, fromStart = false }: ResendRequest
): Promise<IngestAnswer> {
  if (event && ids?.length !== 1) {
    throw new Problem(400, 'A mended "event" needs exactly one id');
  }
  const outcomes = new Outcomes();
  const resendAlike: NonNullable<Clearance['onSlice']> = async (transaction, hosted, stream, taken, done) => {
    const returns = taken.map((saved, offset) => {
      const rejected = loadRejection(saved);
      rejected.item.index = done + offset;
      return { rejected, kept: saved.kept, nth: saved.nth, mended: event as Fields | undefined };
    });
    const incoming = await keepAgain(transaction.context.store, hosted, stream, returns);
    const feeding = { ...RESEND_LIMITS, count: taken.length, incoming, outcomes };
    await feedStream(transaction, hosted, stream, feeding, function* (context) {
      for (const { rejected, mended } of returns) {
        resendOne(stream, { rejected, mended, fromStart }, context);
        yield 1;
      }
      // An event of a branch may have set out again from a stream above it.
      streamsTo(stream)
        .slice(0, -1)
        .forEach((above) => above.endBatch(0, context));
    });
    markAsResent(transaction, hosted, stream, returns, incoming);
  };
  // Each is kept again by the stream that it was sent to.
  const onSlice: Clearance['onSlice'] = async (transaction, hosted, stream, taken, done) => {
    let index = done;
    for (const alike of byWay(taken).values()) {
      await resendAlike(transaction, hosted, stream, alike, index);
      index += alike.length;
    }
  };
  await clear(runtime, actor, {
    action: 'resend',
    solution,
    stream: streamName,
    ids,
    event: event as Fields | undefined,
    onSlice,
  });
  return outcomes.answer;
}

/** Deletes events for good. They stay counted as rejected. */
export function dismiss(
  runtime: Runtime,
  actor: Actor,
  solution: string,
  stream: string,
  ids: readonly number[] | undefined
): Promise<number> {
  return clear(runtime, actor, { action: 'dismiss', solution, stream, ids });
}
