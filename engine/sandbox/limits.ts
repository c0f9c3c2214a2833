const MIB = 1024 * 1024;

/** QuickJS stops a call after this long, and can then name the line. */
export const TIME_LIMIT_MS = 250;

/** What a call of a paused `onEvent` gets: enough for a healthy group, and little to lose on another. */
export const SHORT_TIME_LIMIT_MS = 10;

/** QuickJS does not look at the clock inside a built-in function, so V8 ends the call after this long. */
export const HARD_TIME_LIMIT_MS = 1000;

/** For all scripts together. QuickJS's own memory limit does not hold, so this caps the WebAssembly memory. */
export const MEMORY_BYTES = 64 * MIB;

/** What every call finds free, whatever other scripts did. */
export const CALL_MEMORY_BYTES = 32 * MIB;

export const STACK_BYTES = 128 * 1024;

/** In characters of JSON. */
export const MAX_DATA_LENGTH = 256 * 1024;
export const MAX_RECORDS_LENGTH = MIB;
export const MAX_TIME_LENGTH = 100;

export const MAX_RECORDS = 10_000;
export const MAX_NESTING = 100;

/** A call took too much time or memory, unlike one that merely threw. */
export class LimitPassed extends Error {}

export class OutOfTime extends LimitPassed {}

export function outOfTime(): LimitPassed {
  return new OutOfTime(`it ran past its time limit of ${TIME_LIMIT_MS} ms`);
}

export function outOfMemory(): LimitPassed {
  return new LimitPassed(`it ran past its memory limit of ${CALL_MEMORY_BYTES / MIB} MiB`);
}
