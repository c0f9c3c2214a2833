import type { Measures, States } from '../../accumulators/measures';
import type { continues } from '../../accumulators/measure';
import type { Batch } from '../../batch/batch';
import type { Faults } from '../../batch/faults';
import type { Times } from '../../batch/times';
import type { SlotStates } from '../../state/slot-states';
import type { Stored } from '../../values/stored';
import type { Fields, Value } from '../../values/value';

export type Inputs = unknown[][];

export function readInputs(measures: Measures, { events, rows }: Batch, faults: Faults): Inputs {
  const inputs: Inputs = [];
  for (const row of rows) {
    try {
      inputs[row] = [...measures.read(events.data(row))];
    } catch (error) {
      faults.add(row, error);
    }
  }
  return inputs;
}

export class AccumulatorTable implements SlotStates {
  readonly layout: string;
  readonly entries = 0;
  readonly savedLength: number;
  private readonly all: States[] = [];
  constructor(readonly measures: Measures) {
    this.savedLength = measures.slots;
    this.layout = JSON.stringify(
      (measures as unknown as { measures: Array<{ definition: { op: string } }> }).measures.map((m) => m.definition.op)
    );
  }
  get bytes(): number {
    return 100 * this.all.length;
  }
  at(slot: number): States {
    return this.all[slot] as States;
  }
  clear(slot: number): void {
    this.all[slot] = this.measures.create();
  }
  takeChanges(slots: Int32Array): { content: Stored; entries: number } {
    return { content: this.copy(slots), entries: 0 };
  }
  entriesOf(_slot: number): number {
    return 0;
  }
  bytesOf(): number {
    return 100;
  }
  copy(slots: Int32Array): Stored {
    return Array.from(slots, (slot) => this.save(slot));
  }
  replay(content: Stored, slots: Int32Array): number {
    slots.forEach((slot, index) => slot >= 0 && this.load(slot, (content as Stored[][])[index] as Stored[], []));
    return 0;
  }
  save(slot: number): Stored[] {
    return this.measures.save(this.at(slot));
  }
  load(slot: number, saved: readonly Stored[], chunks: readonly Stored[]): void {
    this.all[slot] = chunks.length > 0 ? this.measures.loadGrown(saved, chunks) : this.measures.load(saved);
    this.measures.follow(this.at(slot));
  }
  update(inputs: Inputs, rows: Int32Array, slots: Int32Array, from: number, to: number, times: Times): void {
    for (let at = from; at < to; at++) {
      const row = rows[at] as number;
      this.measures.add(this.at(slots[at] as number), inputs[row] as unknown[], times.get(row));
    }
  }
  isNearLimit(_rows: number): boolean {
    return this.measures.grows;
  }
  checkRoom(slot: number, inputs: Inputs, row: number): void {
    this.measures.checkRoom(this.at(slot), inputs[row] as unknown[]);
  }
  merge(slot: number, other: AccumulatorTable, otherSlot: number): void {
    this.measures.merge(this.at(slot), other.at(otherSlot));
  }
  adopt(slot: number, previous: AccumulatorTable, previousSlot: number, goesOn: typeof continues): void {
    this.all[slot] = this.measures.adopt(previous.measures, previous.at(previousSlot), goesOn);
    this.measures.follow(this.at(slot));
  }
  results(slot: number): Fields {
    return this.measures.results(this.at(slot));
  }
  result(slot: number, name: string): Value {
    return this.measures.result(this.at(slot), name);
  }
}
