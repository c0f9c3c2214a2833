import { joinTime, nanosPastMs } from '../../../batch/times';
import { type Interval, intervalOf } from '../../../periods/periods';
import type { Recipe } from '../../../results/result';
import { loadRecipe } from '../../../results/storage';
import type { Span } from '../../../state/archive';
import type { Dictionary } from '../../../state/dictionary';
import { nanosToMs } from '../../../time/instant';
import type { Stored } from '../../../values/stored';
import { textHash } from '../../../values/text-hash';

/** What some events add up to. */
export interface Totals {
  count: number;
  /** The times of the first and the last. */
  first: bigint;
  last: bigint;
  recipe: Recipe;
  states: Stored;
  /** It has no events, and is a result all the same. Its `first` and `last` are the time of the group's last event. */
  isFilled?: boolean | undefined;
}

/** Whether they make a result. */
export function stands({ count, isFilled = false }: Pick<Totals, 'count' | 'isFilled'>): boolean {
  return count > 0 || isFilled;
}

/** Whose events they are. */
export interface Placed {
  group: string;
  /** Undefined if the aggregate has no period. */
  period: Interval | undefined;
}

/** The last revision of a result, as its aggregate keeps it. Unless it `stands`, it has been withdrawn. */
export interface Whole extends Totals, Placed {
  /** The number of the session that began it. */
  session: number;
  key: string;
  revision: number;
  isPartial: boolean;
  /** It is the one result of its group and period, and not just that of a session. */
  takesLateEvents: boolean;
  /** The entries of its Notes. */
  notes: readonly Stored[];
  /** The times under which it is filed: all that any revision has covered. */
  span: Span;
}

/** Begins each record of an aggregate's archive. */
export const enum Filed {
  whole,
  member,
  absorbed,
  firstRun,
  memberRun,
}

export const enum WholeFlag {
  hasPeriod = 1,
  takesLateEvents = 2,
  partial = 4,
  filled = 8,
}

/** Times count from `startMs`. The span may be left out if it is that of the bounds. */
export type WholeRecord = readonly [
  kind: Filed.whole,
  group: string,
  startMs: number,
  session: number,
  key: string,
  revision: number,
  flags: number,
  recipe: number,
  count: number,
  times: readonly [
    startNanos: number,
    endMs: number,
    endNanos: number,
    firstMs: number,
    firstNanos: number,
    lastMs: number,
    lastNanos: number,
    ...anchor: number[],
  ],
  states: Stored,
  notes: readonly Stored[],
  ...span: number[],
];

function hashOf(kind: number, text: string, number: number): number {
  return Math.imul(textHash(text) ^ (kind << 30), 0x9e3779b1) ^ Math.imul(number % 0x7fffffff, 0x85ebca6b);
}

/** The keys of the archive. */
export const hashBy = {
  period: (group: string, startMs: number): number => hashOf(0, group, startMs),
  group: (group: string): number => hashOf(0, group, -1),
  /** Its whole, or the note that another has absorbed it. */
  session: (id: number): number => hashOf(1, '', id),
  /** Its members, and the sessions that it has absorbed. */
  holder: (id: number): number => hashOf(2, '', id),
  input: (key: string): number => hashOf(3, key, 0),
};

type Timed = Pick<Totals & Placed, 'period' | 'first' | 'last'>;

export function boundsOf({ period, first, last }: Timed): Interval {
  return period ?? { start: first, end: last };
}

export function spanOf({ start, end }: Interval): Span {
  return { fromMs: nanosToMs(start), toMs: nanosToMs(end > start ? end - 1n : end) };
}

/** The times that a whole of these totals is filed under. */
export function spanCovering(totals: Timed): Span {
  return spanOf(totals.period ?? { start: totals.first, end: totals.last + 1n });
}

export function unionOf(spans: Iterable<Span>): Span {
  let [fromMs, toMs] = [Infinity, -Infinity];
  for (const span of spans) {
    [fromMs, toMs] = [Math.min(fromMs, span.fromMs), Math.max(toMs, span.toMs)];
  }
  return { fromMs, toMs };
}

const recipeTexts = new WeakMap<Recipe, string>();

export function textOf(recipe: Recipe): string {
  const text = recipeTexts.get(recipe) ?? JSON.stringify(recipe);
  recipeTexts.set(recipe, text);
  return text;
}

export function saveWhole(whole: Whole, dictionary: Dictionary): WholeRecord {
  const { group, session, key, revision, count, first, last, states, notes, span } = whole;
  const { start, end, anchor } = boundsOf(whole);
  const startMs = nanosToMs(start);
  const split = (time: bigint): [number, number] => [nanosToMs(time) - startMs, nanosPastMs(time)];
  const flags =
    (whole.period ? WholeFlag.hasPeriod : 0) |
    (whole.takesLateEvents ? WholeFlag.takesLateEvents : 0) |
    (whole.isPartial ? WholeFlag.partial : 0) |
    (whole.isFilled ? WholeFlag.filled : 0);
  const recipe = dictionary.numberOf(textOf(whole.recipe));
  const times: WholeRecord[9] = [
    nanosPastMs(start),
    ...split(end),
    ...split(first),
    ...split(last),
    ...(anchor ? [anchor] : []),
  ];
  const { fromMs, toMs } = span;
  return [
    Filed.whole,
    group,
    startMs,
    session,
    key,
    revision,
    flags,
    recipe,
    count,
    times,
    states,
    notes,
    fromMs,
    toMs,
  ];
}

export function loadWhole(record: WholeRecord, dictionary: Dictionary): Whole {
  const [, group, startMs, session, key, revision, flags, recipe, count, times, states, notes, fromMs, toMs] = record;
  const timeAt = (at: number): bigint => joinTime(startMs + (times[at] as number), times[at + 1] as number);
  const period = flags & WholeFlag.hasPeriod ? intervalOf(joinTime(startMs, times[0]), timeAt(1), times[7]) : undefined;
  const [first, last] = [timeAt(3), timeAt(5)];
  return {
    group,
    period,
    count,
    first,
    last,
    recipe: loadRecipe(dictionary.textOf(recipe)),
    states,
    session,
    key,
    revision,
    isFilled: (flags & WholeFlag.filled) !== 0,
    isPartial: (flags & WholeFlag.partial) !== 0,
    takesLateEvents: (flags & WholeFlag.takesLateEvents) !== 0,
    notes,
    span: fromMs === undefined || toMs === undefined ? spanCovering({ period, first, last }) : { fromMs, toMs },
  };
}
