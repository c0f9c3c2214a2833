import type { Times } from '../batch/times';
import type { Keys } from '../state/keys';
import type { SlotStates } from '../state/slot-states';
import { Rejection } from '../values/errors';
import { setField } from '../values/fields';
import type { Stored } from '../values/stored';
import type { Fields, Value } from '../values/value';

import type { FlaggedInput, Inputs, Readings } from './inputs/readers';
import { newRows, Scratch } from './inputs/scratch';
import { type Continuity, continues, type Measure } from './measure';
import type { Accumulator, Ordering } from './operation';
import type { BoxCodec, Boxes } from './storage/boxes';
import { Cells } from './storage/cells';
import type { ValueList } from './value-list';

/** The most different values that one `distinct` or `mode` takes from events. */
export const MAX_DISTINCT_VALUES = 5_000_000;

/** First in a value's saved state, where no operation keeps a boolean. */
const INCOMPLETE = false;

const FLAG_BOX: BoxCodec<true> = { save: () => true, load: () => true, bytesOf: () => 0 };

/** What an accumulator's objects take on the heap while it is empty. */
const ACCUMULATOR_BYTES = 500;

const takenRows = new Scratch(newRows);
const takenSlots = new Scratch(newRows);

interface Member {
  readonly measure: Measure;
  readonly accumulator: Accumulator;
  /** The slots where it has missed some of the events that those beside it have seen. It is null there from then on. */
  readonly incomplete: Boxes<true>;
}

/** The states of a list of values, by slot: one for each session, node of a topology, or point of a query. */
export class AccumulatorTable implements SlotStates {
  readonly savedLength: number;
  private readonly cells = new Cells();
  private readonly members: readonly Member[];

  constructor(
    private readonly values: ValueList,
    ordering: Ordering
  ) {
    this.savedLength = values.savedLength;
    this.members = values.measures.map((measure) => ({
      measure,
      accumulator: measure.operation.create(this.cells, measure.definition, ordering),
      incomplete: this.cells.claimBoxes(FLAG_BOX),
    }));
  }

  get layout(): string {
    return this.values.measures.map(({ definition: { op, weight } }) => op + (weight === undefined ? '' : '*')).join();
  }

  get bytes(): number {
    return this.cells.bytes + ACCUMULATOR_BYTES * this.members.length;
  }

  get entries(): number {
    return this.cells.sets.reduce((sum, { size }) => sum + size, 0);
  }

  entriesOf(slot: number): number {
    let entries = 0;
    for (const sets of this.cells.sets) {
      entries += sets.sizeOf(slot);
    }
    return entries;
  }

  bytesOf(slot: number): number {
    return this.cells.bytesOf(slot);
  }

  clear(slot: number): void {
    this.cells.clear(slot);
  }

  /** Gives back the room of all slots from this one on, which have been cleared. */
  truncate(slotCount: number): void {
    if (slotCount < this.cells.capacity) {
      this.cells.resize(slotCount);
    }
  }

  /** Adds row `rows[i]` to `slots[i]`, for i from `from` up to `to`. None of the rows has a fault. */
  update(inputs: Inputs, rows: Int32Array, slots: Int32Array, from: number, to: number, times: Times): void {
    for (let index = 0; index < inputs.length; index++) {
      const { accumulator, incomplete } = this.members[index] as Member;
      const { taken, values } = inputs[index] as FlaggedInput;
      if (taken === undefined && incomplete.count === 0) {
        accumulator.update(values, rows, slots, from, to, times);
        continue;
      }
      const someRows = takenRows.atLeast(to - from);
      const someSlots = takenSlots.atLeast(to - from);
      let count = 0;
      for (let at = from; at < to; at++) {
        const row = (someRows[count] = rows[at] as number);
        const slot = (someSlots[count] = slots[at] as number);
        count += incomplete.get(slot) ? 0 : taken ? (taken[row] as number) : 1;
      }
      accumulator.update(values, someRows, someSlots, 0, count, times);
    }
  }

  add(slot: number, readings: Readings, time: bigint): void {
    for (let index = 0; index < this.members.length; index++) {
      const { accumulator, incomplete } = this.members[index] as Member;
      if (readings[index] !== undefined && !incomplete.get(slot)) {
        accumulator.add(slot, readings[index], time);
      }
    }
  }

  /** Takes back readings, of values that have others too. False if the slot is then of no use. Not for `onArrival`. */
  retract(slot: number, readings: Readings, time: bigint): boolean {
    for (let index = 0; index < this.members.length; index++) {
      const { accumulator } = this.members[index] as Member;
      if (readings[index] !== undefined && !accumulator.retract?.(slot, readings[index], time)) {
        return false;
      }
    }
    return true;
  }

  /** Whether so many more rows could take any slot past MAX_DISTINCT_VALUES. */
  isNearLimit(rowCount: number): boolean {
    return this.members.some(({ accumulator: { sets } }) => sets && sets.largest + rowCount > MAX_DISTINCT_VALUES);
  }

