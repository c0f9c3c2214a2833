import type { Cell, Node } from './cell';
import type { Graph } from './graph';
import { evaluateLevel } from './over-levels';
import type { Plan } from '../plan/plan';
import { Tally } from './tally';
import type { Work } from '../work';

/** Brings up to date the touched cells and what lies above them, and nothing else. */
export function* recompute(plan: Plan, graph: Graph, excludes: (node: Node) => boolean): Work {
  const cells = yield* outdatedCells(plan, graph);
  const nodes = plan.levels.map(() => new Set<Node>());

  const ready = cells.filter(({ waitingFor }) => waitingFor === 0);
  for (let cell = ready.pop(); cell; cell = ready.pop()) {
    if (cell.needsSum) {
      yield* addUpCell(plan, cell);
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
  }

  for (const level of plan.levels) {
    const outdated = nodes[level.index] ?? new Set();
    for (const node of outdated) {
      node.total = soleTreeOf(node) ?? (yield* addUpNode(plan, node));
      const isUnmergedOwn = plan.definition.merge?.mergeResult === false && node.remote === undefined;
      node.visible = (level.isRoot || node.total.naming > 0) && !node.excluded && !isUnmergedOwn;
      yield 1;
    }
    if (plan.kpis.runOverLevels) {
      yield* evaluateLevel(plan, level, outdated);
    }
  }
}

/** Also removes the cells that have become empty, and counts what each of the others waits for. */
function* outdatedCells(plan: Plan, graph: Graph): Work<Cell[]> {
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

function* addUpCell({ kpis }: Plan, cell: Cell): Work {
  const parts = cell.given ? [cell.given] : [];
  for (const bucket of cell.buckets) {
    if (!bucket.tally) {
      bucket.tally = Tally.ofLeaves(kpis.overLeaves, bucket.leaves);
      yield bucket.leaves.length;
    }
    parts.push(bucket.tally);
  }
  let shared: Set<Cell> | undefined;
  for (const child of cell.children) {
    if (child.node?.excluded) {
      continue;
    }
    if (child.parents.length > 1) {
      (shared ??= new Set()).add(child);
    } else {
      parts.push(child.tree as Tally);
    }
    for (const below of child.shared ?? []) {
      (shared ??= new Set()).add(below);
      yield 1;
    }
  }
  cell.shared = shared;
  cell.tree = yield* Tally.sum(kpis.overLeaves, parts);
}

function soleTreeOf({ cells }: Node): Tally | undefined {
  const [cell] = cells;
  return cells.size === 1 && !cell?.shared ? cell?.tree : undefined;
}

function* addUpNode({ kpis }: Plan, node: Node): Work<Tally> {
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
  return yield* Tally.sum(
    kpis.overLeaves,
    [...trees].map(({ tree }) => tree as Tally)
  );
}
