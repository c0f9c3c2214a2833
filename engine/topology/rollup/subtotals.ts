import type { Inputs, Operands } from '../../accumulators/measures';
import type { AccumulatorTable } from '../../accumulators/table';
import { withRoom } from '../../state/growth';
import type { Stored } from '../../values/stored';
import type { Value } from '../../values/value';
import { type AggregateKpi, type KpiBatch, Outcome } from '../plan/aggregate-kpi';
import type { Sliced } from '../sliced';

import { type StateTable, Subtotal, type Targets } from './subtotal';

const SUBTOTAL_BYTES = 110;
const COST_PER_STEP = 200;

/** How many leaves or nodes gave a KPI a value, and how many it ignored. */
export interface Counts {
  gave: number;
  ignored: number;
}

/** For each KPI, the rows that change neither its states nor its counts. */
type Skipped = ReadonlyArray<readonly number[]>;

/** The states of some KPIs, with a slot for each subtotal. */
export class Subtotals implements StateTable {
  private readonly tables: readonly AccumulatorTable[];
  /** For each slot and KPI, the two `Counts`. */
  private counts = new Float64Array(0);
  private readonly free: number[] = [];
  /** Slot 0 stays empty. */
  private end = 1;

  constructor(readonly kpis: readonly AggregateKpi[]) {
    this.tables = kpis.map(({ measures }) => measures.createTable());
  }

  get bytes(): number {
    const objects = SUBTOTAL_BYTES * (this.end - 1 - this.free.length) + 8 * this.free.length;
    return this.tables.reduce((sum, { bytes }) => sum + bytes, objects + 16 * this.kpis.length * this.end);
  }

  bytesOf({ slot }: Subtotal): number {
    return this.tables.reduce((sum, table) => sum + table.bytesOf(slot), 0);
  }

  create(): Subtotal {
    const subtotal = new Subtotal(this, this.free.pop() ?? this.end++);
    this.counts = withRoom(this.counts, 2 * this.kpis.length * this.end);
    this.clear(subtotal);
    return subtotal;
  }

  release(subtotal: Subtotal): void {
    this.clear(subtotal);
    this.free.push(subtotal.slot);
  }

  clear(subtotal: Subtotal): void {
    subtotal.resetCounts();
    for (let kpi = 0; kpi < this.tables.length; kpi++) {
      const at = this.countsAt(subtotal.slot, kpi);
      this.counts[at] = this.counts[at + 1] = 0;
      this.tableOf(kpi).clear(subtotal.slot);
    }
  }

  /** The parts may lie in other tables of the same KPIs. */
  *merge(into: Subtotal, parts: readonly Subtotal[]): Sliced {
    let cost = 0;
    for (let at = 0; at < parts.length; at++) {
      cost += this.mergePart(into, parts[at] as Subtotal);
      if (cost >= COST_PER_STEP || at === parts.length - 1) {
        yield cost;
        cost = 0;
      }
    }
  }

  /** Adds rows to their targets. */
  add(batch: KpiBatch, steps: readonly Targets[], skipped: Skipped = []): void {
    this.apply(batch, steps, skipped, 1, (kpi, inputs, outcomes) => {
      const table = this.tableOf(kpi);
      for (const { rows, subtotals } of steps) {
        const [givers, slots] = [new Int32Array(rows.length), new Int32Array(rows.length)];
        let count = 0;
        for (let at = 0; at < rows.length; at++) {
          const row = (givers[count] = rows[at] as number);
          const slot = (slots[count] = (subtotals[at] as Subtotal).slot);
          if (outcomes[row] === Outcome.gives) {
            count++;
          } else if (outcomes[row] === Outcome.givesOperands) {
            this.operandsAt(batch, row, kpi).forEach((operands) => table.add(slot, operands, batch.times.get(row)));
          }
        }
        table.update(inputs, givers, slots, 0, count, batch.times);
      }
    });
  }

  /** Adds to one KPI what a leaf gives that is itself counted in another subtotal. */
  addOperands({ slot }: Subtotal, kpi: number, operands: Operands, time: bigint): void {
    this.increase(this.countsAt(slot, kpi), 1);
    this.tableOf(kpi).add(slot, operands, time);
  }

  /** Takes rows out of their targets again. Gives those from which that cannot be done, which are then of no use. */
  retract(batch: KpiBatch, steps: readonly Targets[], skipped: Skipped): Set<Subtotal> {
    const spoilt = new Set<Subtotal>();
    const times = Array.from(batch.rows, (row) => batch.times.get(row));
    this.apply(batch, steps, skipped, -1, (kpi, _, outcomes) => {
      const { measures } = this.kpis[kpi] as AggregateKpi;
      const table = this.tableOf(kpi);
      const operandsByRow = Array.from(outcomes, (outcome, row): readonly Operands[] => {
        if (outcome === Outcome.gives) {
          return [measures.readEvent(batch.values.data(row)).slice()];
        }
        return outcome === Outcome.givesOperands ? this.operandsAt(batch, row, kpi) : [];
      });
      for (const { rows, subtotals } of steps) {
        for (let at = 0; at < rows.length; at++) {
          const row = rows[at] as number;
          const subtotal = subtotals[at] as Subtotal;
          for (const operands of operandsByRow[row] as readonly Operands[]) {
            if (this.counts[this.countsAt(subtotal.slot, kpi)] === 0) {
              table.clear(subtotal.slot);
            } else if (!table.retract(subtotal.slot, operands, times[row] as bigint)) {
              spoilt.add(subtotal);
            }
          }
        }
      }
    });
    return spoilt;
  }

