import type { Bucket, Cell, Leaf } from './cell';
import type { Graph } from './graph';

/**
 * The short way for a leaf that changed and stayed in its place: its old readings are taken out of each tally above
 * it, and the new ones put in. From where that cannot be done, as for the holder of a maximum, cells are added up anew.
 */
export function reviseAbove(graph: Graph, bucket: Bucket, before: Leaf, after: Leaf): void {
  let revised = bucket.tally;
  if (!revised?.revise(before, after)) {
    bucket.tally = undefined;
    graph.touch(bucket.cell);
    return;
  }
  graph.revisit(bucket.cell);
  for (let cell: Cell | undefined = bucket.cell; cell && !cell.needsSum; cell = treeParentOf(cell)) {
    // A cell with a single part has that part's very tally.
    if (cell.tree !== revised && !cell.tree?.revise(before, after)) {
      graph.touch(cell);
    }
    revised = cell.tree;
  }
}

function treeParentOf({ parents, node, needsSum }: Cell): Cell | undefined {
  return parents.length === 1 && !needsSum && !node?.excluded ? parents[0] : undefined;
}
