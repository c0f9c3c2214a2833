import type { Claim, Item, Sites } from '../batch/item';
import type { Fields } from '../values/value';

export interface Rejected {
  /** The name that the function had then. Null if the stream itself, or a topology that reads it, rejected the item. */
  function: string | null;
  functionId: string | null;
  topologyId: string | null;
  reason: string;
  /** As it reached that function; its text if it could not be read. */
  event: Fields | string;
  item: Omit<Item, 'data'>;
  /** The ids of the functions of this stream that it had passed. */
  passed: readonly string[];
  /** Those that it had passed in other streams since its start, by the keys of `stepsUpstream`. */
  passedUpstream: readonly string[];
  /** Its id at a `deduplicate` that it had yet to pass. */
  nextClaim: Claim | null;
  /** Names it to each `deduplicate` that holds its id, or to the aggregate that may revise it. Null if there is none. */
  ticket: string | null;
}

/** Says that an event with some id was rejected, and so has not counted. */
export interface IdHold {
  /** The id of the stream whose list has the event. */
  stream: string;
  /** Null once the event has left the list uncounted. The hold is then a gap, which any copy may fill. */
  ticket: string | null;
  /** Where it has not counted. */
  scope: Sites;
  /**
   * `passed`: it was rejected after the `deduplicate`; `early`: before it. `replaced`: a later copy has taken its
   * place, and its list has yet to confirm that. In a cluster, it may be re-sent in between.
   */
  state: 'passed' | 'early' | 'replaced';
  /** Equal for events that were rejected early and can stand for each other. In the gap of a retracted event, that of the copies which may not fill it. */
  likeness?: string | undefined;
}

export type HoldChange = { key: string; hold: IdHold } | { key: string; released: string };

/** A rejected event on its way back. It first calls at each `deduplicate` behind it, which holds its id. */
export interface Resending {
  rejected: Rejected;
  /** What was typed in place of the event as it was sent. */
  mended: Fields | undefined;
  /** It passes all functions again, even if it could resume. */
  fromStart: boolean;
  /** How many of its claims it has called for. */
  called: number;
}
