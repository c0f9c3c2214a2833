import { keyEndOf } from '../../../results/result-key';
import type { Dictionary } from '../../../state/dictionary';
import type { Stored } from '../../../values/stored';

import { Filed, WholeFlag, type WholeRecord } from './whole';

/** What a run has of each result: its session, its count, and its first and last times, counted from the run's start. */
const RUN_FACTS = 6;

/**
 * The first revisions of a few results that share their period, by the column, which is quicker to write than a record
 * for each. A result's notes are null if they are those of the one before.
 */
export type FirstRun = readonly [
  kind: Filed.firstRun,
  flags: number,
  recipe: number,
  idStart: number,
  startMs: number,
  period: readonly [startNanos: number, endMs: number, endNanos: number, anchor: number] | null,
  groups: readonly string[],
  facts: readonly number[],
  states: readonly Stored[],
  notes: ReadonlyArray<readonly Stored[] | null>,
];

/** The records of those results that `isWanted` accepts, by their group, start and session. */
export function recordsIn(
  [, flags, recipe, idStart, runStartMs, period, groups, facts, states, allNotes]: FirstRun,
  dictionary: Dictionary,
  isWanted: (group: string, startMs: number, session: number) => boolean
): WholeRecord[] {
  const records: WholeRecord[] = [];
  let notes: readonly Stored[] = [];
  groups.forEach((group, row) => {
    const fact = (at: number): number => facts[row * RUN_FACTS + at] as number;
    const shiftMs = period ? 0 : fact(2);
    const [session, startMs] = [fact(0), runStartMs + shiftMs];
    notes = allNotes[row] ?? notes;
    if (isWanted(group, startMs, session)) {
      const own = [fact(2) - shiftMs, fact(3), fact(4) - shiftMs, fact(5)] as const;
      const [startNanos, endMs, endNanos, anchor] = period ?? [own[1], own[2], own[3], 0];
      const times = [startNanos, endMs, endNanos, ...own, anchor] as const;
      const key = dictionary.textOf(idStart) + session + keyEndOf(startMs);
      const saved = states[row] ?? null;
      const all = flags | (fact(1) === 0 ? WholeFlag.filled : 0);
      records.push([Filed.whole, group, startMs, session, key, 1, all, recipe, fact(1), times, saved, notes]);
    }
  });
  return records;
}
