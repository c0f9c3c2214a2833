import type { Deduplicate } from '../operators/deduplicate/deduplicate';
import type { StatefulFunction } from '../operators/operator';
import type { HoldChange } from '../operators/deduplicate/id-holds';
import type { Part, StreamResult } from '../results/result';
import type { Fields } from '../values/value';

import type { Resending } from './rejected/resend';
import type { Scope } from './scope';
import type { Stream } from './stream';

/** Where items begin their way: at the top of a stream, or after the aggregator that releases them. */
export interface Start {
  /** Its id. */
  readonly stream: string;
  /** The ids of the functions of that stream that lie behind them. */
  readonly after: readonly string[];
}

/** An item as it was at its start, before any function changed it. */
export interface Origin {
  readonly start: Start;
  readonly data: Fields;
  readonly time: bigint | undefined;
  readonly lateFrom: bigint | undefined;
}

/** An id by which an item is known to the `deduplicate` whose state has that owner. */
export type Claim = readonly [owner: string, key: string];

/** An event or a result on its way through a stream. Its `data` may be shared, so a change replaces it. */
export interface Item {
  data: Fields;
  /** In nanoseconds. Undefined until the stream has read it. */
  time: bigint | undefined;
  /** What its lateness counts from, if not from its time. */
  lateFrom: bigint | undefined;
  /** Its place in the request that brought it. */
  index: number | undefined;
  part: Part | undefined;
  origin?: Origin | undefined;
  /** The ids with which it has passed a `deduplicate`, in order. */
  claims?: readonly Claim[] | undefined;
  /** Set if the stream that it is in has counted it before: it is only passing through, to these. */
  scope?: Scope | undefined;
}

export interface TimedItem extends Item {
  time: bigint;
}

export function timedItem(data: Fields, time: bigint, lateFrom?: bigint, part?: Part): TimedItem {
  return { data, time, lateFrom, index: undefined, part, origin: undefined, claims: undefined, scope: undefined };
}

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
  /** Each returns whether it took the work. This one may throw a Rejection on behalf of the function. */
  takesItem(next: StatefulFunction, item: TimedItem, turn: Turn): boolean;
  takesResult(stream: Stream, result: TimedItem): boolean;
  takesHoldChange(holder: Deduplicate, change: HoldChange): boolean;
  takesResending(holder: Deduplicate, stream: Stream, resending: Resending): boolean;
  takesSettlement(stream: Stream, ticket: string): boolean;
  endBatch(): void;
}

/** Takes what leaves the streams. */
export interface Outlet {
  result(stream: string, result: StreamResult): void;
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
