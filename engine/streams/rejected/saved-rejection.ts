import type { Claim } from '../../batch/item';
import type { Nth } from '../../batch/nth';
import type { Rejected } from '../../exchange/rejected';
import { loadResults, saveResults } from '../../results/storage';
import { parseJson, stringifyJson } from '../../values/json';
import type { Stored } from '../../values/stored';
import type { Fields } from '../../values/value';

import { type SavedTrail, loadTrail, saveTrail } from './saved-trail';

/** What format 1 stored lacks the optional members, and has names where ids are now. The two were then the same. */
export interface SavedRejection extends Pick<Rejected, 'function' | 'reason' | 'passed'> {
  atMs: number;
  functionId?: string | null;
  topology: string | null;
  /** JSON: an object, or a string if the event could not be read. */
  event: string;
  time: bigint | null;
  lateFrom: bigint | null;
  /** The states behind an aggregate's result, so that it still combines after it is re-sent. */
  part: Stored;
  trail?: SavedTrail;
  passedUpstream?: readonly string[];
  nextClaim?: Claim | null;
  ticket?: string | null;
  /** Its number among the kept events of the stream that it was sent to. */
  kept?: number | undefined;
  /** Which item of that event it is, if not the whole. */
  nth?: Nth | undefined;
}

export function saveRejection({ event, item, topologyId, ...rest }: Rejected, atMs: number): SavedRejection {
  return {
    ...rest,
    atMs,
    topology: topologyId,
    event: stringifyJson(event),
    time: item.time ?? null,
    lateFrom: item.lateFrom ?? null,
    part: item.part ? saveResults([{ data: {}, time: 0n, part: item.part }]) : null,
    trail: saveTrail(item, event),
    ...(item.nth !== undefined && { nth: item.nth }),
  };
}

export function loadRejection(saved: SavedRejection): Rejected {
  const { reason, passed, functionId = saved.function, passedUpstream = [], nextClaim = null, ticket = null } = saved;
  const event = parseJson(saved.event) as Fields | string;
  return {
    function: saved.function,
    functionId,
    topologyId: saved.topology,
    reason,
    event,
    item: {
      time: saved.time ?? undefined,
      lateFrom: saved.lateFrom ?? undefined,
      index: undefined,
      part: saved.part === null ? undefined : loadResults(saved.part)[0]?.part,
      ...loadTrail(saved.trail, event as Fields),
    },
    passed,
    passedUpstream,
    nextClaim,
    ticket,
  };
}

/** Every id that is held for it. */
export function savedClaimsOf({ trail, nextClaim }: SavedRejection): Claim[] {
  return [...(trail?.[1] ?? []), ...(nextClaim ? [nextClaim] : [])];
}

/** Roughly what it takes in the store. */
export function lengthOf({ event, trail }: SavedRejection): number {
  return event.length + (trail?.[0]?.[2]?.length ?? 0);
}