  countsOf({ table, slot }: Subtotal, kpi: number): Counts {
    const at = this.countsAt(slot, kpi);
    const counts = (table as Subtotals | undefined)?.counts;
    return { gave: counts?.[at] ?? 0, ignored: counts?.[at + 1] ?? 0 };
  }

  /** The counts as users see them, with each leaf once. */
  coverageOf(subtotal: Subtotal, kpi: number): Counts {
    const counts = this.countsOf(subtotal, kpi);
    const measure = counts.gave > 0 ? this.kpis[kpi]?.countedBy : undefined;
    const table = subtotal.table as Subtotals;
    return measure ? { ...counts, gave: table.tableOf(kpi).result(subtotal.slot, measure) as number } : counts;
  }

  /** The subtotal may lie in another table of the same KPIs. */
  resultOf(subtotal: Subtotal, kpi: number): Value {
    if (this.countsOf(subtotal, kpi).gave > 0) {
      return (subtotal.table as Subtotals).tableOf(kpi).result(subtotal.slot, 'value');
    }
    this.tableOf(kpi).clear(0);
    return this.kpis[kpi]?.definition.avoidZeroInResult ? null : this.tableOf(kpi).result(0, 'value');
  }

  resultsOf(subtotal: Subtotal): Value[] {
    return this.kpis.map((_, kpi) => this.resultOf(subtotal, kpi));
  }

  /** Null if nothing gave a value. */
  save(subtotal: Subtotal, kpi: number): Stored {
    return this.countsOf(subtotal, kpi).gave > 0 ? this.tableOf(kpi).save(subtotal.slot) : null;
  }

  /** Fills an empty subtotal. Throws if `saved` is no state of this KPI. */
  load({ slot }: Subtotal, kpi: number, saved: Stored, { gave, ignored }: Counts): void {
    this.counts.set([gave, ignored], this.countsAt(slot, kpi));
    if (saved !== null) {
      this.tableOf(kpi).mergeSaved(slot, saved as Stored[]);
      // Using it once here keeps a damaged state from failing in the middle of a pass.
      this.tableOf(kpi).result(slot, 'value');
    }
  }

  private operandsAt(batch: KpiBatch, row: number, kpi: number): readonly Operands[] {
    return (this.kpis[kpi] as AggregateKpi).operandsAt(batch, row, kpi);
  }

  private tableOf(kpi: number): AccumulatorTable {
    return this.tables[kpi] as AccumulatorTable;
  }

  private countsAt(slot: number, kpi: number): number {
    return 2 * (slot * this.kpis.length + kpi);
  }

  private increase(at: number, amount: number): void {
    this.counts[at] = (this.counts[at] as number) + amount;
  }

  /** Gives its cost. */
  private mergePart(into: Subtotal, part: Subtotal): number {
    const other = part.table as Subtotals | undefined;
    let cost = 1;
    into.addCounts(part);
    for (let kpi = 0; other && kpi < this.tables.length; kpi++) {
      const to = this.countsAt(into.slot, kpi);
      const from = this.countsAt(part.slot, kpi);
      const gave = other.counts[from] as number;
      this.increase(to, gave);
      this.increase(to + 1, other.counts[from + 1] as number);
      if (gave > 0) {
        this.tableOf(kpi).merge(into.slot, other.tableOf(kpi), part.slot);
        cost += other.tableOf(kpi).entriesOf(part.slot);
      }
    }
    return cost;
  }

  /** Reads each KPI in turn, counts the rows in or out, and has `change` do the same to the states. */
  private apply(
    batch: KpiBatch,
    steps: readonly Targets[],
    skipped: Skipped,
    sign: 1 | -1,
    change: (kpi: number, inputs: Inputs, outcomes: Uint8Array) => void
  ): void {
    const { stale, times } = batch;
    const outcomes = new Uint8Array(batch.rows.length);
    const names = new Uint8Array(outcomes.length).fill(Number(this.kpis.length === 0));
    this.kpis.forEach((each, kpi) => {
      const inputs = each.read(batch, kpi, outcomes);
      // A leaf that every KPI ignores makes no node exist, unless it only lacks a value and there is a default to show.
      const firstUnnaming = each.definition.defaultValue === undefined ? Outcome.ignored : Outcome.unrelated;
      for (let row = 0; row < outcomes.length; row++) {
        names[row] ||= Number((outcomes[row] as Outcome) < firstUnnaming);
      }
      skipped[kpi]?.forEach((row) => (outcomes[row] = Outcome.silent));
      for (const { rows, subtotals } of steps) {
        for (let at = 0; at < rows.length; at++) {
          const row = rows[at] as number;
          const outcome = outcomes[row] as Outcome;
          if (outcome !== Outcome.silent) {
            this.increase(
              this.countsAt((subtotals[at] as Subtotal).slot, kpi) + Number(outcome >= Outcome.ignored),
              sign
            );
          }
        }
      }
      change(kpi, inputs, outcomes);
    });
    for (const { rows, subtotals } of steps) {
      for (let at = 0; at < rows.length; at++) {
        const row = rows[at] as number;
        const subtotal = subtotals[at] as Subtotal;
        subtotal.leaves += sign;
        subtotal.stale += stale.size > 0 && stale.has(row) ? sign : 0;
        subtotal.naming += names[row] === 1 ? sign : 0;
        subtotal.noteTime(times.ms[row] as number, times.nanos[row] as number);
      }
    }
  }
}
