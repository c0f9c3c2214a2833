import { detach } from '../../values/grouping';
import { unlessRejected } from '../../values/unless-rejected';
import type { Fields } from '../../values/value';
import type { Feed } from '../plan/feed';
import type { Level } from '../plan/level';
import type { LevelKeys, TopologyPlan } from '../plan/plan';
import { combineGroups } from '../reports/combined';
import { type Report, dataOf } from '../reports/report';
import { NO_REPORT } from '../reports/store';
import type { ReportChanges, ReportTable } from '../reports/table';
import type { Sliced } from '../sliced';

import type { Cell, Node } from './cell';
import type { Graph } from './graph';
import { hasParents, ownValuesOf } from './parents';
import { Subtotal } from './subtotal';

/** The work of reading one report whole, compared with that of adding up one leaf. */
export const REPORT_COST = 10;

const NAMED = Subtotal.naming();

/**
 * Puts the reports of a level's stream on their nodes, and hangs those from the parents that they name. Gives the cells
 * whose leaves have to be tested again, as they have other parents now, or those have other values.
 */
export function* placeNodes(
  plan: TopologyPlan,
  graph: Graph,
  level: Level,
  table: ReportTable,
  { slots, ids, groups }: ReportChanges
): Sliced<Cell[]> {
  const tests = plan.kpis.withParents.filter((kpi) => kpi.level.index >= level.index);
  const changed: Cell[] = [];
  for (const [at, slot] of slots.entries()) {
    const several = groups.get(slot);
    const id = ids[at] as number;
    const leading = id === NO_REPORT ? undefined : table.store.get(id);
    const report = several ? combineGroups(plan.levelFeeds.get(level) as Feed, several).report : leading;
    const key = table.slots.keyOf(slot);
    const cell = graph.mainCell(level, key);
    const node = cell.node as Node;
    const before = { parents: cell.parents, values: tests.length > 0 ? ownValuesOf(node) : {} };
    placeNode(plan, graph, level, key, report);
    const isAsBefore = tests.every((kpi) =>
      kpi.level === level ? kpi.isSameParent(before.values, ownValuesOf(node)) : hasParents(cell, before.parents)
    );
    if (!isAsBefore) {
      changed.push(cell);
    }
    yield REPORT_COST * (several?.length ?? 1);
  }
  return changed;
}

function placeNode(plan: TopologyPlan, graph: Graph, level: Level, key: string, report: Report | undefined): void {
  const data = report ? dataOf(report) : {};
  // There are none if the report removes its node, or if an edit of the definition has left it without a place.
  const above = unlessRejected(() =>
    report && level.ownKey.one(data, level.name) === key && !level.removes(data)
      ? plan.keysAlong(plan.pathAbove(level), data)
      : undefined
  );
  const cell = graph.mainCell(level, key);
  const node = graph.node(level, key);
  graph.setReport(node, above && report?.json);
  graph.setLabel(node, above ? level.labelOf(data) : null);
  // With `limitResult` the report decides whether the key is kept, along every path and for every back end.
  graph.nodesWithKey(level, key).forEach(({ cells }) => cells.forEach((each) => graph.touch(each)));
  graph.give(cell, above && NAMED);
  graph.setParents(cell, above && report ? parentsOf(plan, graph, level, above, data, report.time) : [graph.root]);
}

function parentsOf(
  plan: TopologyPlan,
  graph: Graph,
  level: Level,
  above: readonly LevelKeys[],
  data: Fields,
  time: bigint
): Cell[] {
  const peers = level.linksOf(data).map((key) => graph.mainCell(level, key));
  if (plan.ignoresParents(level, data)) {
    return peers;
  }
  const namesMore = above.some(({ level: { key }, keys }) => keys.some((each) => each !== key.blank));
  return peers.length > 0 && !namesMore ? peers : [...peers, ...cellsAlong(graph, above, data, time)];
}

/** The cells of the lowest level, each below those of the next. */
export function cellsAlong(
  graph: Graph,
  path: readonly LevelKeys[],
  data: Fields,
  time: bigint,
  slot?: number
): Cell[] {
  return path.reduceRight(
    (parents: Cell[], { level, keys }) => {
      if (keys.length === 0) {
        return parents;
      }
      if (level.stream !== undefined) {
        return keys.map((key) => graph.mainCell(level, key));
      }
      const cells = keys.map((key) => graph.cellBelow(parents, level, key));
      if (cells.length === 1 && cells[0]?.node) {
        relabel(graph, cells[0].node, level.labelOf(data), time, slot);
      }
      return cells;
    },
    [graph.root]
  );
}

/** A node has the label of the newest result that gave one. */
export function relabel(graph: Graph, node: Node, label: string | null, time: bigint, slot?: number): void {
  if (label !== null && (node.labelTime === undefined || time >= node.labelTime)) {
    node.labelTime = time;
    node.labelSlot = slot;
    if (label !== node.label) {
      graph.setLabel(node, detach(label));
    }
  }
}
