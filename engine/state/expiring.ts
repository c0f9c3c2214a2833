/** Holds things that are stamped with `turn.steadyMs`, and go when they have reached an age. */
export interface Expiring {
  readonly lifeMs: number;
  /** The stamp of what goes next; Infinity if there is nothing. */
  readonly oldestMs: number;
  /** Lets go of about `budget` of the things with a stamp up to `stampMs`. */
  expireUpTo(stampMs: number, budget: number, nowMs: number): void;
}

export function isExpiring<Part extends object>(part: Part): part is Part & Expiring {
  return 'expireUpTo' in part;
}
