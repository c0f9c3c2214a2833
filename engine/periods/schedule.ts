import { Cron } from 'croner';

import { MINUTE_MS, SECOND_MS } from '../model/duration';
import { msToNanos, nanosToMs } from '../time/instant';
import { remembered } from '../time/remembered';
import { DefinitionFault } from '../values/errors';

/** Gives the first scheduled time strictly after another, if there is one. */
export type Schedule = (after: bigint) => bigint | undefined;

/** Enough for a daily schedule to meet a weekend. */
const SAMPLED_GAPS = 7;

const EXPECTED = 'expected a cron schedule such as "0 6 * * MON-FRI"';

export function scheduleOf(pattern: string, zone: string): Schedule {
  const cron = parseCron(pattern, zone);
  const stepMs = pattern.trim().split(/\s+/).length > 5 ? SECOND_MS : MINUTE_MS;
  const nextAfterStep = remembered((step) => {
    const next = cron.nextRun(new Date(step * stepMs));
    return next && msToNanos(next.getTime());
  });
  return (after) => nextAfterStep(Math.floor(nanosToMs(after) / stepMs)) ?? undefined;
}

/** Among its first few times. Infinity if it has only one. */
export function longestGapMs(schedule: Schedule): number {
  const gapsMs: number[] = [];
  for (let time = schedule(0n); time !== undefined && gapsMs.length < SAMPLED_GAPS;) {
    const next = schedule(time);
    gapsMs.push(next === undefined ? Infinity : nanosToMs(next - time));
    time = next;
  }
  return Math.max(...gapsMs);
}

function parseCron(pattern: string, zone: string): Cron {
  // Croner would take text with a colon for a single date.
  if (pattern.includes(':')) {
    throw new DefinitionFault(EXPECTED);
  }
  let cron: Cron;
  try {
    cron = new Cron(pattern, { timezone: zone });
  } catch (error) {
    throw new DefinitionFault(`${EXPECTED}: ${(error as Error).message.replace(/^CronPattern: /, '')}`);
  }
  if (cron.nextRun(new Date(0)) === null) {
    throw new DefinitionFault(`the schedule "${pattern}" names no day on the calendar`);
  }
  return cron;
}
