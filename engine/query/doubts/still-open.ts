import { lengthMsOf } from '../../model/definition/step-checks';
import type { Notice } from '../../model/query/frames';
import type { Filter } from '../../model/query/parts';
import { extentAround, periodsOf } from '../../periods/periods';
import { msToNanos, nanosToMs } from '../../time/instant';
import { isExact } from '../matching';
import { counted } from '../refusals';
import type { Shape } from '../shape';
import { resultRangeOf } from '../steps';
import type { QueryContext } from '../view';

interface OfResults {
  solution: string;
  stream: string;
  filters: readonly Filter[];
}

/**
 * Says so if sessions are open for periods of the range that look final: those that have ended, and those that begin
 * before `shownToMs`, where the last period with a result ends.
 */
export async function stillOpenNotices(
  { solution, stream, filters }: OfResults,
  { period, every, bounds, zone, groupBy }: Shape,
  shownToMs: number,
  { engine, from, to, nowMs }: QueryContext
): Promise<Notice[]> {
  const endedMs =
    period === undefined
      ? -Infinity
      : nanosToMs(extentAround(periodsOf(every ?? period, zone, bounds), msToNanos(nowMs)).start);
  // Sliding periods are in the range by their ends.
  const shiftMs = every === undefined ? 0 : lengthMsOf(period as string);
  const fromMs = from - shiftMs;
  const toMs = Math.min(to, Math.max(endedMs, shownToMs) + Math.sign(shiftMs)) - shiftMs;
  if (toMs <= fromMs) {
    return [];
  }
  const exact = filters.filter(
    (filter) => groupBy.includes(filter.field) && isExact(filter) && filter.values.length === 1
  );
  const group = Object.fromEntries(exact.map(({ field, values: [value = null] }) => [field, value]));
  const count = await engine
    .solution(solution)
    .openSessions(stream, { ...resultRangeOf({ from: fromMs, to: toMs }), group });
  const open = count === 1 ? '1 session of these periods is' : `${counted(count ?? 0)} sessions of these periods are`;
  const text =
    count === null
      ? 'A part of the cluster did not say whether sessions of these periods are still open.'
      : `${open} still open, so these numbers may yet change.`;
  return count === 0 ? [] : [{ severity: 'info', text }];
}
