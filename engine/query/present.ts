import { Problem } from '../model/api/problem';
import { lengthMsOf } from '../model/definition/step-checks';
import { durationMs } from '../model/duration';
import { SlidingPeriods } from '../operators/aggregate/sliding/sliding-periods';
import { type Interval, extentAround } from '../periods/periods';
import type { TimeRange } from '../results/filter';
import type { Aggregator } from '../sessions/aggregator';
import type { Step, Stream } from '../streams/stream';
import { msToNanos, nanosToMs } from '../time/instant';

/** The period that is under way: one for all groups, or with an anchor one for each. */
export interface Present {
  /** With anchors, just one of them. */
  period: Interval;
  /** Its results start in this. */
  range: TimeRange;
  /** Whether a result or a session with these bounds, which starts in the range, is part of it. */
  takes(startMs: number, endMs: number): boolean;
}

/** Refuses a stream whose stored results may lack a part of the period, since the total would be too low. */
export function presentOf(stream: Stream, step: Step, nowMs: number): Present {
  const { settings, recipe } = step.aggregator as Aggregator;
  const { rules } = settings;
  const now = msToNanos(nowMs);
  const own = rules.periods?.(now);
  const refusal = (why: string): Problem =>
    new Problem(422, `The stream "${stream.name}" has no "period so far": ${why}. Query its open sessions instead`);

  if (!own || !rules.periods || !recipe) {
    throw refusal(`its last aggregator, "${step.name}", is no aggregate with a period`);
  }
  const later = stream.steps.slice(stream.steps.indexOf(step) + 1);
  const dropping = later.find(({ traits }) => traits.selects);
  if (dropping) {
    throw refusal(`"${dropping.name}" may drop the results that "${step.name}" releases`);
  }
  const steps = recipe.everyMs && lengthMsOf(step.traits.period as string) / recipe.everyMs;
  const period = steps ? new SlidingPeriods(rules, steps).endingWith(own).period.interval : own;
  const { retention } = stream.definition;
  if (retention !== undefined && msToNanos(durationMs(retention)) < period.end - period.start) {
    throw refusal('its retention is shorter than the period');
  }
  if (rules.anchors) {
    const range = { from: extentAround(rules.periods, now).start, to: now + 1n };
    return { period, range, takes: (startMs, endMs) => startMs <= nowMs && nowMs < endMs };
  }
  const [fromMs, toMs] = [nanosToMs(period.start), nanosToMs(period.end)];
  return {
    period,
    range: { from: period.start, to: steps ? period.start + 1n : period.end },
    takes: (startMs, endMs) => fromMs <= startMs && endMs <= toMs,
  };
}
