import type { Coverage, NodeName, TopologyNode } from '../../model/api/topologies';
import { formatInstant } from '../../time/instant';
import { fieldReader } from '../../values/fields';
import type { Fields, Value } from '../../values/value';

import { Node, type Cell, type Leaf } from '../rollup/cell';
import type { Level } from '../plan/level';
import type { Measure } from '../plan/measure';
import type { Rollup } from '../rollup/rollup';
import { Tally } from '../rollup/tally';

/** Whatever is listed as a node: a leaf has no Node of its own, to save memory. */
export type Member = Node | Leaf;

const NO_KEY = '(none)';

/** Reads a rollup between two passes. */
export class Views {
  constructor(readonly rollup: Rollup) {}

  *membersOf(level: Level): Generator<Member> {
    const { plan, graph } = this.rollup;
    if (level === plan.leafLevel && !plan.leavesHaveNodes) {
      yield* graph.leaves.values();
    }
    for (const node of graph.nodesOf(level).values()) {
      if (node.visible) {
        yield node;
      }
    }
  }

  countOf(level: Level): number {
    const { plan, graph } = this.rollup;
    let count = level === plan.leafLevel && !plan.leavesHaveNodes ? graph.leaves.size : 0;
    graph.nodesOf(level).forEach(({ visible }) => (count += Number(visible)));
    return count;
  }

  find(level: Level, id: string): Member | undefined {
    const { plan, graph } = this.rollup;
    const node = graph.nodesOf(level).get(id);
    if (node?.visible) {
      return node;
    }
    return level === plan.leafLevel && !plan.leavesHaveNodes ? graph.leaves.get(id) : undefined;
  }

  levelOf(member: Member): Level {
    return member instanceof Node ? member.level : (this.rollup.plan.leafLevel as Level);
  }

  idOf(member: Member): string {
    return member instanceof Node ? member.id : member.key;
  }

  /** The nodes and leaves directly below, each once. */
  *childrenOf(member: Member): Generator<Member> {
    const nodes = new Set<Node>();
    for (const cell of this.cellsAround(member, nodes)) {
      for (const { leaves } of this.rollup.plan.leavesHaveNodes ? [] : cell.buckets) {
        yield* leaves;
      }
    }
    yield* nodes;
  }

  /** Every node above, along any path. */
  ancestorsOf(member: Member): Set<Node> {
    const cells = new Set(cellsOf(member));
    const nodes = new Set<Node>();
    for (const { node, parents } of cells) {
      if (node && node !== member && node.visible) {
        nodes.add(node);
      }
      (node?.excluded ? [] : parents).forEach((parent) => cells.add(parent));
    }
    return nodes;
  }

  nameOf(member: Member): NodeName {
    const level = this.levelOf(member);
    const key = level.key.show(member.key);
    const isNode = member instanceof Node;
    const label = member.label ?? (isNode ? member.remoteLabel : null) ?? (level.isRoot ? level.name : key || NO_KEY);
    const name = { level: level.name, id: this.idOf(member), key, label };
    return isNode && member.remote !== undefined ? { ...name, remote: member.remote } : name;
  }

  pathOf(member: Member): NodeName[] {
    const path: Node[] = [];
    for (let cell = firstOf(cellsOf(member)); cell; cell = firstOf(cell.parents)) {
      if (cell.node?.visible && cell.node !== member && cell.node !== path[0]) {
        path.unshift(cell.node);
      }
    }
    return path.map((node) => this.nameOf(node));
  }

  /** A KPI's result, before any default. */
  resultOf(member: Member, kpi: string): Value {
    return this.resultsOf(member, this.totalOf(member)).result(kpi);
  }

  /** Every KPI as it is shown. */
  kpisOf(member: Member, total = this.totalOf(member)): Fields {
    const { plan } = this.rollup;
    const { result, withheld } = this.resultsOf(member, total);
    const shown = plan.definition.kpis.map(({ name, defaultValue = null }) => [
      name,
      withheld || !plan.kpis.appliesTo(name, this.levelOf(member)) ? null : (result(name) ?? defaultValue),
    ]);
    return Object.fromEntries(shown);
  }

