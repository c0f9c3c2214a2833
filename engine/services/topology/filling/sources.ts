import { durationMs } from '../../../model/duration';
import type { Solution } from '../../../solution/solution';
import type { Intake } from '../../../topology/reports/intake';

/** Why the stored results of its stream cannot fill a table, if they cannot. */
export function whyNotFromResults(solution: Solution, { rules }: Intake): string | undefined {
  const { stream, finerAggregate, hasFinerGroups } = rules.feed;
  const { retention } = solution.stream(stream).definition;
  if (retention !== undefined && durationMs(retention) === 0) {
    return `the stream "${stream}" keeps no results, since its retention is 0`;
  }
  const aggregator = finerAggregate && solution.aggregator(finerAggregate.stream, finerAggregate.name);
  if (aggregator && hasFinerGroups && rules.checkGroups && !aggregator.settings.rules.periods) {
    return `the aggregate "${finerAggregate.name}" has no period, so its stored results lack what it takes to combine the groups of one ${rules.part}`;
  }
  return undefined;
}
