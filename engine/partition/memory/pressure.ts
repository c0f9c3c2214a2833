import type { Aggregator } from '../../sessions/aggregator';
import type { Stream } from '../../streams/stream';
import type { Context } from '../context';
import type { Hosted } from '../hosted';

import { isShortOfMemory } from './admission';

/** The least that each solution has held since memory became short. */
const leastBytes = new WeakMap<Hosted, number>();

function holdsState({ steps, branches }: Stream, from = 0): boolean {
  return steps.slice(from).some((step) => step.function.journal) || branches.some((branch) => holdsState(branch));
}

function feedsState({ solution }: Hosted, aggregator: Aggregator): boolean {
  const stream = solution.stream(aggregator.setup.stream.name);
  return holdsState(stream, stream.steps.findIndex((step) => step.aggregator === aggregator) + 1);
}

/**
 * A session that is released can open several downstream. So while memory is short and the solution grows, only the
 * aggregators that feed no state release anything. That makes room, and then the others go on.
 */
export function holdWhileShort(context: Context, hosted: Hosted): void {
  let isHeld = false;
  if (isShortOfMemory(context, hosted.record.org)) {
    const { bytes } = hosted;
    const least = Math.min(bytes, leastBytes.get(hosted) ?? Infinity);
    leastBytes.set(hosted, least);
    // Releases that free about as much as they open go on however short memory is.
    isHeld = bytes - least > context.memory.slackBytes;
  } else {
    leastBytes.delete(hosted);
  }
  hosted.solution.aggregators.forEach(
    (aggregator) => (aggregator.hold.awaitsMemory = isHeld && feedsState(hosted, aggregator))
  );
}

/** One for each aggregator that is held. */
export function pressureWarnings(solutions: readonly Hosted[]): string[] {
  return solutions.flatMap(({ record, solution }) =>
    solution.aggregators
      .filter(({ hold }) => hold.awaitsMemory)
      .map(
        ({ setup }) =>
          `The sessions of ${record.name}/${setup.stream.name}/${setup.name} stay open, since there is no memory for those ` +
          'that they would open downstream. They go on when those time out or are flushed, or with a higher MEMORY_MB.'
      )
  );
}
