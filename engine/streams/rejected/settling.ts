import type { Claim } from '../../batch/item';
import type { StreamContext } from '../../exchange/context';
import type { HoldChange, Rejected } from '../../exchange/rejected';
import type { Deduplicate } from '../../operators/deduplicate/deduplicate';
import { streamsTo } from '../../plan/ways';
import type { Stream } from '../stream';

/** Undefined if an edit has since taken it, or its ids, off the way to this stream. */
export function holderOf(stream: Stream, [address]: Claim): Deduplicate | undefined {
  return streamsTo(stream)
    .flatMap(({ steps }) => steps)
    .find((step) => step.address === address)?.deduplicator;
}

/** Tells the `deduplicate` that gave this claim, if it is still on the way. */
export function changeHold(stream: Stream, claim: Claim, change: HoldChange, context: StreamContext): void {
  if (holderOf(stream, claim)) {
    context.exchange.send(claim[0], { kind: 'hold', change }, context);
  }
}

export function allClaimsOf({ item: { claims = [] }, nextClaim }: Rejected): readonly Claim[] {
  return nextClaim ? [...claims, nextClaim] : claims;
}

/** Tells each `deduplicate` that the event has left the list without being counted. */
export function releaseHolds(
  stream: Stream,
  claims: readonly Claim[],
  ticket: string | null,
  context: StreamContext
): void {
  if (ticket !== null) {
    claims.forEach((claim) => changeHold(stream, claim, { key: claim[1], released: ticket }, context));
  }
}

/** A rejected event that leaves the list is counted by what becomes of it in the end. */
export function withdrawRejection({ record, steps }: Stream, functionId: string | null): void {
  if (functionId === null) {
    record.rejected = Math.max(0, record.rejected - 1);
  }
  steps.find(({ id }) => id === functionId)?.tally.withdraw('rejected');
}

/** Counts a withdrawn rejection as what it has become: a copy of the event that took its place. */
export function countAsCopy({ steps }: Stream, functionId: string | null): void {
  const tally = steps.find(({ id }) => id === functionId)?.tally;
  if (tally) {
    tally.in += 1;
    tally.duplicate += 1;
  }
}

/** Takes a rejected event off its list, since a later copy has taken its place. */
export function settle(stream: Stream, ticket: string, context: StreamContext): void {
  const stub = stream.record.waiting.settle(ticket);
  if (stub) {
    const [, functionId, claims] = stub;
    withdrawRejection(stream, functionId);
    countAsCopy(stream, functionId);
    releaseHolds(stream, claims, ticket, context);
  }
}
