import type { z } from 'zod';

import { DAY_MS, type Duration, HOUR_MS, MINUTE_MS, durationMs } from '../duration';

import { traitsOf } from './operations';
import type { ValuesDefinition } from './values';

const MAX_STEPS = 3600;
const MAX_FILLED_PERIODS = 10_000;

/** The shortest that each can be, but for changes of the clocks. */
const NAMED_MS: Readonly<Record<string, number>> = {
  minute: MINUTE_MS,
  hour: HOUR_MS,
  day: DAY_MS,
  week: 7 * DAY_MS,
  month: 28 * DAY_MS,
  quarter: 90 * DAY_MS,
  year: 365 * DAY_MS,
};

export const OF_UNEVEN_LENGTH = ['month', 'quarter', 'year'];

/** Of a period or a step. */
export function lengthMsOf(period: string): number {
  return Object.hasOwn(NAMED_MS, period) ? (NAMED_MS[period] as number) : durationMs(period);
}

interface Settings {
  period?: string | undefined;
  every?: string | undefined;
  fill?: { for: Duration } | undefined;
  close: object;
  values: ValuesDefinition;
}

function counted(number: number): string {
  return Math.floor(number).toLocaleString('en-US');
}

/** Checks `every` and `fill`, and the values that need them. */
export function checkSteps({ period, every, fill, close, values }: Settings, context: z.RefinementCtx): void {
  const refuse = (path: string[], message: string): void => context.addIssue({ code: 'custom', path, message });
  const rule = Object.entries(close).find(([, setting]) => setting !== undefined && setting !== false)?.[0];
  for (const [name, setting] of Object.entries({ every, fill })) {
    if (setting !== undefined && period === undefined) {
      return refuse([name], `"${name}" needs a "period"`);
    }
    if (setting !== undefined && rule) {
      return refuse([name], `"${name}" needs periods that nothing else closes, so it cannot go with "close.${rule}"`);
    }
  }
  for (const [name, { op }] of Object.entries(values)) {
    if (!fill && traitsOf(op).needsFill) {
      refuse(
        ['values', name, 'op'],
        `${op} needs "fill" in its aggregate, such as { for: 1h }: the longest that a level holds`
      );
    }
  }
  if (period === undefined) {
    return;
  }
  const stepMs = lengthMsOf(every ?? period);
  const steps = lengthMsOf(period) / stepMs;
  if (every !== undefined && OF_UNEVEN_LENGTH.includes(period)) {
    refuse(['period'], `a ${period} has no fixed length, so it cannot slide: use a duration such as 30d`);
  } else if (steps > MAX_STEPS) {
    refuse(
      ['every'],
      `a period may have at most ${counted(MAX_STEPS)} steps, and ${period} every ${every} has ${counted(steps)}`
    );
  } else if (steps % 1 > 0) {
    refuse(['every'], `the period (${period}) must be a whole multiple of "every" (${every})`);
  }
  const filled = fill ? durationMs(fill.for) / stepMs : 0;
  if (filled > MAX_FILLED_PERIODS) {
    refuse(
      ['fill', 'for'],
      `a silent group may be filled for at most ${counted(MAX_FILLED_PERIODS)} periods, and ${fill?.for} would give ${counted(filled)}`
    );
  }
}
