import { type AggregateDefinition, isCalendarPeriod } from '../../model/definition/aggregate';
import { traitsOf } from '../../model/definition/operations';
import { durationMs } from '../../model/duration';
import { AnchorReader } from '../../periods/anchors';
import { periodsOf } from '../../periods/periods';
import { scheduleOf } from '../../periods/schedule';
import { lengthShapeOf, periodShapeOf, writtenShapeOf } from '../../periods/shape';
import { SpanRules } from '../../periods/span-rules';
import { Waiting } from '../../periods/waiting';
import type { AggregatorSettings } from '../../sessions/aggregator';
import { nanosToMs } from '../../time/instant';
import { DefinitionFault, within } from '../../values/errors';
import type { Setup } from '../operator';

import type { Reach } from './timeline/reach';

export function settingsOf(
  definition: AggregateDefinition,
  { stream, upstream, identityOf, isMissing }: Setup
): Omit<AggregatorSettings, 'createStates'> {
  const { period, every, anchor, close } = definition;
  const groupBy = identityOf().keyOrder ?? definition.groupBy;
  const { at, idle } = close;
  const { zone } = stream.time;
  // Where periods slide, a session is one of their steps.
  const step = every ?? period;
  const lengthsMs = [idle, step].map((length) => (length && !isCalendarPeriod(length) ? durationMs(length) : Infinity));
  const windows = close.batchEnd ? upstream.windows : undefined;
  const periods = step === undefined ? windows : periodsOf(step, zone, definition);
  const onlyOperatorsClose = period === undefined && !Object.values(close).some(Boolean);
  return {
    kind: 'aggregate',
    groupBy,
    period: period ?? null,
    every,
    rules: new SpanRules({
      periods,
      anchors: periods?.anchoring && new AnchorReader(anchor as string, periods.anchoring, stream.time, isMissing),
      idleMs: idle === undefined ? undefined : durationMs(idle),
      maxAgeMs: close.maxAge === undefined ? undefined : durationMs(close.maxAge),
      schedule: at === undefined ? undefined : within(['close', 'at'], () => scheduleOf(at, zone)),
    }),
    waiting: new Waiting(upstream.onEventTime, definition, stream.time, Math.min(...lengthsMs)),
    alertAfter: definition.alertAfter ?? (onlyOperatorsClose ? 'never' : undefined),
    shape: {
      groupBy,
      period: lengthShapeOf(period),
      every: lengthShapeOf(every),
      ...periodShapeOf(step, definition, stream.time),
      'close.batchEnd': period === undefined && windows !== undefined,
    },
    written: writtenShapeOf(definition, stream.time),
  };
}

/** Whether it gives one result for each group and period: nothing else ends its sessions, unless a time window's buffers do. */
export function closesByPeriod({ period, close }: AggregateDefinition, { upstream }: Setup): boolean {
  const { batchEnd, ...others } = close;
  const isBounded = batchEnd ? upstream.windows !== undefined : period !== undefined;
  return isBounded && Object.values(others).every((rule) => rule === undefined);
}

/** A revision of one reading would change the next session's result too, and only periods have a next one. */
export function refuseUnrevisedReadings(definition: AggregateDefinition, setup: Setup): void {
  const [name, value] = Object.entries(definition.values).find(([, { op }]) => traitsOf(op).takesReadings) ?? [];
  if (name !== undefined && setup.upstream.revisable && !closesByPeriod(definition, setup)) {
    within(['values', name], () => {
      throw new DefinitionFault(
        `${value?.op} over results that may be revised needs a "period", and no other close rule`
      );
    });
  }
}

/** A level holds from the time that was written, which cannot be told for sure of each reading. */
export function refuseMixedLevels({ values }: AggregateDefinition, { upstream }: Setup): void {
  const [name, value] = Object.entries(values).find(([, { op }]) => traitsOf(op).needsFill) ?? [];
  if (name !== undefined && upstream.marksEnd === 'some') {
    within(['values', name], () => {
      throw new DefinitionFault(
        `${value?.op} needs times of one kind, but only some of the joined streams have "time.marks: end". Work it out before the join`
      );
    });
  }
}

/** Three of the longest periods, which a calendar makes a little longer than the first, and as long as a level holds. */
export function leastLifeMsOf({ periods }: SpanRules, { steps = 1, fillNs = 0n }: Partial<Reach> = {}): number {
  const { start = 0n, end = 0n } = periods?.(0n) ?? {};
  return Math.ceil(3.15 * steps * nanosToMs(end - start)) + nanosToMs(fillNs);
}
