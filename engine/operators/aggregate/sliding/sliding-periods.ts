import { Period } from '../../../periods/period-finder';
import type { Interval } from '../../../periods/periods';
import type { SpanRules } from '../../../periods/span-rules';

const MAX_REMEMBERED = 20_000;

export interface SlidingPeriod {
  readonly period: Period;
  readonly firstStep: Interval;
}

/** Gives the period that ends with a step. Steps differ in length where the clocks change, so they are counted. */
export class SlidingPeriods {
  private readonly byLastStep = new Map<bigint, SlidingPeriod>();
  private last: { step: Interval; sliding: SlidingPeriod } | undefined;

  constructor(
    private readonly rules: SpanRules,
    readonly steps: number
  ) {}

  endingWith(step: Interval): SlidingPeriod {
    if (this.last?.step !== step) {
      this.last = { step, sliding: this.byLastStep.get(step.start) ?? this.learn(step) };
    }
    return this.last.sliding;
  }

  private learn(step: Interval): SlidingPeriod {
    const { rules, byLastStep } = this;
    const previous = byLastStep.get(rules.before(step).start);
    let firstStep = previous ? rules.after(previous.firstStep) : step;
    for (let left = previous ? 0 : this.steps - 1; left > 0; left--) {
      firstStep = rules.before(firstStep);
    }
    if (byLastStep.size >= MAX_REMEMBERED) {
      byLastStep.clear();
    }
    const sliding = { firstStep, period: new Period({ start: firstStep.start, end: step.end }) };
    byLastStep.set(step.start, sliding);
    return sliding;
  }
}
