import type { Interval } from '../periods/periods';
import type { Loading } from '../state/loading';
import type { Stored } from '../values/stored';
import type { Fields } from '../values/value';

/** What a result would be now: with the readings and steps that come before it, and with levels up to now. */
export interface Prospect {
  readonly key: string;
  readonly period: Interval;
  readonly count: number;
  readonly values: Fields;
  /** By today's recipe, with no raw readings. */
  readonly states: readonly Stored[];
}

/**
 * Runs work for a read. It must begin that at a moment when all state is durable, since the work takes what it needs of
 * memory in its first step.
 */
export type Load = <Result>(work: Loading<Result>) => Promise<Result>;

/** Tells what an aggregator's results would be, where a session alone does not say. Each slice is run before the next is asked for. */
export interface Outlook {
  /** If not, a session's own values need nothing else. */
  readonly changesValues: boolean;
  /** By the ids of those that are still open. */
  ofSessions(ids: Iterable<number>, nowMs: number): Iterable<Loading<Map<number, Prospect>>>;
  /** The current period of each group that it still follows. Each takes the place of that period's released result. */
  ofGroups?(isWanted: (key: string) => boolean, nowMs: number): Iterable<Loading<Prospect[]>>;
}
