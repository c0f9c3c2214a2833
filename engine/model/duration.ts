import { z } from 'zod';

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const UNIT_MS = { ms: 1, s: SECOND_MS, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS } as const;
const PART = /(\d{1,13})\s*(ms|s|m|h|d|w)\s*/g;
const LONGEST_MS = 100 * 366 * DAY_MS;

export type Duration = string | 0;

/** The length of `90s`, `1h30m` or `0`; NaN for anything else. */
export function durationMs(duration: Duration): number {
  if (duration === 0 || duration === '0') {
    return 0;
  }
  let totalMs = 0;
  const rest = duration.replace(PART, (_, amount: string, unit: keyof typeof UNIT_MS) => {
    totalMs += Number(amount) * UNIT_MS[unit];
    return '';
  });
  return duration !== '' && rest === '' && totalMs <= LONGEST_MS ? totalMs : NaN;
}

const EXPECTED = 'expected a duration such as 500ms, 30s, 15m, 1h30m, 7d or 2w, of at most 100 years';

export const durationSchema = z
  .union([z.string(), z.literal(0)], { error: EXPECTED })
  .refine((duration) => !Number.isNaN(durationMs(duration)), { error: EXPECTED, abort: true });

export const positiveDurationSchema = durationSchema.refine(
  (duration) => durationMs(duration) > 0,
  'expected a duration above zero'
);

/** As `durationMs`, and below zero after a minus sign. */
export function signedDurationMs(duration: Duration): number {
  return duration !== 0 && duration.startsWith('-') ? 0 - durationMs(duration.slice(1)) : durationMs(duration);
}

const EXPECTED_SIGNED = 'expected a duration such as 6h, 5h30m or -2h';

export const signedDurationSchema = z
  .union([z.string(), z.literal(0)], { error: EXPECTED_SIGNED })
  .refine((duration) => !Number.isNaN(signedDurationMs(duration)), { error: EXPECTED_SIGNED, abort: true });
