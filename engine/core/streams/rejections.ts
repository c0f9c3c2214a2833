import type { Unreadable } from '../batch';
import { unlessRejected } from '../topology/unless-rejected';
import type { Fields } from '../values/value';

import type { Claim, Item, Rejected, Turn } from './item';
import { changesInputOf, stepsUpstream } from './path';
import { type Scope, readerSite } from './scope';
import { allClaimsOf, deduplicateOf, holderOf } from './settling';
import type { Step, Stream } from './stream';

interface Fault {
  /** The index of the function, or the number of functions if it was the stream itself or a topology. */
  at: number;
  reason: string;
  topologyId?: string;
}

/** Where a rejected event has not counted. */
export function scopeOf(stream: Stream, { topologyId, item }: Rejected): Scope {
  return topologyId === null ? (item.scope ?? [stream.id]) : [readerSite(stream, topologyId)];
}

/** The id that an event would have at the `deduplicate` ahead, if nothing on the way could drop it or change that. */
function nextClaimOf({ steps }: Stream, at: number, data: Fields): Claim | undefined {
  const index = steps.findIndex((step, each) => each >= at && (step.function.journal || step.kind === 'filter'));
  const holder = index < 0 ? undefined : deduplicateOf(steps[index] as Step);
  return holder && !changesInputOf(steps[index] as Step, steps.slice(at, index))
    ? unlessRejected((): Claim => [holder.journal.owner, holder.keyOf(data)])
    : undefined;
}

/** Counts and lists the item, and has its ids held, so that a later copy can take its place. */
export function reject(stream: Stream, { data, ...item }: Item, { at, reason, topologyId }: Fault, turn: Turn): void {
  const step = stream.steps[at];
  const nextClaim = (turn.outlet.newTicket && nextClaimOf(stream, at, data)) ?? null;
  const rejected: Rejected = {
    function: step?.name ?? null,
    functionId: step?.id ?? null,
    topologyId: topologyId ?? null,
    reason,
    event: data,
    item,
    passed: stream.steps.slice(0, at).map(({ id }) => id),
    passedUpstream: item.origin ? stepsUpstream(item.origin.start, stream).map(({ key }) => key) : [],
    nextClaim,
    ticket: (item.claims?.length || nextClaim ? turn.outlet.newTicket?.() : undefined) ?? null,
  };
  (step?.tally ?? stream.record).rejected += 1;
  turn.outlet.rejected(stream.name, rejected);

  const hold = { stream: stream.id, ticket: rejected.ticket, scope: scopeOf(stream, rejected) };
  for (const claim of allClaimsOf(rejected)) {
    const state = claim === nextClaim ? 'early' : 'passed';
    holderOf(stream, claim)?.changeHold({ key: claim[1], hold: { ...hold, state } }, turn);
  }
}

export function rejectUnreadable(
  stream: Stream,
  { text, reason }: Unreadable,
  item: Rejected['item'],
  turn: Turn
): void {
  stream.record.rejected += 1;
  turn.outlet.rejected(stream.name, {
    function: null,
    functionId: null,
    topologyId: null,
    reason,
    event: text,
    item,
    passed: [],
    passedUpstream: [],
    nextClaim: null,
    ticket: null,
  });
}
