import type { Measures } from '../../../accumulators/measures';
import type { AccumulatorTable } from '../../../accumulators/table';
import { batchOf } from '../../../batch/batch';
import { MAX_ROWS, ObjectEvents } from '../../../batch/events';
import { Faults, eachSoundRun } from '../../../batch/faults';
import { Times } from '../../../batch/times';
import { Maker } from '../../../results/maker';
import type { Recipe } from '../../../results/result';
import type { Stored } from '../../../values/stored';

import { type Input, goesOn } from './totals';
import type { Totals } from './whole';

/** Works out totals of one recipe again, from inputs in the order in which they came. */
export class Rebuilding {
  private readonly measures: Measures;
  private readonly table: AccumulatorTable;
  private readonly extents: Array<Pick<Totals, 'count' | 'first' | 'last'>> = [];
  private inputs: Input[] = [];
  private slots: number[] = [];

  constructor(private readonly recipe: Recipe) {
    this.measures = Maker.of(recipe).measures;
    this.table = this.measures.createTable();
  }

  /** Returns the slot of the new totals. With `keepsGaps`, a value that has missed some of its inputs stays null. */
  begin(earlier: Totals, keepsGaps: boolean): number {
    const { table } = this;
    const slot = this.extents.push({ count: 0, first: earlier.first, last: earlier.last }) - 1;
    table.clear(slot);
    if (keepsGaps) {
      table.adoptSaved(slot, Maker.of(earlier.recipe).measures, earlier.states as Stored[], goesOn);
      table.clearAllButGaps(slot);
    }
    return slot;
  }

  add(slot: number, input: Input): void {
    const { time } = input;
    const extent = this.extents[slot] as Totals;
    extent.first = extent.count === 0 || time < extent.first ? time : extent.first;
    extent.last = extent.count === 0 || time > extent.last ? time : extent.last;
    extent.count += 1;
    this.slots.push(slot);
    if (this.inputs.push(input) === MAX_ROWS) {
      this.update();
    }
  }

  totalsOf(slot: number): Totals {
    const { count, first, last } = this.extents[slot] as Totals;
    this.update();
    if (count === 0) {
      this.table.clear(slot);
    }
    return { count, first, last, recipe: this.recipe, states: this.table.save(slot) };
  }

  private update(): void {
    const { inputs, slots, table } = this;
    if (inputs.length === 0) {
      return;
    }
    [this.inputs, this.slots] = [[], []];
    const times = new Times(inputs.length);
    inputs.forEach(({ time }, row) => times.set(row, time));
    const [batch, faults] = [batchOf(new ObjectEvents(inputs.map(({ data }) => data)), times), new Faults()];
    const read = this.measures.read(batch, faults);
    const slotOf = (row: number): number => slots[row] as number;
    eachSoundRun(batch, faults, { reject: (_, row) => table.markGaps(slotOf(row)) }, ({ rows }) =>
      table.update(read, rows, rows.map(slotOf), 0, rows.length, times)
    );
  }
}

/** The totals of these inputs. */
export function rebuilt(recipe: Recipe, earlier: Totals, inputs: readonly Input[], keepsGaps: boolean): Totals {
  const rebuilding = new Rebuilding(recipe);
  const slot = rebuilding.begin(earlier, keepsGaps);
  inputs.forEach((input) => rebuilding.add(slot, input));
  return rebuilding.totalsOf(slot);
}
