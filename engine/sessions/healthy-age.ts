import { DAY_MS, durationMs, MINUTE_MS } from '../model/duration';
import { nanosToMs } from '../time/instant';

import type { Aggregator } from './aggregator';
import type { Session } from './table/session';

/** Releasing many sessions takes a while. */
const MARGIN_MS = MINUTE_MS;

/** How long a session that no clock will end may wait for its next event. */
const SILENCE_MS = DAY_MS;

/** How old an aggregator's sessions get when all is well. Infinity if they are meant to stay. */
export function healthyAgeMs({ settings: { alertAfter, rules, waiting } }: Aggregator): number {
  if (alertAfter !== undefined) {
    return alertAfter === 'never' ? Infinity : durationMs(alertAfter);
  }
  const lengthMs = rules.usualLengthMs;
  return lengthMs === Infinity ? SILENCE_MS : lengthMs + waiting.longestMs + MARGIN_MS;
}

/** Whether a session that is past the healthy age has a reason to be open. Under `alertAfter`, none has. */
export function isExcused(aggregator: Aggregator, session: Session, nowMs: number): boolean {
  if (aggregator.settings.alertAfter !== undefined) {
    return false;
  }
  // A hold with no end, for a pause, an input or memory, is just what the alert is for.
  const heldUntilMs = aggregator.hold.endMs === Infinity ? -Infinity : aggregator.hold.endMs;
  const untilMs = Math.max(session.pinnedMs ?? expectedUntilMs(aggregator, session), heldUntilMs);
  return aggregator.isHeld(session) || nowMs <= untilMs + MARGIN_MS;
}

function expectedUntilMs(aggregator: Aggregator, session: Session): number {
  const { rules, waiting } = aggregator.settings;
  const endMs = aggregator.endMs(session);
  if (endMs === Infinity) {
    return session.updatedAtMs + SILENCE_MS;
  }
  if (session.limitMs === Infinity) {
    return waiting.timeoutMs(endMs, session);
  }
  // Its timeout is no guide: events from a clock that stands still put that off for ever.
  const { start, end } = rules.periodOf(session)?.interval ?? {};
  const lengthMs =
    start === undefined || end === undefined ? session.limitMs - session.firstMs : nanosToMs(end - start);
  return Math.max(endMs, session.createdAtMs + Math.min(lengthMs, rules.maxAgeMs)) + waiting.longestMs;
}
