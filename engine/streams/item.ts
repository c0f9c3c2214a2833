import type { TimedBatch } from '../batch/batch';
import type { Claim, Item } from '../batch/item';
import type { Deduplicate } from '../operators/deduplicate/deduplicate';
import type { Output } from '../operators/operator';
import type { HoldChange } from '../operators/deduplicate/id-holds';
import type { Fields } from '../values/value';

import type { Resending } from './rejected/resend';
import type { Step, Stream } from './stream';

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
  /** Names it to each `deduplicate` that holds its id. Null if none does. */
  ticket: string | null;
}

/** Takes the work that is done somewhere else. Stages begin at each stateful function, and at the results. */
export interface Detour {
  /** Each returns whether it took the work. */
  takesBatch(step: Step, batch: TimedBatch, out: Output, turn: Turn): boolean;
  takesResults(stream: Stream, results: TimedBatch): boolean;
  takesHoldChange(holder: Deduplicate, change: HoldChange): boolean;
  takesResending(holder: Deduplicate, stream: Stream, resending: Resending): boolean;
  takesSettlement(stream: Stream, ticket: string): boolean;
  endBatch(): void;
}

/** Takes what leaves the streams. */
export interface Outlet {
  results(stream: string, results: TimedBatch): void;
  rejected(stream: string, rejected: Rejected): void;
  /** Hears of each event of a request that is dropped as a copy. */
  duplicate?: ((index: number) => void) | undefined;
  /** Never gives the same twice. An outlet that keeps no rejected events has none. */
  newTicket?(): string;
  /** Sees the output of every function, for trying a draft. */
  output?: ((stream: string, functionName: string, data: Fields) => void) | undefined;
  readonly detour?: Detour | undefined;
}

/** The circumstances of one command. */
export interface Turn {
  readonly nowMs: number;
  /** The time by which things are stamped for expiry, and expire. A wall clock that is wrong for a moment does not move it. */
  readonly steadyMs: number;
  readonly backfill: string | null;
  readonly outlet: Outlet;
  /** Called between the events of a batch. It throws to give the batch up. */
  readonly betweenEvents?: (() => void) | undefined;
  /** Ends a slice of timeouts, or of a job, before its budget is spent. */
  readonly isOverdue?: (() => boolean) | undefined;
  /** The most JSON that a buffer may hold if it leaves as one result, which is parsed whole. */
  readonly maxResultLength?: number | undefined;
}
