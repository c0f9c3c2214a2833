import type { StatefulFunction } from '../functions/function';
import type { Part, StreamResult } from '../results/result';
import type { Fields } from '../values/value';

import type { Stream } from './stream';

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
}

export interface TimedItem extends Item {
  time: bigint;
}

export function timedItem(data: Fields, time: bigint, lateFrom?: bigint, part?: Part): TimedItem {
  return { data, time, lateFrom, index: undefined, part };
}

export interface Rejected {
  /** Null if the stream itself, or a topology that reads it, rejected the item. */
  function: string | null;
  topology?: string;
  reason: string;
  /** As it reached that function; its text if it could not be read. */
  event: Fields | string;
  item: Omit<Item, 'data'>;
  /** The functions that it had passed, which it does not pass again. */
  passed: readonly string[];
}

/** Takes the items that are handled somewhere else. Stages begin at each stateful function, and at the results. */
export interface Detour {
  /** Returns whether it took the item. It may throw a Rejection on behalf of the function. */
  takesItem(next: StatefulFunction, item: TimedItem, turn: Turn): boolean;
  takesResult(stream: Stream, result: TimedItem): boolean;
  endBatch(): void;
}

/** Takes what leaves the streams. */
export interface Outlet {
  result(stream: string, result: StreamResult): void;
  rejected(stream: string, rejected: Rejected): void;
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