  /** Throws a Rejection if the row would take the slot past MAX_DISTINCT_VALUES. */
  checkRoom(slot: number, inputs: Inputs, row: number): void {
    this.members.forEach(({ measure, accumulator: { sets }, incomplete }, index) => {
      const { taken, values } = inputs[index] as FlaggedInput;
      if (sets && sets.sizeOf(slot) >= MAX_DISTINCT_VALUES && taken?.[row] !== 0 && !incomplete.get(slot)) {
        const { words, starts, ends } = values as Keys;
        if (sets.find(slot, words, starts[row] as number, ends[row] as number, false) < 0) {
          throw new Rejection(`"${measure.name}" is at its limit of ${MAX_DISTINCT_VALUES} different values`);
        }
      }
    });
  }

  /** Leaves the other slot as it is. `other` has the same values, and may be this table. */
  merge(slot: number, other: AccumulatorTable, otherSlot: number): void {
    for (let index = 0; index < this.members.length; index++) {
      mergeMember(this.members[index] as Member, slot, other.members[index], otherSlot);
    }
  }

  /** Merges a slot of an earlier definition's table. A value that does not go on from there is incomplete. */
  adopt(slot: number, previous: AccumulatorTable, previousSlot: number, goesOn: Continuity = continues): void {
    const sources = this.values.sourcesIn(previous.values, goesOn);
    for (let index = 0; index < this.members.length; index++) {
      mergeMember(this.members[index] as Member, slot, previous.members[sources[index] as number], previousSlot);
    }
  }

  /** Merges what `save` gave. Throws if it is not of that form. */
  mergeSaved(slot: number, saved: readonly Stored[]): void {
    for (let index = 0; index < this.members.length; index++) {
      const member = this.members[index] as Member;
      mergeSavedMember(member, slot, saved, member.measure);
    }
  }

  /** As `adopt`, for what a table of an earlier definition saved. */
  adoptSaved(slot: number, previous: ValueList, saved: readonly Stored[], goesOn: Continuity = continues): void {
    const sources = this.values.sourcesIn(previous, goesOn);
    for (let index = 0; index < this.members.length; index++) {
      mergeSavedMember(this.members[index] as Member, slot, saved, previous.measures[sources[index] as number]);
    }
  }

  /** By position: only the same definition can load it. */
  save(slot: number): Stored[] {
    const saved: Stored[] = [];
    for (let index = 0; index < this.members.length; index++) {
      const { measure, accumulator, incomplete } = this.members[index] as Member;
      accumulator.save(slot, saved);
      if (incomplete.get(slot)) {
        saved[measure.savedAt] = INCOMPLETE;
      }
    }
    return saved;
  }

  load(slot: number, saved: readonly Stored[], chunks: readonly Stored[] = []): void {
    this.mergeSaved(slot, saved);
    for (const chunk of chunks as ReadonlyArray<ReadonlyArray<Stored[] | null>>) {
      this.members
        .filter(({ accumulator }) => accumulator.loadChunk !== undefined)
        .forEach(({ accumulator }, index) => accumulator.loadChunk?.(slot, chunk[index] ?? []));
    }
  }

  takeChanges(slots: Int32Array): { content: Stored; entries: number } {
    return this.cells.takeChanges(slots);
  }

  copy(slots: Int32Array, from: number, to: number): Stored {
    return this.cells.copy(slots, from, to);
  }

  replay(content: Stored, slots: Int32Array): number {
    const entries = this.cells.replay(content, slots);
    this.members.forEach(({ accumulator }) => accumulator.replayed?.(slots));
    return entries;
  }

  /** Every value, in the order of the definition. */
  results(slot: number): Fields {
    const results = { ...this.values.blankResults };
    let gaps: string[] | undefined;
    for (let index = 0; index < this.members.length; index++) {
      const { measure, accumulator, incomplete } = this.members[index] as Member;
      if (incomplete.get(slot)) {
        (gaps ??= []).push(measure.name);
      } else {
        setField(results, measure.name, accumulator.result(slot));
      }
    }
    for (const { name, uses, evaluate } of this.values.formulas) {
      // Or a formula that takes null for "no events" would hide the gap.
      if (gaps?.some((each) => uses.includes(each))) {
        gaps.push(name);
      } else {
        setField(results, name, evaluate(results));
      }
    }
    return results;
  }

  result(slot: number, name: string): Value {
    const index = this.values.indexOf(name);
    if (index >= 0) {
      const { accumulator, incomplete } = this.members[index] as Member;
      return incomplete.get(slot) ? null : accumulator.result(slot);
    }
    return this.values.names.includes(name) ? (this.results(slot)[name] ?? null) : null;
  }
}

function mergeMember(
  { accumulator, incomplete }: Member,
  slot: number,
  from: Member | undefined,
  fromSlot: number
): void {
  if (!from || from.incomplete.get(fromSlot)) {
    incomplete.set(slot, true);
  } else if (!incomplete.get(slot)) {
    accumulator.merge(slot, from.accumulator, fromSlot);
  }
}

function mergeSavedMember(into: Member, slot: number, saved: readonly Stored[], from: Measure | undefined): void {
  if (!from || saved[from.savedAt] === INCOMPLETE) {
    into.incomplete.set(slot, true);
  } else if (!into.incomplete.get(slot)) {
    into.accumulator.mergeSaved(slot, saved, from.savedAt);
  }
}
