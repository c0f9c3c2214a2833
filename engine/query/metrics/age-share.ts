import type { Aggregator } from '../../sessions/aggregator';
import { healthyAgeMs, isExcused } from '../../sessions/healthy-age';
import type { Pacer } from '../pacer';
import type { Elsewhere } from '../view';

interface Moment {
  nowMs: number;
  pacer: Pacer;
}

/** The age of the oldest session that is not excused, as a share of the healthy age. 0 if there is none. */
export async function oldestAgeShare(
  aggregator: Aggregator,
  { elsewhere, ...moment }: Moment & { elsewhere?: Elsewhere | undefined }
): Promise<number> {
  const { nowMs } = moment;
  const shareOf = (createdAtMs: number | null): number =>
    Math.max(0, nowMs - (createdAtMs ?? nowMs)) / healthyAgeMs(aggregator);
  const share = shareOf((elsewhere?.census(aggregator) ?? aggregator.table.census).oldestMs);
  return share <= 1
    ? share
    : shareOf(await (elsewhere?.oldestUnexcusedMs(aggregator) ?? oldestUnexcusedMs(aggregator, moment)));
}

/** When that session was created. Only the excused ones before it are visited. */
export async function oldestUnexcusedMs(aggregator: Aggregator, { nowMs, pacer }: Moment): Promise<number | null> {
  const healthySinceMs = nowMs - healthyAgeMs(aggregator);
  for (const session of aggregator.journal.between(0, aggregator.table.lastId)) {
    if (session.createdAtMs >= healthySinceMs || !isExcused(aggregator, session, nowMs)) {
      return session.createdAtMs;
    }
    if (pacer.step()) {
      await pacer.pauseIfDue();
    }
  }
  return null;
}
