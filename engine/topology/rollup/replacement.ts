import type { Bucket, Cell } from './cell';
import type { Graph } from './graph';
import type { LeafBatch, LeafRun, Leaves } from './leaves';
import { type Subtotal, Targets } from './subtotal';

/** Leaves that have just been placed. */
export interface Replacement {
  run: LeafRun;
  batch: LeafBatch;
  /** The former versions of those that stayed in their cells, and the row in `run` of each. */
  former: LeafRun;
  stayers: readonly number[];
}

/**
 * Brings the subtotals above some leaves up to date in place. The new versions are added, and then the former ones
 * are taken out: in this order a maximum can rise, so that the old one can go.
 * From where that cannot be done, as for the holder of a maximum, cells are added up anew.
 */
export function replaceAbove(graph: Graph, leaves: Leaves, { run, batch, former, stayers }: Replacement): void {
  const { subtotals } = graph;
  const { buckets } = leaves;
  const placedIn = run.slots.map((slot) => {
    const bucket = buckets.of(slot);
    return bucket && buckets.outdated.size > 0 && buckets.outdated.has(bucket) ? undefined : bucket;
  });
  const stayedIn = stayers.map((row) => placedIn[row]);
  if (!stayedIn.some((bucket) => bucket !== undefined)) {
    return subtotals.add(batch, targetsAbove(placedIn));
  }

  // Some operations can take nothing back, so a value that has not changed is left where it is.
  const before = leaves.read(former);
  const unchanged = subtotals.kpis.map((kpi) => {
    const isSame = kpi.sameIn(before, batch);
    return [...stayers.keys()].filter((row) => isSame(row, stayers[row] as number));
  });
  const unchangedNow = unchanged.map((rows) => rows.map((row) => stayers[row] as number));
  subtotals.add(batch, targetsAbove(placedIn), unchangedNow);
  const spoilt = subtotals.retract(before, targetsAbove(stayedIn), unchanged);
  for (const bucket of stayedIn) {
    if (bucket && spoilt.has(bucket.subtotal)) {
      buckets.outdate(bucket);
    } else if (bucket) {
      graph.revisit(bucket.cell);
      touchLowest(graph, bucket.cell, spoilt);
    }
  }
}

/** For each step upwards, the subtotal there of each row that still has one. */
function targetsAbove(buckets: ReadonlyArray<Bucket | undefined>): Targets[] {
  const steps = [new Targets()];
  for (let row = 0; row < buckets.length; row++) {
    const bucket = buckets[row];
    if (!bucket) {
      continue;
    }
    let below = bucket.subtotal;
    steps[0]?.push(row, below);
    for (let cell: Cell | undefined = bucket.cell, step = 1; cell && !cell.needsSum; cell = treeParentOf(cell)) {
      // A cell with a single part has that part's very subtotal.
      if (cell.tree !== below) {
        below = cell.tree as Subtotal;
        (steps[step++] ??= new Targets()).push(row, below);
      }
    }
  }
  return steps;
}

function touchLowest(graph: Graph, from: Cell, spoilt: ReadonlySet<Subtotal>): void {
  for (let cell: Cell | undefined = from; spoilt.size > 0 && cell && !cell.needsSum; cell = treeParentOf(cell)) {
    if (spoilt.has(cell.tree as Subtotal)) {
      graph.touch(cell);
    }
  }
}

function treeParentOf({ parents, node, needsSum }: Cell): Cell | undefined {
  return parents.length === 1 && !needsSum && !node?.excluded ? parents[0] : undefined;
}
