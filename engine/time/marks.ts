/**
 * Whether times mark the ends of intervals, and so are held a nanosecond before they were written. With `some`, they come
 * from streams of both kinds, and those are taken for such that are held at the last nanosecond of a millisecond.
 */
export type MarksEnd = boolean | 'some' | undefined;

const NANOS_PER_MS = 1_000_000;

export function joinMarks(all: readonly MarksEnd[]): MarksEnd {
  return all.some(Boolean) && (all.every((each) => each === true) || 'some');
}

/** How many nanoseconds early a time is held, by its nanoseconds past the millisecond. */
export function earlyNanos(nanos: number, marksEnd: MarksEnd): number {
  return Number(marksEnd === 'some' ? nanos === NANOS_PER_MS - 1 : (marksEnd ?? false));
}

export function asWritten(held: bigint, marksEnd: MarksEnd): bigint {
  return marksEnd && (marksEnd === true || (held + 1n) % BigInt(NANOS_PER_MS) === 0n) ? held + 1n : held;
}
