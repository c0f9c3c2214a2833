import type { Level } from '../plan/level';
import type { TopologyPlan } from '../plan/plan';

import type { Node } from './cell';
import type { Graph } from './graph';
import { Subtotal } from './subtotal';

/** Applies `limitResult`. Gives the test for the nodes that it leaves out. */
export function applyLimit(plan: TopologyPlan, graph: Graph): (node: Node) => boolean {
  const limit = plan.definition.merge?.limitResult ?? false;
  if (limit === false) {
    return () => false;
  }
  if (limit === true || limit.keys === undefined) {
    const isLimited = (level: Level): boolean =>
      limit === true ? level.stream !== undefined : level.name === limit.level;
    return ({ level, key }) => isLimited(level) && graph.nodesOf(level).get(key)?.report === undefined;
  }

  const level = plan.levels.find(({ name }) => name === limit.level) as Level;
  const keys = new Set(limit.keys.map((parts) => level.key.of([parts].flat())));
  const parents = plan.pathAbove(level).length === 0 ? [graph.root] : [];
  // A listed key is shown, with its default, even if nothing names it.
  keys.forEach((key) => graph.give(graph.addCell(graph.node(level, key), parents), Subtotal.naming()));
  return (node) => node.level === level && !keys.has(node.key);
}
