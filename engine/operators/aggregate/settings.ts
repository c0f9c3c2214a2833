import { type AggregateDefinition, isCalendarPeriod } from '../../model/definition/aggregate';
import { durationMs } from '../../model/duration';
import { periodsOf } from '../../periods/periods';
import { scheduleOf } from '../../periods/schedule';
import { SpanRules } from '../../periods/span-rules';
import { Waiting } from '../../periods/waiting';
import type { AggregatorSettings } from '../../sessions/aggregator';
import { nanosToMs } from '../../time/instant';
import { within } from '../../values/errors';
import type { Setup } from '../operator';

export function settingsOf(
  definition: AggregateDefinition,
  { stream, upstream, identityOf }: Setup
): Omit<AggregatorSettings, 'createStates'> {
  const { period, close } = definition;
  const groupBy = identityOf().keyOrder ?? definition.groupBy;
  const { at, idle } = close;
  const { zone } = stream.time;
  const isCalendar = period !== undefined && isCalendarPeriod(period);
  const lengthsMs = [idle, isCalendar ? undefined : period].map((length) => (length ? durationMs(length) : Infinity));
  const windows = close.batchEnd ? upstream.windows : undefined;
  return {
    kind: 'aggregate',
    groupBy,
    period: period ?? null,
    rules: new SpanRules({
      periods: period === undefined ? windows : periodsOf(period, zone),
      idleMs: idle === undefined ? undefined : durationMs(idle),
      maxAgeMs: close.maxAge === undefined ? undefined : durationMs(close.maxAge),
      schedule: at === undefined ? undefined : within(['close', 'at'], () => scheduleOf(at, zone)),
    }),
    waiting: new Waiting(upstream.onEventTime, definition, stream.time, Math.min(...lengthsMs)),
    shape: {
      groupBy,
      period: isCalendar ? period : lengthsMs[1],
      'time.zone': isCalendar && zone,
      'time.field': stream.time.field,
      'close.batchEnd': period === undefined && windows !== undefined,
    },
  };
}

/** Whether it gives one result for each group and period: nothing else ends its sessions, unless a time window's buffers do. */
export function closesByPeriod({ period, close }: AggregateDefinition, { upstream }: Setup): boolean {
  const { batchEnd, ...others } = close;
  const isBounded = batchEnd ? upstream.windows !== undefined : period !== undefined;
  return isBounded && Object.values(others).every((rule) => rule === undefined);
}

/** Three of the longest periods, which a calendar makes a little longer than the first. */
export function leastLifeMsOf({ periods }: SpanRules): number {
  const { start = 0n, end = 0n } = periods?.(0n) ?? {};
  return Math.ceil(3.15 * nanosToMs(end - start));
}
