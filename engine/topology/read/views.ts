import { type Coverage, MAX_LISTED_PARENTS, type NodeName, type TopologyNode } from '../../model/api/topologies';
import { formatEventTime } from '../../time/instant';
import { compareTexts } from '../../values/numbers';
import { Top } from '../../values/top';
import type { Fields, Value } from '../../values/value';
import type { Level } from '../plan/level';
import { NO_SLOT } from '../reports/key-slots';
import { Node, type Bucket, type Cell } from '../rollup/cell';
import type { Rollup } from '../rollup/rollup';
import { Subtotal } from '../rollup/subtotal';
import type { Subtotals } from '../rollup/subtotals';

import { KpiReader, type KpiSubject } from './kpi-reader';
import { type Leaf, LeafReader } from './leaf-reader';
import { firstPath, nodesAbove } from './paths';

/** Whatever is listed as a node. */
export type Member = Node | Leaf;

/** A node, or the slot of a leaf. */
export type Reference = Node | number;

const UNNAMED = '(none)';

/** Reads a rollup between two passes. */
export class Views {
  private readonly reader: LeafReader;
  private readonly kpis: KpiReader;

  constructor(readonly rollup: Rollup) {
    this.reader = new LeafReader(rollup.plan, rollup.leaves);
    this.kpis = new KpiReader(rollup);
  }

  *membersOf(level: Level): Generator<Member> {
    if (this.holdsLeaves(level)) {
      yield* this.reader.leavesAt(this.rollup.leaves.buckets.slots());
    }
    for (const node of this.rollup.graph.nodesOf(level).values()) {
      if (node.visible) {
        yield node;
      }
    }
  }

  /** A member that keeps nothing else in memory. `membersAt` makes it whole again. */
  referenceTo(member: Member): Reference {
    return member instanceof Node ? member : member.slot;
  }

  /** In the same order. Leaves that follow each other are read together. */
  *membersAt(references: readonly Reference[]): Generator<Member> {
    let slots: number[] = [];
    for (const reference of references) {
      if (reference instanceof Node) {
        yield* slots.length > 0 ? this.reader.leavesAt(slots) : [];
        yield reference;
        slots = [];
      } else {
        slots.push(reference);
      }
    }
    yield* slots.length > 0 ? this.reader.leavesAt(slots) : [];
  }

  countOf(level: Level): number {
    const { graph, leaves } = this.rollup;
    return graph.visibleCountOf(level) + (this.holdsLeaves(level) ? leaves.buckets.leafCount : 0);
  }

  find(level: Level, id: string): Member | undefined {
    const { graph, leaves } = this.rollup;
    const node = graph.nodesOf(level).get(id);
    if (node?.visible) {
      return node;
    }
    const slot = this.holdsLeaves(level) ? leaves.table.slots.findText(id) : NO_SLOT;
    return leaves.buckets.of(slot) && this.reader.leafAt(slot);
  }

  levelOf(member: Member): Level {
    return member instanceof Node ? member.level : (this.rollup.plan.leafLevel as Level);
  }

  idOf(member: Member): string {
    return member instanceof Node ? member.id : member.key;
  }

  /** The nodes and leaves directly below, each once. */
  *childrenOf(member: Member): Generator<Member> {
    const cells = new Set(member instanceof Node ? member.cells : []);
    yield* this.nodesBelow(member, cells);
    if (this.rollup.plan.leafLevel && !this.rollup.plan.leavesHaveNodes) {
      yield* this.reader.leavesAt(slotsIn(cells));
    }
  }

  /** Every node above, along any path. */
  ancestorsOf(member: Member): Set<Node> {
    return nodesAbove(member, this.cellsOf(member), 'all');
  }

  nameOf(member: Member): NodeName {
    const level = this.levelOf(member);
    const key = level.key.show(member.key);
    const isNode = member instanceof Node;
    const given = isNode ? (member.label ?? member.remoteLabel) : this.reader.labelOf(member);
    const label = given ?? (level.isRoot ? level.name : key || UNNAMED);
    const name = { level: level.name, id: this.idOf(member), key, label };
    return isNode && member.remote !== undefined ? { ...name, remote: member.remote } : name;
  }

  /** From the top. It follows `via` upwards for as long as each is a parent of the last, and then the first parents. */
  pathOf(member: Member, via: readonly Member[] = []): NodeName[] {
    const taken: Node[] = [];
    let top = member;
    for (const parent of via.toReversed()) {
      if (!(parent instanceof Node && this.parentsOf(top).has(parent))) {
        break;
      }
      taken.unshift((top = parent));
    }
    return [...firstPath(top, this.cellsOf(top)), ...taken].map((node) => this.nameOf(node));
  }

