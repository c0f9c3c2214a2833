import { streamsTo } from '../../plan/ways';
import { idOf, meaningOf } from '../../results/meaning';
import type { Aggregator } from '../../sessions/aggregator';
import type { Solution } from '../../solution/solution';
import type { Stage } from '../../streams/stream';

import { type Reach, aggregatorsIn } from './reach';

function slides(aggregator: Aggregator | undefined): boolean {
  return aggregator?.recipe?.everyMs !== undefined;
}

/** Equal where one period of an aggregate hands the same on to the next. Formulas hand on nothing. */
function handoverOf(aggregator: Aggregator | undefined): string {
  const { recipe, settings, wholes } = aggregator ?? {};
  const values = Object.entries(recipe?.values ?? {}).flatMap(([name, value]) =>
    recipe && value.op ? idOf(recipe, name) + meaningOf(value, recipe) : []
  );
  return JSON.stringify([settings?.shape, String(wholes?.corrector?.reach.fillNs), values.sort()]);
}

/** The functions that decide which readings come to a stage. */
function approachOf(stage: Stage | undefined): string {
  const steps = stage ? streamsTo(stage.stream).flatMap((stream) => stream.steps) : [];
  return JSON.stringify(
    steps.slice(0, stage && steps.indexOf(stage.step)).map(({ definition, kind }) => definition[kind])
  );
}

/** What edits mean for a recomputation of only some periods, where those depend on the periods before them. */
export class CarryingEdits {
  /** The state ids of the inlets that must read again what comes before the range. */
  readonly recarried = new Set<string>();
  /** An aggregate for which kept events cannot make up for that, so that no range will do. */
  undivided: Aggregator | undefined;

  constructor(
    private readonly today: Solution,
    private readonly reach: Reach
  ) {}

  compareWith(earlier: Solution): void {
    for (const aggregator of aggregatorsIn(this.reach)) {
      const { stateId, wholes } = aggregator;
      const stage = earlier.stages.get(stateId);
      const before = stage?.step.aggregator;
      const isSliding = slides(aggregator) || slides(before);
      const takesEvents = this.reach.inlets.some(({ aggregate, window }) => aggregate === aggregator && !window);
      const isEdited = handoverOf(aggregator) !== handoverOf(before);
      if (wholes?.corrector && takesEvents && !isSliding) {
        const isOtherwiseFed = approachOf(stage) !== approachOf(this.today.stages.get(stateId));
        void ((isEdited || isOtherwiseFed) && this.recarried.add(stateId));
      } else if (isEdited && (wholes?.corrector || isSliding)) {
        this.undivided ??= aggregator;
      }
    }
  }
}
