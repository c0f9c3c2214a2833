import type { Claim, Item, Sites } from '../../batch/item';
import type { Unreadable } from '../../batch/unreadable';
import type { StreamContext } from '../../exchange/context';
import type { Rejected } from '../../exchange/rejected';
import { likenessOf } from '../../operators/deduplicate/id-holds';
import { readerSite, streamSite } from '../../plan/scope';
import { unlessRejected } from '../../values/unless-rejected';
import type { Step, Stream } from '../stream';

import { changesField, changesInputOf, stepsUpstream } from './path';
import { allClaimsOf, changeHold } from './settling';

interface Fault {
  /** The index of the function, or the number of functions if it was the stream itself or a topology. */
  at: number;
  reason: string;
  topologyId?: string;
}

/** Where a rejected event has not counted. */
export function scopeOf(stream: Stream, { topologyId, item }: Rejected): Sites {
  return topologyId === null
    ? (item.scope ?? [streamSite(stream, item.via)])
    : [readerSite(stream, topologyId, item.via)];
}

/** The id that an event would have at the `deduplicate` ahead, if nothing on the way could change that. */
function idAhead(
  { steps, readTime }: Stream,
  at: number,
  { data, time }: Pick<Item, 'data' | 'time'>,
  nowMs: number
): { claim: Claim; likeness: string } | undefined {
  const index = steps.findIndex((step, each) => each >= at && step.function.journal);
  const holder = steps[index]?.deduplicator;
  const between = steps.slice(at, index);
  const timeThere = (): bigint | undefined =>
    time ??
    (changesField(between, readTime?.field.name ?? '') ? undefined : unlessRejected(() => readTime?.(data, nowMs)));
  const key =
    holder && !changesInputOf(steps[index] as Step, between)
      ? unlessRejected(() => holder.claimOn(data, timeThere()))
      : undefined;
  if (!holder || key === undefined) {
    return undefined;
  }
  // Of two events with one id, a filter may drop either, so only an exact copy can stand for the other.
  const isFiltered = between.some(({ traits }) => traits.filters);
  const likeness = isFiltered ? likenessOf(data) : '';
  return { claim: [holder.journal.stateId, key], likeness };
}

/** Counts and lists the item, and has its ids held, so that a later copy can take its place. */
export function reject(
  stream: Stream,
  { data, ...item }: Item,
  { at, reason, topologyId }: Fault,
  context: StreamContext
): void {
  const step = stream.steps[at];
  const ahead = context.outlet.newTicket && idAhead(stream, at, { data, time: item.time }, context.nowMs);
  const nextClaim = ahead?.claim ?? null;
  const rejected: Rejected = {
    function: step?.name ?? null,
    functionId: step?.id ?? null,
    topologyId: topologyId ?? null,
    reason,
    event: data,
    item,
    passed: stream.steps.slice(0, at).map(({ id }) => id),
    passedUpstream: item.origin ? stepsUpstream(item.origin.start, stream, item.via).map(({ key }) => key) : [],
    nextClaim,
    ticket:
      (item.claims?.length || nextClaim || item.revision?.notes ? context.outlet.newTicket?.() : undefined) ?? null,
  };
  (step?.tally ?? stream.record).rejected += 1;
  context.outlet.rejected(stream.name, rejected);
  if (rejected.ticket !== null) {
    item.revision?.notes?.addWaiting(stream.address, rejected.ticket);
  }

  const hold = {
    stream: stream.id,
    ticket: rejected.ticket,
    scope: scopeOf(stream, rejected),
    likeness: ahead?.likeness,
  };
  for (const claim of allClaimsOf(rejected)) {
    const state = claim === nextClaim ? 'early' : 'passed';
    changeHold(stream, claim, { key: claim[1], hold: { ...hold, state } }, context);
  }
}

export function rejectUnreadable(
  stream: Stream,
  { text, reason }: Unreadable,
  item: Rejected['item'],
  context: StreamContext
): void {
  stream.record.rejected += 1;
  context.outlet.rejected(stream.name, {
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
