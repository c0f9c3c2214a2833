import { type IngestAnswer, MAX_LISTED_ERRORS, type RejectedEvent, type ResendRequest } from '../model/api/events';
import { Problem } from '../model/api/problem';
import { timestampOf } from '../core/sessions/views';
import type { Stream } from '../core/streams/stream';
import { parseJson } from '../core/values/json';
import type { Fields } from '../core/values/value';
import { encode } from '../store/encoding';
import type { Store } from '../store/store';

import { recordActivity } from './activity';
import { admitEvents } from './admission';
import type { Actor } from './context';
import type { Hosted } from './hosted';
import { feedStream } from './ingest';
import { readLedger, rejectedLedger } from './ledgers';
import { type SavedRejection, loadRejection } from './rejection-format';
import type { Runtime } from './runtime';
import type { Transaction } from './transaction';

const RESEND_SLICE = 5000;

/** An event that has been re-sent leaves a gap, so that the others keep their numbers. */
type RejectedBlock = Array<SavedRejection | null>;

/** Newest first. */
export async function* readRejected(
  store: Store,
  hosted: Hosted,
  stream: string,
  before = Infinity
): AsyncGenerator<RejectedEvent> {
  const query = { newestFirst: true, before: Math.min(before, Number.MAX_SAFE_INTEGER) };
  for await (const { first, content } of readLedger<RejectedBlock>(
    store,
    hosted,
    rejectedLedger(hosted.solution.stream(stream)),
    query
  )) {
    for (const [offset, saved] of [...content.entries()].reverse()) {
      if (saved && first + offset < before) {
        const { atMs, function: by, reason, event } = saved;
        yield { id: first + offset, rejectedAt: timestampOf(atMs), function: by, reason, event: parseJson(event) };
      }
    }
  }
}

/** How many of a stream's rejected events are in its list. */
export async function countWaiting(store: Store, hosted: Hosted, stream: Stream): Promise<number> {
  let count = 0;
  for await (const { content } of readLedger<RejectedBlock>(store, hosted, rejectedLedger(stream))) {
    count += content.filter((saved) => saved !== null).length;
  }
  return count;
}

/** Takes the wanted events out of the blocks after `range.after`, and moves that on. */
async function withdraw(
  transaction: Transaction,
  hosted: Hosted,
  name: string,
  range: { after: number; before: number },
  isWanted: (id: number) => boolean
): Promise<SavedRejection[]> {
  const taken: SavedRejection[] = [];
  let seen = 0;
  for await (const { first, content, ...head } of readLedger<RejectedBlock>(transaction.context.store, hosted, name, {
    ...range,
  })) {
    const wanted = content.filter(
      (saved, offset): saved is SavedRejection => saved !== null && isWanted(first + offset)
    );
    if (wanted.length > 0) {
      const rest = content.map((saved, offset) => (isWanted(first + offset) ? null : saved));
      transaction.write({ type: 'putBlock', ledger: hosted.ledger(name), ...head, content: encode(rest) });
      taken.push(...wanted);
    }
    range.after = head.last;
    if ((seen += content.length) >= RESEND_SLICE) {
      return taken;
    }
  }
  range.after = range.before;
  return taken;
}

/** Each event leaves the list in the commit that takes it in again, so it is re-sent once. */
export async function resend(
  runtime: Runtime,
  actor: Actor,
  solution: string,
  streamName: string,
  { ids, event }: ResendRequest
): Promise<IngestAnswer> {
  if (event && ids?.length !== 1) {
    throw new Problem(400, 'A mended "event" needs exactly one id');
  }
  const asAsked = (await runtime.state()).hosted(actor.org, solution);
  const name = rejectedLedger(asAsked.solution.stream(streamName));
  const wanted = ids && new Set(ids);
  const end = asAsked.ledgerEnd(name);
  const range = {
    after: ids ? Math.min(...ids) - 1 : 0,
    before: Math.min(end, ...(ids ? [Math.max(...ids)] : [])) + 1,
  };
  const total: IngestAnswer = { accepted: 0, rejected: 0, errors: [] };
  const sentSoFar = (): number => total.accepted + total.rejected;

  const step = async (transaction: Transaction): Promise<void> => {
    const hosted = transaction.state.hosted(actor.org, solution);
    const stream = hosted.solution.stream(streamName);
    await admitEvents(transaction, hosted);
    const taken = await withdraw(transaction, hosted, name, range, (id) => wanted?.has(id) ?? true);
    const { accepted, rejected, errors } = feedStream(transaction, hosted, stream, { count: taken.length }, (turn) =>
      taken.map(loadRejection).forEach((each, index) => {
        stream.resend(event ? { ...each, event: event as Fields } : each, sentSoFar() + index, turn);
      })
    );
    total.accepted += accepted;
    total.rejected += rejected;
    total.errors = [...total.errors, ...errors].slice(0, MAX_LISTED_ERRORS);
    if (range.after >= range.before && sentSoFar() > 0) {
      recordActivity(transaction, hosted, {
        action: 'resend',
        actor: actor.name,
        subject: streamName,
        count: sentSoFar(),
      });
    }
  };
  do {
    await runtime.run(step, { alone: true });
  } while (range.after < range.before);

  if (ids && sentSoFar() === 0) {
    throw new Problem(
      404,
      'None of these events is in the list: they have been re-sent, or newer ones have displaced them'
    );
  }
  return total;
}
