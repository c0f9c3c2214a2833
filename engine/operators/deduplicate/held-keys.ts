import { idIn, timeIn } from './id-key';
import { Subject, subjectOf } from './id-digests';

/** Before any time. */
const UNTIMED = -(2n ** 100n);

/** Small enough for a Map to keep it unboxed. */
function tagOf(digests: Int32Array, at: number): number {
  return (digests[at + 2] as number) >>> 2;
}

/** Of the first key that is not earlier. */
function placeOf(keys: readonly string[], time: bigint): number {
  let [low, high] = [0, keys.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((timeIn(keys[middle] as string) ?? UNTIMED) < time) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/** Finds the keys that have holds, by id and time. */
export class HeldKeys {
  /** By some bits of their id's digest, in order of time. It tells of most rows that they are not held, with no need of their text. */
  private readonly byTag = new Map<number, string[]>();

  constructor(private readonly digestOf: (id: string) => Int32Array) {}

  mayHave(digests: Int32Array, at: number): boolean {
    return this.byTag.size > 0 && (subjectOf(digests, at) !== Subject.id || this.byTag.has(tagOf(digests, at)));
  }

  /** Those with its id and a time less than `within` from its own. All with its id, where there is no time to go by. */
  near(key: string, within: bigint | undefined): string[] {
    const keys = this.byTag.size > 0 ? (this.byTag.get(this.tagOf(key)) ?? []) : [];
    const time = timeIn(key);
    const near =
      time === undefined || within === undefined
        ? keys
        : [
            ...keys.slice(0, placeOf(keys, UNTIMED + 1n)),
            ...keys.slice(placeOf(keys, time - within + 1n), placeOf(keys, time + within)),
          ];
    return near.filter((each) => idIn(each) === idIn(key));
  }

  add(key: string): void {
    const tag = this.tagOf(key);
    const keys = this.byTag.get(tag);
    if (keys) {
      keys.splice(placeOf(keys, timeIn(key) ?? UNTIMED), 0, key);
    } else {
      this.byTag.set(tag, [key]);
    }
  }

  delete(key: string): void {
    const tag = this.tagOf(key);
    const keys = this.byTag.get(tag) as string[];
    keys.splice(keys.indexOf(key, placeOf(keys, timeIn(key) ?? UNTIMED)), 1);
    if (keys.length === 0) {
      this.byTag.delete(tag);
    }
  }

  private tagOf(key: string): number {
    return tagOf(this.digestOf(idIn(key)), 0);
  }
}