  /** A KPI's result, before any default. */
  resultOf(member: Member, kpi: string): Value {
    return this.kpis.resultOf(this.subjectOf(member), kpi);
  }

  /** Every KPI's result, before any default, in the plan's order. */
  resultsOf(member: Member): Value[] {
    return this.kpis.resultsOf(this.subjectOf(member));
  }

  /** Every KPI as it is shown. */
  kpisOf(member: Member): Fields {
    return this.kpis.kpisOf(this.subjectOf(member));
  }

  viewOf(member: Member, via?: readonly Member[]): TopologyNode {
    const { graph } = this.rollup;
    const subject = this.subjectOf(member);
    const { total, node } = subject;
    const { level, key, label, ...name } = this.nameOf(member);
    const defaults: string[] = [];
    const kpis = this.kpis.kpisOf(subject, (kpi) => defaults.push(kpi));
    const parents = this.parentsOf(member);
    return {
      level,
      key,
      label,
      kpis,
      ...(defaults.length > 0 && { defaults }),
      ...name,
      path: this.pathOf(member, via),
      ...(parents.size > 1 && { sharedBy: { total: parents.size, parents: this.firstNamesOf(parents) } }),
      coverage: Object.fromEntries([
        ...coverageOf(graph.subtotals, total),
        ...graph.overLevel.flatMap((subtotals, index) => coverageOf(subtotals, node?.overLevels?.[index])),
      ]),
      leaves: total.leaves,
      stale: total.stale,
      children: this.countChildren(member),
      missing: this.kpis.missingAt(node),
      updatedAt: total.newest === undefined ? null : formatEventTime(total.newest, 'some'),
    };
  }

  private parentsOf(member: Member): Set<Node> {
    return nodesAbove(member, this.cellsOf(member), 'nearest');
  }

  private firstNamesOf(nodes: ReadonlySet<Node>): NodeName[] {
    const first = new Top<Node>(
      MAX_LISTED_PARENTS,
      (one, other) => one.level.index - other.level.index || compareTexts(one.id, other.id)
    );
    nodes.forEach((node) => first.offer(node));
    return first.items().map((node) => this.nameOf(node));
  }

  private subjectOf(member: Member): KpiSubject {
    const node = member instanceof Node ? member : undefined;
    const total = member instanceof Node ? (member.total as Subtotal) : this.reader.subtotalOf(member);
    return { level: this.levelOf(member), key: member.key, total, node };
  }

  private countChildren(member: Member): number {
    const cells = new Set(member instanceof Node ? member.cells : []);
    let count = 0;
    for (const nodes = this.nodesBelow(member, cells); !nodes.next().done;) {
      count += 1;
    }
    for (const { buckets } of this.rollup.plan.leavesHaveNodes ? [] : cells) {
      count += buckets.reduce((sum, { leaves }) => sum + leaves.length, 0);
    }
    return count;
  }

  /** The nodes that come next below a node's `cells`. Those gain the cells between, which belong to no node. */
  private *nodesBelow(member: Member, cells: Set<Cell>): Generator<Node> {
    const seen = new Set<Node>();
    for (const cell of cells) {
      for (const child of cell.children) {
        const { node } = child;
        if (!node) {
          cells.add(child);
        } else if (node.visible && node !== member && !seen.has(node)) {
          // Most can be met only once, and a set of a million takes long to make.
          if (node.cells.size > 1 || child.parents.length > 1) {
            seen.add(node);
          }
          yield node;
        }
      }
    }
  }

  private holdsLeaves(level: Level): boolean {
    const { plan } = this.rollup;
    return level === plan.leafLevel && !plan.leavesHaveNodes;
  }

  private cellsOf(member: Member): Iterable<Cell> {
    return member instanceof Node ? member.cells : [(this.rollup.leaves.buckets.of(member.slot) as Bucket).cell];
  }
}

function* slotsIn(cells: Iterable<Cell>): Generator<number> {
  for (const { buckets } of cells) {
    for (const { leaves } of buckets) {
      yield* leaves;
    }
  }
}

function coverageOf(subtotals: Subtotals, subtotal = new Subtotal()): Array<[string, Coverage]> {
  return subtotals.kpis.map(({ name }, kpi) => [name, subtotals.coverageOf(subtotal, kpi)]);
}
