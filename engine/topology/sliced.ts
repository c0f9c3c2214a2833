/** A long computation that can pause. Each step yields its cost, where adding up one leaf is 1. */
export type Sliced<Outcome = void> = Generator<number, Outcome, void>;

/** Does all of it at once. */
export function finish<Outcome>(work: Sliced<Outcome>): Outcome {
  for (;;) {
    const step = work.next();
    if (step.done) {
      return step.value;
    }
  }
}

/** The memory that a read may take while it works. */
export interface Allowance {
  /** Takes more, before it is used. Throws if there is no room. */
  grow(bytes: number): void;
}
