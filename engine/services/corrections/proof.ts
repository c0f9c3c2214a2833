import { Problem } from '../../model/api/problem';
import { fieldsOf, merged } from '../../operators/aggregate/wholes/totals';
import type { Totals } from '../../operators/aggregate/wholes/whole';
import type { Aggregator } from '../../sessions/aggregator';
import type { Session } from '../../sessions/table/session';
import { formatInstant } from '../../time/instant';
import { excerptOfText } from '../../values/excerpt';
import { stringifyJson } from '../../values/json';

import { totalsOf } from './amendment';
import type { Cell } from './cells';
import { nameOf } from './reach';

/** Whether the cell holds just what a replay has gathered. A value that was added later may be null in it. */
export function agrees(aggregator: Aggregator, { group, wholes, open }: Cell, replayed: Session | undefined): boolean {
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
  const parts = [...standing, ...open.map((session) => totalsOf(aggregator, session))] as [Totals, ...Totals[]];
  const [held, fresh] = [merged(recipes.today, parts), totalsOf(aggregator, replayed)];
  const [values, freshValues] = [fieldsOf(group, held), fieldsOf(group, fresh)];
  return (
    standing.every(({ recipe }) => recipes.after(recipe).isAlike) &&
    Object.entries(values).every(
      ([name, value]) => value === null || stringifyJson(value) === stringifyJson(freshValues[name])
    )
  );
}

export function disagreement(aggregator: Aggregator, { group, period }: Pick<Cell, 'group' | 'period'>): Problem {
  const named = excerptOfText(stringifyJson(aggregator.grouping.groupOf(group)));
  const start = period ? ` from ${formatInstant(period.start)}` : '';
  return new Problem(
    409,
    `The kept events do not give what ${nameOf(aggregator)} holds for ${named}${start}: the aggregate has been edited since, ` +
      'or a session was deleted. Nothing was changed. Recompute that period first.'
  );
}
