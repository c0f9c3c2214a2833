import { ParentKpi } from '../plan/parent-kpi';
import type { TopologyPlan } from '../plan/plan';
import type { Sliced } from '../sliced';

import type { Bucket, Cell } from './cell';
import type { Graph } from './graph';
import { LeafRun, type Leaves } from './leaves';
import { Parents } from './parents';
import type { Subtotal } from './subtotal';
import type { Subtotals } from './subtotals';

/** The work of testing one leaf against its parents, compared with that of adding it up. */
const TEST_COST = 5;

/**
 * A leaf is disputed if it passes a KPI's test against some of its parents, and fails it against others. Its own cell
 * then gets nothing for passing. That goes to a cell that lies below only the parents that it passes, so it counts in
 * those and once in each node above them, here and on any front end.
 */
export function* placeDisputed({ kpis }: TopologyPlan, graph: Graph, leaves: Leaves): Sliced {
  for (const bucket of kpis.withParents.length > 0 ? leaves.buckets.outdated : []) {
    // One for all buckets would hold the values of every parent at once.
    const parents = new Parents();
    const hasSeveral = kpis.withParents.some(({ level }) => parents.above(bucket.cell, level).length > 1);
    graph.setDisputed(bucket, hasSeveral ? addUpDisputed(graph, leaves, bucket, graph.subtotals) : undefined);
    yield hasSeveral ? TEST_COST * bucket.leaves.length : 1;
  }
}

/** What the disputed ones among some leaves of a cell give, by the cell that it goes to. */
export function addUpDisputed(
  graph: Graph,
  leaves: Leaves,
  { cell, leaves: slots }: Pick<Bucket, 'cell' | 'leaves'>,
  into: Subtotals
): Map<Cell, Subtotal> {
  const run = new LeafRun(leaves.table);
  slots.forEach((slot) => leaves.pushTo(run, slot));
  const parents = new Parents();
  const batch = leaves.read(run, parents);
  const subtotals = new Map<Cell, Subtotal>();
  into.kpis.forEach((kpi, index) => {
    if (!(kpi instanceof ParentKpi)) {
      return;
    }
    kpi.read(batch, index, new Uint8Array(slots.length));
    for (const row of batch.rows) {
      for (const { operands, passed } of kpi.disputesAt(row)) {
        const target = parents.cellThrough(graph, cell, kpi.level, passed) as Cell;
        const subtotal = subtotals.get(target) ?? into.create();
        subtotals.set(target, subtotal);
        into.addOperands(subtotal, index, operands, batch.times.get(row));
      }
    }
  });
  return subtotals;
}
