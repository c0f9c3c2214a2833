import type { AccumulatorTable } from '../../accumulators/table';
import { Problem } from '../../model/api/problem';
import { readingSpanOf } from '../../operators/aggregate/timeline/reach';
import { fieldsOf, merged, withTable } from '../../operators/aggregate/wholes/totals';
import type { Totals } from '../../operators/aggregate/wholes/whole';
import type { Interval } from '../../periods/periods';
import type { Aggregator } from '../../sessions/aggregator';
import type { Session } from '../../sessions/table/session';
import { formatInstant } from '../../time/instant';
import { excerptOfText } from '../../values/excerpt';
import { stringifyJson } from '../../values/json';

import { totalsOf } from './amendment';
import type { Bench } from './bench';
import { type Cell, cellsOf, inSlices, sessionsIn } from './cells';
import type { Comparison } from './comparison';
import { nameOf } from './reach';
import { ALL_TIME } from './span';

/** Whether the cell holds just what a replay has gathered. A value that was added later may be null in it. */
function agrees(aggregator: Aggregator, { group, period, wholes, open }: Cell, replayed: Session | undefined): boolean {
  const standing = wholes.filter(({ count }) => count > 0);
  if ([...standing, ...open].reduce((sum, { count }) => sum + count, 0) !== (replayed?.count ?? 0)) {
    return false;
  }
  if (!replayed) {
    return true;
  }
  if (!aggregator.wholes) {
    const textOf = (buffer: Session): string => stringifyJson(aggregator.eventsOf?.(buffer, 0, buffer.count));
    return textOf(open[0] as Session) === textOf(replayed);
  }
  const { recipes } = aggregator.wholes;
  if (!standing.every(({ recipe }) => recipes.after(recipe).isAlike)) {
    return false;
  }
  const parts = [...standing, ...open.map((session) => totalsOf(aggregator, session))] as [Totals, ...Totals[]];
  const [held, fresh] = [merged(recipes.today, parts), totalsOf(aggregator, replayed)];
  // Only the period's own readings are compared. What it takes over from others is worked out again afterwards.
  const alone = (totals: Totals): Totals => {
    const own = aggregator.wholes?.corrector && readingSpanOf(aggregator.wholes.corrector.reach, period as Interval);
    const followed = (table: AccumulatorTable): Totals['states'] => (own && table.follow(0, null, own), table.save(0));
    return own ? { ...totals, states: withTable(recipes.today, [totals], followed) } : totals;
  };
  const [values, freshValues] = [fieldsOf(group, alone(held)), fieldsOf(group, alone(fresh))];
  return Object.entries(values).every(
    ([name, value]) => value === null || stringifyJson(value) === stringifyJson(freshValues[name])
  );
}

function disagreement(aggregator: Aggregator, { group, period }: Pick<Cell, 'group' | 'period'>): Problem {
  const named = excerptOfText(stringifyJson(aggregator.grouping.groupOf(group)));
  const start = period ? ` from ${formatInstant(period.start)}` : '';
  return new Problem(
    409,
    `The kept events do not give what ${nameOf(aggregator)} holds for ${named}${start}: the aggregate has been edited since, ` +
      'or a session was deleted. Nothing was changed. Recompute that period first.'
  );
}

/** The touched cells: those of some sessions, or all in the windows with these starts. */
type Where = { isEdited: boolean } & ({ places: readonly Session[] } | { starts: ReadonlySet<bigint> });

/** Each with what it is to hold. Throws a Problem if one holds anything else than the kept events give. */
export async function provenCells(
  bench: Bench,
  aggregator: Aggregator,
  comparison: Comparison,
  where: Where
): Promise<Cell[]> {
  const [before, after] = [comparison.before.twinOf(aggregator), comparison.after.twinOf(aggregator)];
  const all = (each: Aggregator): Session[] => [...sessionsIn(each, ALL_TIME)];
  const places = 'places' in where ? where.places : [...all(before), ...all(after)];
  const open =
    'places' in where
      ? places.flatMap(({ key, first, anchor }) => aggregator.table.sessionAt(key, first, anchor) ?? [])
      : all(aggregator).filter((buffer) => where.starts.has(aggregator.boundsOf(buffer).start));
  const cells = (await cellsOf(bench, aggregator, { wholes: [], open, fresh: places })) as Array<
    Cell & { period: Interval }
  >;
  const { wholes } = aggregator;
  const found = wholes && cells.length > 0 ? await bench.load(wholes.files.find(cells)) : [];
  await inSlices(bench, cells.entries(), ([index, cell]) => {
    const { group, period } = cell;
    cell.wholes = wholes?.ofTodaysGrouping(found[index] ?? []) ?? [];
    cell.fresh = after.table.sessionIn(group, period);
    // The events may be missing already, if an operator has deleted just their session.
    const isDone = (): boolean => !where.isEdited && agrees(aggregator, cell, cell.fresh);
    if (!agrees(aggregator, cell, before.table.sessionIn(group, period)) && !isDone()) {
      throw disagreement(aggregator, cell);
    }
  });
  return cells;
}
