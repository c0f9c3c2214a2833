import { joinTime } from '../../batch/times';
import type { PeriodTotals } from '../../operators/aggregate/wholes/corrector';
import { stands } from '../../operators/aggregate/wholes/whole';
import type { Aggregator } from '../../sessions/aggregator';
import type { Loading } from '../../state/loading';
import { nanosToMs } from '../../time/instant';

import type { Claim } from './claims';

/** Where the readings lie that these results or sessions go on from: the group and period of each, and its millisecond. */
export function* carriedInto({ wholes, settings }: Aggregator, claims: readonly Claim[]): Loading<Claim[]> {
  const corrector = wholes?.corrector;
  if (!wholes || !corrector?.reach.takesReadings) {
    return [];
  }
  const placed = claims.flatMap((claim) => (claim.period ? { ...claim, period: claim.period } : []));
  const found = yield* wholes.files.find(placed);
  const readings = placed.flatMap((claim, at) => {
    const { holder, group, period, count } = claim;
    const open = typeof holder === 'number' ? wholes.host.openSession(holder) : undefined;
    const totals =
      open ?? wholes.wholeAmong((found[at] ?? []).filter((whole) => stands(whole) && whole.count === count));
    return (totals ? corrector.carriedInto(totals as PeriodTotals, open !== undefined) : []).map((ms) => {
      const time = joinTime(ms, 0);
      const own = settings.rules.periodAt(time, period.anchor);
      return { holder, groupBy: claim.groupBy, group, period: own, count: 1, first: time, last: time };
    });
  });
  // Most lie in a period whose events are listed anyway.
  const nameOf = ({ group, period }: Claim): string => `${period && nanosToMs(period.start)} ${group}`;
  const listed = new Set(placed.map(nameOf));
  return readings.filter((reading) => !listed.has(nameOf(reading)));
}
