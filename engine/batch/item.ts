import type { Part } from '../results/result';
import type { Revision } from '../results/revision';
import type { Fields } from '../values/value';

import type { Via } from './via';

import type { Nth } from './nth';

/** Where items begin their way: at the top of a stream, or after the aggregator or `unnest` that makes them. */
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

/** An id by which an item is known to the `deduplicate` whose state has that state id. */
export type Claim = readonly [stateId: string, key: string];

/** Places where an item counts. Each is a `streamSite`, for that stream and all that reads it, or a `readerSite`. */
export type Sites = readonly string[];

/** The revision that a result takes the place of, where it is going. */
export interface Replaced {
  /** Their `meta.key`. */
  readonly key: string;
  /** The earlier one's, which seldom differs. */
  readonly time: bigint;
  /** Nothing takes its place. */
  readonly isWithdrawn: boolean;
  /** The earlier one was itself a withdrawal. Only a correction asks, so it is not stored. */
  readonly isBack?: boolean;
}

/** One row of a batch, made whole so that it can be stored or sent. Its `data` may be shared, so a change replaces it. */
export interface Item {
  data: Fields;
  /** In nanoseconds. Undefined until the stream has read it. */
  time: bigint | undefined;
  /** What its lateness counts from, if not from its time. */
  lateFrom: bigint | undefined;
  /** Its place in the request that brought it. */
  index: number | undefined;
  /** Set if it is only an item of the event with that index. */
  nth?: Nth | undefined;
  part: Part | undefined;
  replaces?: Replaced | undefined;
  revision?: Revision | undefined;
  origin?: Origin | undefined;
  via?: Via | undefined;
  /** The ids with which it has passed a `deduplicate`, in order. */
  claims?: readonly Claim[] | undefined;
  /** Set if the stream that it is in has counted it before: it is only passing through, to these. */
  scope?: Sites | undefined;
}

export interface TimedItem extends Item {
  time: bigint;
}

export function timedItem(data: Fields, time: bigint, lateFrom?: bigint, part?: Part): TimedItem {
  return { data, time, lateFrom, index: undefined, part };
}
