import type { Session } from './session';

/** Enough to overlap the waits, and few enough to stay in the processor's nearest caches. */
export const PREFETCHED_AT_ONCE = 64;

/** What is read must go somewhere, or the compiler would drop the reading. */
const sink = new Float64Array(1);

/**
 * Brings sessions into the processor's cache, and changes nothing. Handled one at a time, a session waits for each of its
 * parts in turn. Each loop here follows one more pointer of all of them, and so waits about once.
 */
export function prefetch(sessions: readonly Session[]): void {
  let sum = 0;
  for (const { id, timerIndex } of sessions) {
    sum += id + timerIndex;
  }
  for (const { key, first, lagMs, createdAtMs, updatedAtMs, state } of sessions) {
    sum += key.length + (first > 0n ? 1 : 0) + lagMs + createdAtMs + updatedAtMs;
    sum += Array.isArray(state) ? state.length : 0;
  }
  for (const { state } of sessions) {
    sum += Array.isArray(state) && state[0] === state[state.length - 1] ? 1 : 0;
  }
  sink[0] = sum;
}
