import { batchOf } from '../../batch/batch';
import { ObjectEvents } from '../../batch/events';
import { Times } from '../../batch/times';
import type { Fields } from '../../values/value';
import { plainBatch } from '../plan/aggregate-kpi';
import type { Kpis } from '../plan/kpis';
import type { Level } from '../plan/level';
import type { TopologyPlan } from '../plan/plan';
import type { Sliced } from '../sliced';

import type { Node } from './cell';
import type { Graph } from './graph';
import { type Subtotal, Targets } from './subtotal';
import type { Subtotals } from './subtotals';

/** The work of evaluating one node's KPIs, compared with that of adding up one leaf. */
const NODE_COST = 10;
const NODES_PER_BATCH = 256;

/** Sets the KPIs of some nodes of a level, where KPIs run over levels. The lower levels are up to date. */
export function* evaluateLevel(
  { kpis, levels }: TopologyPlan,
  graph: Graph,
  level: Level,
  outdated: ReadonlySet<Node>
): Sliced {
  const nodes = [...outdated];
  for (const node of nodes) {
    node.values = kpis.ofLeaves(graph.subtotals.resultsOf(node.total as Subtotal), node.anyReport);
    for (const lower of levels.slice(0, level.index)) {
      yield* evaluateOver(kpis, graph, node, lower);
    }
    yield NODE_COST;
  }
  const subtotals = graph.overLevel[level.index] as Subtotals;
  if (subtotals.kpis.length === 0) {
    return;
  }
  for (let from = 0; from < nodes.length; from += NODES_PER_BATCH) {
    setShares(kpis, subtotals, nodes.slice(from, from + NODES_PER_BATCH));
    yield NODES_PER_BATCH;
  }
  // Only now does every node of the level have its share, which a node of a recursive level needs.
  for (const node of nodes) {
    yield* evaluateOver(kpis, graph, node, level);
  }
}

function setShares(kpis: Kpis, subtotals: Subtotals, nodes: readonly Node[]): void {
  const times = new Times(nodes.length);
  const targets = new Targets();
  const objects = nodes.map((node, row) => {
    const total = node.total as Subtotal;
    times.set(row, total.newest ?? 0n);
    subtotals.clear((node.share ??= subtotals.create()));
    node.share.missing = total.missing;
    targets.push(row, node.share);
    return kpis.asRow(node.level, node.key, total, node.values as Fields);
  });
  subtotals.add(plainBatch(batchOf(new ObjectEvents(objects)), times), [targets]);
}

function* evaluateOver(kpis: Kpis, graph: Graph, node: Node, level: Level): Sliced {
  const subtotals = graph.overLevel[level.index] as Subtotals;
  if (subtotals.kpis.length === 0) {
    return;
  }
  const members = yield* nodesAtOrBelow(node, level);
  const subtotal = ((node.overLevels ??= [])[level.index] ??= subtotals.create());
  subtotals.clear(subtotal);
  yield* subtotals.merge(
    subtotal,
    Array.from(members, ({ share }) => share as Subtotal)
  );
  kpis.evaluate(level.index, subtotals.resultsOf(subtotal), node.values as Fields);
}

function* nodesAtOrBelow(top: Node, level: Level): Sliced<Set<Node>> {
  const nodes = new Set<Node>();
  const cells = new Set(top.cells);
  for (const { node, children, peers } of cells) {
    if (node?.level === level && node.visible) {
      nodes.add(node);
    }
    for (const child of node?.level !== level || peers > 0 ? children : []) {
      if (child.node ? child.node.level.index >= level.index && !child.node.excluded : child.children.size > 0) {
        cells.add(child);
      }
    }
    yield 1;
  }
  return nodes;
}
