import { labelText } from '../plan/level';
import type { TopologyPlan } from '../plan/plan';
import { type LeafBatch, LeafRun, type Leaves } from '../rollup/leaves';
import { type Subtotal, Targets } from '../rollup/subtotal';
import { Subtotals } from '../rollup/subtotals';

/** A leaf has no object in the rollup, to save memory. This one lasts for a read. */
export interface Leaf {
  readonly slot: number;
  readonly key: string;
  /** The leaves that are read with it, and its place among them. */
  readonly run: LeafRun;
  readonly row: number;
}

/** Reads the labels and KPIs of single leaves. A run is read when one of its leaves is first asked about. */
export class LeafReader {
  private current: { run: LeafRun; batch: LeafBatch; subtotals?: Subtotal[] } | undefined;

  constructor(
    private readonly plan: TopologyPlan,
    private readonly leaves: Leaves
  ) {}

  *leavesAt(slots: Iterable<number>): Generator<Leaf> {
    let run = new LeafRun(this.leaves.table);
    for (const slot of slots) {
      this.leaves.pushTo(run, slot);
      if (run.isFull) {
        yield* this.leavesOf(run);
        run = new LeafRun(this.leaves.table);
      }
    }
    yield* this.leavesOf(run);
  }

  leafAt(slot: number): Leaf {
    const [leaf] = this.leavesAt([slot]);
    return leaf as Leaf;
  }

  labelOf({ run, row }: Leaf): string | null {
    const field = this.plan.leafLevel?.labelFields[0];
    return field === undefined ? null : labelText(this.read(run).batch.reported.column(field).value(row));
  }

  subtotalOf({ run, row }: Leaf): Subtotal {
    const current = this.read(run);
    if (!current.subtotals) {
      const table = new Subtotals(this.plan.kpis.overLeaves);
      const targets = new Targets();
      run.slots.forEach((_, each) => targets.push(each, table.create()));
      table.add({ ...current.batch, standAlone: true }, [targets]);
      current.subtotals = targets.subtotals;
    }
    return current.subtotals[row] as Subtotal;
  }

  private read(run: LeafRun): NonNullable<LeafReader['current']> {
    if (this.current?.run !== run) {
      this.current = { run, batch: this.leaves.read(run) };
    }
    return this.current;
  }

  private leavesOf(run: LeafRun): Leaf[] {
    const { slots } = this.leaves.table;
    return run.slots.map((slot, row) => ({ slot, key: slots.keyOf(slot), run, row }));
  }
}
