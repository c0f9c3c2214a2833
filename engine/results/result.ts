import type { ValuesDefinition } from '../model/definition/values';
import type { TimeSettings } from '../time/time-values';
import type { Stored } from '../values/stored';
import type { Fields } from '../values/value';

import type { RenamedValues } from './renamed-values';

/** A value of an earlier aggregate: its id, and what it means. */
export type Source = readonly [id: string, meaning: string];

export type RecipeStep =
  { map: Record<string, string | null>; missing: readonly string[]; time?: TimeSettings | undefined } | 'lookup';

/** How an aggregate's results are made, so that they can be made again from combined states. */
export interface Recipe {
  groupBy: readonly string[];
  values: ValuesDefinition;
  /** The values' ids by their names, unless the two are the same. */
  ids?: Readonly<Record<string, string>> | undefined;
  /** The ids of the earlier aggregate's values that it reads, by their names, unless the two are the same. */
  inputIds?: Readonly<Record<string, string>> | undefined;
  /** By value, those of earlier aggregates that it rests on. */
  sources?: Readonly<Record<string, readonly Source[]>> | undefined;
  /** The state ids of the aggregates that came before. */
  feeders?: string | undefined;
  /** The stream's and whether it marks ends, or '' on arrival time. Format 1 does not say. */
  timeField?: string | undefined;
  /** Set if its periods slide, by steps this long. They overlap, so they are never added up over time. */
  everyMs?: number | undefined;
  missing: readonly string[];
  /** What its formulas take from the stream's `time`. */
  time?: TimeSettings | undefined;
  /** The maps and lookups that follow the aggregate, in order. */
  steps: readonly RecipeStep[];
  /** The aggregate has no period. Its results bring their states only as far as the topologies, and are never parts of a whole. */
  ofSessions?: true;
  /** Set on reading, if its values have been renamed since. It is never stored. */
  renamed?: RenamedValues | undefined;
}

/** What lets a result be combined with others of its group and period. */
export interface Part {
  /** Equal for all parts of one group. With the result's time, it names the whole. */
  key: string;
  states: Stored;
  recipe: Recipe;
  /** The fields that each of the recipe's lookups set. */
  lookedUp: readonly Fields[];
  /** A query has made it of an open session, whose events have come after those of any result. It is never stored. */
  isOpen?: true;
}

/** What leaves a stream's last function. */
export interface StreamResult {
  data: Fields;
  /** `meta.start`, or the event's own time if the stream has no aggregator; in nanoseconds. */
  time: bigint;
  /** Only results of an aggregate with a period have one. */
  part?: Part | undefined;
}
