import type { Times } from '../batch/times';
import { traitsOf } from '../model/definition/operations';
import { stringifyJson } from '../values/json';
import type { Stored } from '../values/stored';

import type { FlaggedInput } from './inputs/readers';
import { newRows, Scratch } from './inputs/scratch';
import type { Measure } from './measure';
import type { Accumulator, Ordering } from './operation';
import type { BoxCodec, Boxes } from './storage/boxes';
import type { Cells } from './storage/cells';

/** First in a value's saved state, where no operation keeps a boolean. */
const INCOMPLETE = false;

const FLAG_BOX: BoxCodec<true> = { save: () => true, load: () => true, bytesOf: () => 0 };

const takenRows = new Scratch(newRows);
const takenSlots = new Scratch(newRows);

/** One value's part of a table. It keeps from its accumulator the rows that add nothing, and the incomplete slots. */
export class MeasureStates {
  readonly accumulator: Accumulator;
  /**
   * The slots where it has missed some of the events that the values beside it have seen. It is null there from then
   * on, and so is all that it is merged into. Readings are still taken, since the next period needs the last.
   */
  readonly incomplete: Boxes<true>;

  constructor(
    readonly measure: Measure,
    cells: Cells,
    ordering: Ordering
  ) {
    this.accumulator = measure.operation.create(cells, measure.definition, ordering);
    this.incomplete = cells.claimBoxes(FLAG_BOX);
  }

  update(input: FlaggedInput, rows: Int32Array, slots: Int32Array, from: number, to: number, times: Times): void {
    const { accumulator, incomplete } = this;
    const { taken, values } = input;
    if (taken === undefined && (incomplete.count === 0 || accumulator.readings)) {
      return accumulator.update(values, rows, slots, from, to, times);
    }
    const someRows = takenRows.atLeast(to - from);
    const someSlots = takenSlots.atLeast(to - from);
    let count = 0;
    for (let at = from; at < to; at++) {
      const row = (someRows[count] = rows[at] as number);
      const slot = (someSlots[count] = slots[at] as number);
      count += this.ignores(slot) ? 0 : taken ? (taken[row] as number) : 1;
    }
    accumulator.update(values, someRows, someSlots, 0, count, times);
  }

  add(slot: number, operand: unknown, time: bigint): void {
    if (operand !== undefined && !this.ignores(slot)) {
      this.accumulator.add(slot, operand, time);
    }
  }

  /** See `AccumulatorTable.replace`. */
  replace(slot: number, gone: unknown, goneTime: bigint, come: unknown, comeTime: bigint): boolean {
    const isSame = goneTime === comeTime && stringifyJson([gone ?? null]) === stringifyJson([come ?? null]);
    if (isSame || this.ignores(slot)) {
      return true;
    }
    // In this order, so that a maximum which has grown can let the earlier one go.
    this.add(slot, come, comeTime);
    if (gone !== undefined && !this.accumulator.retract?.(slot, gone, goneTime)) {
      this.incomplete.set(slot, true);
      return false;
    }
    // It may have been the last operand, after which a sum is null. Or its place among equal times is not known.
    return come !== undefined && (gone !== undefined || !traitsOf(this.measure.definition.op).followsTime);
  }

  /** Without `from`, the other state lacks this value. */
  merge(slot: number, from: MeasureStates | undefined, fromSlot: number): void {
    if (!from || from.incomplete.get(fromSlot)) {
      this.incomplete.set(slot, true);
    }
    if (from && !this.ignores(slot)) {
      this.accumulator.merge(slot, from.accumulator, fromSlot);
    }
  }

  /** See `AccumulatorTable.mergeGroup`. */
  mergeGroup(slot: number, from: MeasureStates, fromSlot: number): void {
    const [{ readings }, { readings: others }] = [this.accumulator, from.accumulator];
    if (readings && others && traitsOf(this.measure.definition.op).addsUpOverGroups && !from.incomplete.get(fromSlot)) {
      readings.addResult(slot, others, fromSlot);
    } else {
      this.merge(slot, from, fromSlot);
    }
  }

  mergeSaved(slot: number, saved: readonly Stored[], from: Measure | undefined): void {
    if (!from || saved[from.savedAt] === INCOMPLETE) {
      this.incomplete.set(slot, true);
    }
    if (from && this.incomplete.get(slot)) {
      this.accumulator.readings?.mergeSavedReadings(slot, saved, from.savedAt);
    } else if (from) {
      this.accumulator.mergeSaved(slot, saved, from.savedAt);
    }
  }

  /** `into` holds the values before this one. */
  save(slot: number, into: Stored[]): void {
    this.accumulator.save(slot, into);
    this.saveGap(slot, into);
  }

  saveSummary(slot: number, into: Stored[]): void {
    const { readings } = this.accumulator;
    if (!readings) {
      return this.save(slot, into);
    }
    readings.saveSummary(slot, into);
    this.saveGap(slot, into);
  }

  /** A slot that has missed events, and has no reading of its own, cannot tell what the last one was. */
  saveCarry(slot: number, into: Stored[]): void {
    const { readings } = this.accumulator;
    if (readings && this.incomplete.get(slot) && readings.records.sizeOf(slot) === 0) {
      this.saveGap(slot, into);
    } else {
      readings?.saveCarry(slot, into, this.measure.savedAt);
    }
  }

  isUnknownIn(carry: readonly Stored[] | null): boolean {
    return carry?.[this.measure.savedAt] === INCOMPLETE;
  }

  private ignores(slot: number): boolean {
    return this.incomplete.get(slot) === true && !this.accumulator.readings;
  }

  private saveGap(slot: number, into: Stored[]): void {
    if (this.incomplete.get(slot)) {
      into[this.measure.savedAt] = INCOMPLETE;
    }
  }
}
