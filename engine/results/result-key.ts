/** What a key has after the id of the result's first revision: its time, so that the result is found without an index. */
export function keyEndOf(startMs: number): string {
  return `_${startMs.toString(36)}`;
}

/** The millisecond of `meta.start` in the first revision of the result with this key. Undefined if the text is no key. */
export function startMsOf(key: string): number | undefined {
  const [, digits] = /_(-?[\da-z]{1,11})$/.exec(key) ?? [];
  return digits === undefined ? undefined : parseInt(digits, 36);
}
