import type { Measures, States } from '../../accumulators/measures';
import type { Codec, Growth } from '../../sessions/session';
import type { Stored } from '../../values/stored';

/** Stores an aggregate's states. Sets of values go into chunks, so that a commit writes only what is new. */
export function statesCodec(measures: Measures): Codec<States> {
  return {
    slots: measures.slots,
    save: measures.isPlain ? (states) => states as Stored[] : (states) => measures.saveFixed(states),
    load: (saved, chunks) => measures.loadGrown(saved, chunks),
    growth: measures.grows ? growthOf(measures) : undefined,
  };
}

function growthOf(measures: Measures): Growth<States> {
  const toRewrite = new WeakSet<States>();
  return {
    reset: (states) => void toRewrite.add(states),
    take(states) {
      const whole = toRewrite.delete(states) || measures.shouldRegrow(states);
      if (whole) {
        measures.regrow(states);
      }
      return { content: measures.takeGrowth(states), whole };
    },
  };
}
