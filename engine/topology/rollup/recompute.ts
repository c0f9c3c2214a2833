import type { TopologyPlan } from '../plan/plan';
import type { Sliced } from '../sliced';

import type { Bucket, Cell, Node } from './cell';
import { placeDisputed } from './disputes';
import type { Graph } from './graph';
import type { Leaves } from './leaves';
import { evaluateLevel } from './over-levels';
import type { Subtotal } from './subtotal';

/** Brings up to date the touched cells and what lies above them, and nothing else. */
export function* recompute(
  plan: TopologyPlan,
  graph: Graph,
  leaves: Leaves,
  excludes: (node: Node) => boolean
): Sliced {
  const { outdated: buckets } = leaves.buckets;
  yield* leaves.addUp(graph.subtotals, emptied(graph, buckets));
  yield* placeDisputed(plan, graph, leaves);
  buckets.clear();
  const cells = yield* outdatedCells(plan, graph);
  const nodes = plan.levels.map(() => new Set<Node>());

  const ready = cells.filter(({ waitingFor }) => waitingFor === 0);
  for (let cell = ready.pop(); cell; cell = ready.pop()) {
    if (cell.needsSum) {
      yield* addUpCell(graph, cell);
      cell.needsSum = false;
      cell.parents.forEach((parent) => (parent.needsSum = true));
    }
    cell.waitingFor = undefined;
    if (cell.node) {
      cell.node.excluded = excludes(cell.node);
      nodes[cell.node.level.index]?.add(cell.node);
    }
    for (const parent of cell.parents) {
      parent.waitingFor = (parent.waitingFor ?? 0) - 1;
      if (parent.waitingFor === 0) {
        ready.push(parent);
      }
    }
    yield 1;
  }

  for (const level of plan.levels) {
    const outdated = nodes[level.index] ?? new Set();
    for (const node of outdated) {
      node.total = yield* addUp(graph, node, soleTreeOf(node) ?? (yield* treesOf(node)));
      const isUnmergedOwn = plan.definition.merge?.mergeResult === false && node.remote === undefined;
      graph.setVisible(node, (level.isRoot || node.total.naming > 0) && !node.excluded && !isUnmergedOwn);
      yield 1;
    }
    if (plan.kpis.runOverLevels) {
      yield* evaluateLevel(plan, graph, level, outdated);
    }
  }
}

/** Also removes the cells that have become empty, and counts what each of the others waits for. */
function* outdatedCells(plan: TopologyPlan, graph: Graph): Sliced<Cell[]> {
  const outdated = new Set<Cell>();
  while (!graph.isSettled) {
    for (const cell of graph.takeTouched()) {
      graph.removeIfEmpty(cell);
      outdated.add(cell);
      yield 1;
    }
  }
  const spread = new Set<Node>();
  const cells: Cell[] = [];
  for (const cell of outdated) {
    if (cell.removed) {
      continue;
    }
    cells.push(cell);
    cell.waitingFor ??= 0;
    for (const parent of cell.parents) {
      parent.waitingFor = (parent.waitingFor ?? 0) + 1;
      outdated.add(parent);
    }
    // A KPI over a level reads whole nodes, so a change along one path is felt along the node's other paths too.
    if (cell.node && plan.kpis.runOverLevels && !spread.has(cell.node)) {
      spread.add(cell.node);
      cell.node.cells.forEach((other) => outdated.add(other));
    }
    yield 1;
  }
  return cells;
}

function* emptied({ subtotals }: Graph, buckets: Iterable<Bucket>): Generator<Bucket> {
  for (const bucket of buckets) {
    subtotals.clear(bucket.subtotal);
    yield bucket;
  }
}

function* addUpCell(graph: Graph, cell: Cell): Sliced {
  const parts = cell.buckets.map(({ subtotal }) => subtotal);
  if (cell.given) {
    parts.unshift(cell.given);
  }
  cell.disputed?.forEach((subtotal) => parts.push(subtotal));
  let shared: Set<Cell> | undefined;
  for (const child of cell.children) {
    if (child.node?.excluded) {
      continue;
    }
    if (child.parents.length > 1) {
      (shared ??= new Set()).add(child);
    } else {
      parts.push(child.tree as Subtotal);
    }
    for (const below of child.shared ?? []) {
      (shared ??= new Set()).add(below);
      yield 1;
    }
  }
  graph.setShared(cell, shared);
  cell.tree = yield* addUp(graph, cell, parts);
}

function soleTreeOf({ cells }: Node): Subtotal[] | undefined {
  const [cell] = cells;
  return cells.size === 1 && !cell?.shared ? [cell?.tree as Subtotal] : undefined;
}

function* treesOf(node: Node): Sliced<Subtotal[]> {
  const trees = new Set<Cell>();
  for (const cell of node.cells) {
    // A back end's cell can hang from the front end's own cell of the same node, whose tree then holds it already.
    if (cell.parents.length !== 1 || cell.parents[0]?.node !== node) {
      trees.add(cell);
    }
    for (const below of cell.shared ?? []) {
      trees.add(below);
      yield 1;
    }
  }
  return Array.from(trees, ({ tree }) => tree as Subtotal);
}

/** A single part serves as it is. Several go into the holder's own sum. */
function* addUp({ subtotals }: Graph, holder: Cell | Node, parts: readonly Subtotal[]): Sliced<Subtotal> {
  if (parts.length === 1 && parts[0]) {
    holder.sum?.release();
    holder.sum = undefined;
    return parts[0];
  }
  holder.sum ??= subtotals.create();
  subtotals.clear(holder.sum);
  yield* subtotals.merge(holder.sum, parts);
  return holder.sum;
}
