import { isCalendarPeriod } from '../model/definition/aggregate';
import { OF_UNEVEN_LENGTH, lengthMsOf } from '../model/definition/step-checks';
import type { TimeDefinition } from '../model/definition/stream';
import { signedDurationMs } from '../model/duration';
import type { Bounds } from '../model/functions/kind';

import { dependsOnAlign, followsZone } from './periods';

/** The same for all spellings of one length, such as `day`, `1d` and `24h`. */
export function lengthShapeOf(period: string | undefined): string | undefined {
  return period === undefined || OF_UNEVEN_LENGTH.includes(period) ? period : `${lengthMsOf(period)}ms`;
}

/** The settings, besides its length, that decide which period an event is in. One that makes no difference is false. */
export function periodShapeOf(
  length: string | undefined,
  bounds: Bounds,
  { field, zone, marks, writtenIn = zone }: TimeDefinition
): Record<string, unknown> {
  const period = lengthShapeOf(length);
  const hasPeriod = period !== undefined;
  return {
    offset: signedDurationMs(bounds.offset ?? 0),
    anchor: bounds.anchor,
    align: hasPeriod && bounds.align !== 'utc' && dependsOnAlign(period, zone),
    'time.zone': hasPeriod && (isCalendarPeriod(period) || followsZone(period, zone, bounds)) && zone,
    'time.field': field,
    'time.marks': field !== undefined && marks === 'end',
    'time.writtenIn': field !== undefined && writtenIn !== zone && writtenIn,
  };
}

/** The settings of that shape which another can switch on or off, as they are written. */
export function writtenShapeOf({ align = 'zone' }: Bounds, time: TimeDefinition): Record<string, unknown> {
  return { align, 'time.zone': time.zone, 'time.marks': time.marks === 'end', 'time.writtenIn': time.writtenIn };
}
