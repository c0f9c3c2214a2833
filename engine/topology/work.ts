/** A long computation that can pause. Each step yields its cost, in leaves or nodes handled. */
export type Work<Outcome = void> = Generator<number, Outcome, void>;

/** Does all of it at once. */
export function finish<Outcome>(work: Work<Outcome>): Outcome {
  for (;;) {
    const step = work.next();
    if (step.done) {
      return step.value;
    }
  }
}
