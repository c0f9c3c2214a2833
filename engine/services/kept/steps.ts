import { type Whole, spanOf, stands } from '../../operators/aggregate/wholes/whole';
import type { Wholes } from '../../operators/aggregate/wholes/wholes';
import type { Interval } from '../../periods/periods';
import type { Aggregator } from '../../sessions/aggregator';
import type { Loading } from '../../state/loading';

import { type Claim, inexact } from './claims';

/** The steps that an aggregate has filed within a sliding period, which may have had other steps than today's. */
function* stepsIn({ wholes, recipe, settings: { rules } }: Aggregator, claim: Claim): Loading<Whole[]> {
  const { files } = wholes as Wholes;
  const { group, groupBy, everyMs } = claim;
  const period = claim.period as Interval;
  const places: Array<{ group: string; period: Interval }> = [];
  let step = everyMs === recipe?.everyMs ? rules.periodAt(period.start, undefined) : undefined;
  const isOfToday = step?.start === period.start;
  for (; step && step.start < period.end; step = rules.after(step)) {
    places.push({ group, period: step });
  }
  const found = isOfToday
    ? (yield* files.find(places)).flat()
    : yield* files.within(spanOf(period), (each) => each === group);
  return found.filter(
    (whole) => stands(whole) && whole.recipe.everyMs === everyMs && String(whole.recipe.groupBy) === String(groupBy)
  );
}

/** Puts the steps of sliding results in their place, each once, since only those take events. Throws a Problem. */
export function* withStepsOf(aggregator: Aggregator, claims: readonly Claim[]): Loading<Claim[]> {
  const steps = new Map<number, Claim>();
  for (const claim of claims.filter(({ everyMs }) => everyMs !== undefined)) {
    const own = aggregator.results === aggregator.wholes ? [] : yield* stepsIn(aggregator, claim);
    if (own.reduce((sum, { count }) => sum + count, 0) !== claim.count) {
      throw inexact('The steps of its sliding period have expired, or have changed since it was made.');
    }
    for (const { session, group, period, count, first, last } of own) {
      steps.set(session, { holder: claim.holder, session, groupBy: claim.groupBy, group, period, count, first, last });
    }
  }
  return [...claims.filter(({ everyMs }) => everyMs === undefined), ...steps.values()];
}
