import { setField } from '../../values/fields';
import type { Fields } from '../../values/value';

import type { Node } from './cell';
import type { Kpis } from '../plan/kpis';
import type { Level } from '../plan/level';
import type { Plan } from '../plan/plan';
import { Tally } from './tally';
import type { Work } from '../work';

/** The work of evaluating one node's KPIs, compared with that of adding up one leaf. */
const NODE_COST = 10;

/** Sets the KPIs of some nodes of a level, where KPIs run over levels. The lower levels are up to date. */
export function* evaluateLevel({ kpis, levels }: Plan, level: Level, nodes: ReadonlySet<Node>): Work {
  const measures = kpis.overLevel[level.index] ?? [];
  for (const node of nodes) {
    const total = node.total as Tally;
    node.values = kpis.ofLeaves(total, node.ownRow);
    for (const lower of levels.slice(0, level.index)) {
      yield* evaluateOver(kpis, node, lower);
    }
    if (measures.length > 0) {
      const data = { ...level.key.fieldsOf(node.key), ...node.values };
      if (!kpis.names.includes('stale')) {
        setField(data, 'stale', total.stale > 0 && total.stale === total.leaves);
      }
      node.readings = measures.map((measure) => measure.readOrIgnore(data));
    }
    yield NODE_COST;
  }
  // Only now does every node of the level have its readings, which a node of a recursive level needs.
  for (const node of nodes) {
    yield* evaluateOver(kpis, node, level);
  }
}

function* evaluateOver(kpis: Kpis, node: Node, level: Level): Work {
  const measures = kpis.overLevel[level.index] ?? [];
  if (measures.length === 0) {
    return;
  }
  const tally = new Tally(measures);
  for (const member of yield* nodesAtOrBelow(node, level)) {
    tally.addReadings(member.readings, member.total?.newest ?? 0n);
    tally.addMissing(member.total?.missing ?? []);
    yield 1;
  }
  node.overTallies[level.index] = tally;
  kpis.evaluate(level.index, tally, node.values as Fields);
}

function* nodesAtOrBelow(top: Node, level: Level): Work<Set<Node>> {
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
