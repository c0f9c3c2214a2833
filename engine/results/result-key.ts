import type { Via } from '../batch/via';
import { textHash } from '../values/text-hash';

const WAY_MARK = /~[\da-z]+$/;

/** What a key has after the id of the result's first revision: its time, so that the result is found without an index. */
export function keyEndOf(startMs: number): string {
  return `_${startMs.toString(36)}`;
}

/** The millisecond of `meta.start` in the first revision of the result with this key. Undefined if the text is no key. */
export function startMsOf(key: string): number | undefined {
  const [, digits] = /_(-?[\da-z]{1,11})$/.exec(keyAlong(key, '')) ?? [];
  return digits === undefined ? undefined : parseInt(digits, 36);
}

/** The key or id of a result that has come this way. By two ways it is two results. With no way, it is the aggregate's own. */
export function keyAlong(key: string, via: Via): string {
  return key.replace(WAY_MARK, '') + (via && `~${textHash(via).toString(36)}`);
}
