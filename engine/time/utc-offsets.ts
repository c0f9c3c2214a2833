import { Temporal } from 'temporal-polyfill';

import { DAY_MS } from '../model/duration';

import { remembered } from './remembered';

/** How far a zone's clocks are ahead of UTC at an instant. */
export type UtcOffsets = (ms: number) => number;

/** No zone changes its clocks twice in a day, so each day is asked about once. */
export function utcOffsets(zone: string): UtcOffsets {
  if (zone === 'UTC') {
    return () => 0;
  }
  const exactOffset: UtcOffsets = (ms) =>
    Temporal.Instant.fromEpochMilliseconds(ms).toZonedDateTimeISO(zone).offsetNanoseconds / 1e6;
  const offsetsOn = remembered((day) => {
    let [from, changeMs] = [day * DAY_MS, (day + 1) * DAY_MS];
    const [before, after] = [exactOffset(from), exactOffset(changeMs)];
    while (before !== after && changeMs - from > 1) {
      const middle = Math.floor((from + changeMs) / 2);
      [from, changeMs] = exactOffset(middle) === before ? [middle, changeMs] : [from, middle];
    }
    return { before, changeMs, after };
  });
  return (ms) => {
    const { before, changeMs, after } = offsetsOn(Math.floor(ms / DAY_MS));
    return ms < changeMs ? before : after;
  };
}
