export interface Clock {
  /** The wall clock. */
  nowMs(): number;
  /** Counts real time from any origin, and never jumps. */
  monotonicMs(): number;
  /** Returns the function that cancels the call. */
  after(delayMs: number, call: () => void): () => void;
}

export const systemClock: Clock = {
  nowMs: Date.now,
  monotonicMs: () => performance.now(),
  after(delayMs, call) {
    const timer = setTimeout(call, delayMs);
    return () => clearTimeout(timer);
  },
};
