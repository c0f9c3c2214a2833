import type { Keys } from '../../state/keys';
import { groupValue } from '../../values/grouping';
import { compareValues } from '../../values/numbers';
import type { Stored } from '../../values/stored';
import type { Value } from '../../values/value';
import { keyOfText, textReader } from '../inputs/texts';
import type { Accumulator, Operation } from '../operation';
import type { Cells } from '../storage/cells';
import type { KeySets } from '../storage/key-sets';
import { PREFETCHED, prefetchKeys } from '../storage/prefetch';
import { savedList, savedNumber } from '../storage/saved';
import { SetHeader } from '../storage/set-header';
import { textAt, textsIn } from '../storage/set-texts';

const UNKNOWN = -1;

/**
 * The most frequent text; of several, the least. Saved as null, or texts and their counts in turn. Its cell has the
 * leading entry once a result has been asked for, and is kept up from then on, since `close.when` asks at every event.
 */
class Mode implements Accumulator<string, Keys> {
  readonly sets: KeySets;
  private readonly at: number;

  constructor(private readonly cells: Cells) {
    this.sets = cells.claimSets(true);
    this.at = cells.claim(UNKNOWN);
  }

  update(keys: Keys, rows: Int32Array, slots: Int32Array, from: number, to: number): void {
    for (let first = from; first < to; first += PREFETCHED) {
      const end = Math.min(to, first + PREFETCHED);
      const hashes = prefetchKeys(this.sets, keys, rows, slots, first, end);
      for (let at = first; at < end; at++) {
        this.increase(slots[at] as number, keys, rows[at] as number, 1, hashes[at - first]);
      }
    }
  }

  add(slot: number, text: string): void {
    this.increase(slot, keyOfText(text), 0, 1);
  }

  merge(slot: number, other: this, otherSlot: number): void {
    this.sets.merge(slot, other.sets, otherSlot);
    this.setLeader(slot, UNKNOWN);
  }

  save(slot: number, into: Stored[]): void {
    const { sets } = this;
    const counts: Stored[] = [];
    let entry = 0;
    for (const text of textsIn(sets, slot)) {
      counts.push(text, sets.countAt(slot, entry));
      entry = sets.next(slot, entry);
    }
    into.push(counts.length === 0 ? null : counts);
  }

  mergeSaved(slot: number, saved: readonly Stored[], at: number): void {
    const counts = savedList(saved[at]);
    for (let index = 0; index < counts.length; index += 2) {
      this.increase(slot, keyOfText(counts[index] as string), 0, savedNumber(counts[index + 1]));
    }
  }

  /** A later count replaces an earlier one. */
  loadChunk(slot: number, counts: readonly Stored[]): void {
    for (let index = 0; index < counts.length; index += 2) {
      const key = keyOfText(counts[index] as string);
      const held = this.sets.countAt(slot, this.increase(slot, key, 0, 0));
      this.increase(slot, key, 0, savedNumber(counts[index + 1]) - held);
    }
  }

  result(slot: number): Value {
    const { sets } = this;
    if (sets.sizeOf(slot) === 0) {
      return null;
    }
    if (this.leaderOf(slot) === UNKNOWN) {
      this.setLeader(slot, 0);
      for (let entry = 0; entry < sets.get(slot, SetHeader.used); entry = sets.next(slot, entry)) {
        this.challenge(slot, entry);
      }
    }
    return groupValue(textAt(sets, slot, this.leaderOf(slot)));
  }

  /** A replay may put the entries in another order. */
  replayed(slots: Int32Array): void {
    slots.forEach((slot) => slot >= 0 && this.setLeader(slot, UNKNOWN));
  }

  private increase(slot: number, { words, starts, ends }: Keys, row: number, by: number, hash?: number): number {
    const entry = this.sets.increase(slot, words, starts[row] as number, ends[row] as number, by, hash);
    if (this.leaderOf(slot) !== UNKNOWN) {
      this.challenge(slot, entry);
    }
    return entry;
  }

  private challenge(slot: number, entry: number): void {
    const { sets } = this;
    const leader = this.leaderOf(slot);
    const lead = entry === leader ? -1 : sets.countAt(slot, entry) - sets.countAt(slot, leader);
    if ((lead || compareValues(textAt(sets, slot, leader), textAt(sets, slot, entry))) > 0) {
      this.setLeader(slot, entry);
    }
  }

  private leaderOf(slot: number): number {
    return (this.cells.numbers[slot * this.cells.width + this.at] as number) | 0;
  }

  private setLeader(slot: number, entry: number): void {
    this.cells.numbers[slot * this.cells.width + this.at] = entry;
  }
}

export const mode: Operation<string, Keys> = {
  savedLength: 1,
  reader: textReader,
  create: (cells) => new Mode(cells),
};
