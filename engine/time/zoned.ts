import { MINUTE_MS } from '../model/duration';
import { RequestFault } from '../values/errors';
import { quote } from '../values/expect';

import { isoParser } from './iso';
import { SplitTime, parseText } from './split-time';
import { localOffsets } from './zone';
import { ZoneClock } from './zone-clock';

/** Reads a date or time of ISO 8601, in the zone if it has no offset. Throws a RequestFault for anything else. */
export function parseInstantIn(zone: string, text: string): bigint {
  const time = new SplitTime();
  if (!parseText(isoParser(localOffsets(zone)), text, time)) {
    throw new RequestFault(
      'invalid',
      `${quote(text)} is not a time such as 2024-03-31, 2024-03-31T12:00 or 2024-03-31T12:00:00Z`
    );
  }
  return time.get();
}

const UTC_TIME = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(\.\d+)?Z$/;

/** Rewrites a time in UTC as the zone's clocks show it, with their offset. Any other text gives ''. */
export function localTimeWriter(zone: string): (utc: string) => string {
  const zoneClock = ZoneClock.of(zone);
  return (utc) => {
    const [, seconds, fraction = ''] = UTC_TIME.exec(utc) ?? [];
    const ms = Date.parse(`${seconds}Z`);
    if (seconds === undefined || Number.isNaN(ms)) {
      return '';
    }
    const minutes = Math.round(zoneClock.offsetAt(ms) / MINUTE_MS);
    const clock = new Date(ms + minutes * MINUTE_MS).toISOString().slice(0, -'.000Z'.length);
    const offset = new Date(Math.abs(minutes) * MINUTE_MS).toISOString().slice(11, 16);
    return `${clock}${Number(fraction) > 0 ? fraction : ''}${minutes < 0 ? '-' : '+'}${offset}`;
  };
}
