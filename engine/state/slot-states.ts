import type { Stored } from '../values/stored';

/**
 * What the sessions of one aggregator hold, by slot. A slot is a small whole number, which is used again once its
 * session has closed.
 *
 * A state has a fixed part, and may have one that keeps growing: a buffer, a set, the counts of a distribution. The log
 * gets the fixed part whenever it changes, and of the other only what it has gained. That is a list of entries, and
 * replaying an entry twice, or an old one before its newer form, must do no harm: a snapshot repeats them, in any mix
 * with the changes that are logged meanwhile.
 */
export interface SlotStates {
  /** Equal for states that can replay each other's rows. */
  readonly layout: string;
  /** What it takes in memory, on the heap and off it. */
  readonly bytes: number;
  /** The entries of all growing parts. */
  readonly entries: number;
  /** Empties the slot, and makes room for it if it is new. It precedes any other use, and follows the last. */
  clear(slot: number): void;
  /** The fixed parts of these slots, and what their growing parts have gained since they were cleared or last taken. */
  takeChanges(slots: Int32Array): { content: Stored; entries: number };
  /** The size of a slot's growing part. */
  entriesOf(slot: number): number;
  bytesOf(slot: number): number;
  /** The fixed parts of these slots, and those of their entries that are numbered from `from` up to `to`. */
  copy(slots: Int32Array, from: number, to: number): Stored;
  /** Applies what `takeChanges` or `copy` gave, as already saved, and returns its entries. A slot of -1 is skipped. */
  replay(content: Stored, slots: Int32Array): number;
  /** One whole state, as the trash and other engines get it: always `savedLength` values. */
  save(slot: number): readonly Stored[];
  readonly savedLength: number;
  /** Fills a cleared slot, all of which counts as gained. Format 1 kept the growing part beside it, in `chunks`. */
  load(slot: number, saved: readonly Stored[], chunks: readonly Stored[]): void;
}