  viewOf(member: Member): TopologyNode {
    const { kpis } = this.rollup.plan;
    const total = this.totalOf(member);
    const overTallies = member instanceof Node ? member.overTallies : [];
    const { level, key, label, ...name } = this.nameOf(member);
    return {
      level,
      key,
      label,
      kpis: this.kpisOf(member, total),
      ...name,
      path: this.pathOf(member),
      coverage: Object.fromEntries([
        ...coverageOf(kpis.overLeaves, total),
        ...kpis.overLevel.flatMap((measures, index) => coverageOf(measures, overTallies[index])),
      ]),
      leaves: total.leaves,
      stale: total.stale,
      children: this.countChildren(member),
      missing: this.missingAt(member),
      updatedAt: total.newest === undefined ? null : formatInstant(total.newest),
    };
  }

  private totalOf(member: Member): Tally {
    return member instanceof Node
      ? (member.total as Tally)
      : Tally.ofLeaves(this.rollup.plan.kpis.overLeaves, [member]);
  }

  private resultsOf(member: Member, total: Tally): { result(kpi: string): Value; withheld: boolean } {
    const { kpis, definition } = this.rollup.plan;
    const withheld = !definition.merge?.allowPartial && this.missingAt(member).length > 0;
    const node = member instanceof Node ? member : undefined;
    const values = node?.values ?? kpis.ofLeaves(total, node?.ownRow);
    const applies = (kpi: string): boolean => !withheld && kpis.appliesTo(kpi, this.levelOf(member));
    return { result: (kpi) => (applies(kpi) ? (fieldReader(kpi)(values) ?? null) : null), withheld };
  }

  private missingAt(member: Member): string[] {
    if (!(member instanceof Node)) {
      return [];
    }
    const { remote, total, overTallies } = member;
    const unknown = this.rollup.backEnds.missingEverywhere.filter(
      (name) => remote === undefined || name.startsWith(`${remote}/`)
    );
    return [...new Set([...unknown, ...[total, ...overTallies].flatMap((tally) => tally?.missing ?? [])])].sort();
  }

  private countChildren(member: Member): number {
    const nodes = new Set<Node>();
    const cells = this.cellsAround(member, nodes);
    let count = nodes.size;
    for (const { buckets } of this.rollup.plan.leavesHaveNodes ? [] : cells) {
      count += buckets.reduce((sum, { leaves }) => sum + leaves.length, 0);
    }
    return count;
  }

  /** A node's cells, and those below that belong to no other node. The nodes that come next go into `children`. */
  private cellsAround(member: Member, children: Set<Node>): Set<Cell> {
    const cells = new Set(member instanceof Node ? member.cells : []);
    for (const cell of cells) {
      for (const child of cell.children) {
        if (!child.node) {
          cells.add(child);
        } else if (child.node.visible && child.node !== member) {
          children.add(child.node);
        }
      }
    }
    return cells;
  }
}

function cellsOf(member: Member): Iterable<Cell> {
  return member instanceof Node ? member.cells : member.bucket ? [member.bucket.cell] : [];
}

/** The choice depends on names alone, so that a path is the same after a restart. */
function firstOf(cells: Iterable<Cell>): Cell | undefined {
  const [first, ...others] = cells;
  if (others.length === 0 || !first) {
    return first;
  }
  return others.reduce((best, cell) => (orderOf(cell) < orderOf(best) ? cell : best), first);
}

/** Cells that are shown come first, then those nearest the leaves, and those with no parent last. */
function orderOf(cell: Cell): string {
  const step = (node: Cell['node']): string => (node?.visible ? `${node.level.index.toString(16)}${node.id}` : '~');
  const above = cell.parents.map(({ node }) => step(node === cell.node ? undefined : node)).sort()[0] ?? '~~';
  return `${step(cell.node)}\0${above}`;
}

function coverageOf(measures: readonly Measure[], tally: Tally | undefined): Array<[string, Coverage]> {
  return measures.map(({ name }, index) => [
    name,
    { gave: tally?.gave[index] ?? 0, ignored: tally?.ignored[index] ?? 0 },
  ]);
}
