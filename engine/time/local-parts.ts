import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../model/duration';

import { remembered } from './remembered';

const dates = remembered((days) => {
  const date = new Date(days * DAY_MS);
  return { year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() };
});

export function modulo(value: number, length: number): number {
  return value - Math.floor(value / length) * length;
}

/** Each takes the time that a zone's clocks show, counted as if it were UTC. */
export const LOCAL_PARTS = {
  year: (localMs) => dates(Math.floor(localMs / DAY_MS)).year,
  month: (localMs) => dates(Math.floor(localMs / DAY_MS)).month,
  day: (localMs) => dates(Math.floor(localMs / DAY_MS)).day,
  /** Monday is 1, and Sunday 7. */
  weekday: (localMs) => modulo(Math.floor(localMs / DAY_MS) + 3, 7) + 1,
  hour: (localMs) => modulo(Math.floor(localMs / HOUR_MS), 24),
  minute: (localMs) => modulo(Math.floor(localMs / MINUTE_MS), 60),
  second: (localMs) => modulo(Math.floor(localMs / SECOND_MS), 60),
  millisecond: (localMs) => modulo(localMs, SECOND_MS),
} satisfies Record<string, (localMs: number) => number>;
