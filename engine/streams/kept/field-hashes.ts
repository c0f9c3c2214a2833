import type { Batch } from '../../batch/batch';
import { Faults } from '../../batch/faults';
import { Keys } from '../../state/keys';
import { Grouping, groupText } from '../../values/grouping';
import type { Value } from '../../values/value';

export const HASH_COUNT = 2 ** 16;

/** Hashes the values of one field as groups tell them apart. The hashes are stored, so they have no random seed. */
export class FieldHashes {
  private readonly keys: Keys;

  constructor(field: string) {
    this.keys = new Keys(new Grouping([field]));
  }

  /** Precedes `at` for the rows of a batch. */
  read(batch: Batch): void {
    this.keys.read(batch, new Faults());
  }

  at(row: number): number {
    const { words, starts, ends } = this.keys;
    let hash = 0x2545f491;
    for (let at = starts[row] as number; at < (ends[row] as number); at++) {
      hash = Math.imul(hash ^ (words[at] as number), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    return Math.imul(hash, 0x85ebca6b) >>> 16;
  }

  of(value: Value | undefined): number {
    this.keys.set(groupText(value));
    return this.at(0);
  }
}
