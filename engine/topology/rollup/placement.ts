import type { Fields } from '../../values/value';

import type { Cell, Leaf, Node } from './cell';
import type { Feed } from '../plan/feed';
import type { Graph } from './graph';
import type { Level } from '../plan/level';
import { IGNORED, type Reading } from '../plan/measure';
import { OwnLeaves, type OwnCopies } from '../merge/own-leaves';
import type { Plan, Step } from '../plan/plan';
import { reviseAbove } from './revision';
import type { Row } from '../leaves/row';
import { Tally } from './tally';
import { unlessRejected } from '../../values/unless-rejected';
import { oldestSeenAtMs, combineGroups, type Combined } from '../leaves/combined';
import type { Work } from '../work';

/** The work of reading one row, compared with that of adding up one leaf. */
export const ROW_COST = 10;

/** Puts rows where they belong in the graph. */
export class Placement {
  /** No leaf turns stale before this. */
  nextStaleAtMs = Infinity;
  readonly own: OwnLeaves;
  private readonly named: Tally;

  constructor(
    private readonly plan: Plan,
    private readonly graph: Graph
  ) {
    this.own = new OwnLeaves(plan.leafLevel?.name ?? '', graph);
    this.named = Tally.naming(plan.kpis.overLeaves);
  }

  placeLeaf(key: string, held: Row | null, nowMs: number): void {
    const { plan, graph } = this;
    const { leafLevel, leafFeed } = plan;
    const combined = held && leafFeed && combineGroups(leafFeed, held, nowMs - plan.staleAfterMs);
    const found = combined && leafLevel && this.read(combined, key, leafLevel, 'key', plan.leafPath);
    if (!combined || !(found || unlessRejected(() => leafLevel?.removes(combined.data)))) {
      this.own.forget(key);
      graph.dropLeaf(key);
      return;
    }
    if (!this.own.admit(key, combined.row, !found) || !found) {
      graph.dropLeaf(key);
      return;
    }
    const { row, groups } = combined;
    const stale = row.seenAtMs + plan.staleAfterMs <= nowMs;
    if (!stale) {
      this.nextStaleAtMs = Math.min(this.nextStaleAtMs, oldestSeenAtMs(row) + plan.staleAfterMs);
    }
    const data = plan.asFresh(found.data);
    const remains = stale ? plan.remainsOf(data) : undefined;
    const readings = plan.kpis.overLeaves.map((measure) =>
      groups && !stale
        ? measure.readGroups(groups, data, (own) => plan.asFresh(own))
        : measure.readOrIgnore(data, remains)
    );
    const cell = this.formerCell(key, found.steps, data, row.time) ?? this.jointCell(found.steps, data, row.time);
    const names = this.names(readings, data);
    const leaf: Leaf = { key, row, label: leafLevel.labelOf(data), stale, names, readings, bucket: undefined };
    const former = graph.putLeaf(leaf, cell);
    if (former?.bucket) {
      reviseAbove(graph, former.bucket, former, leaf);
    }
  }

  placeNode(level: Level, key: string, row: Row | null): void {
    const { plan, graph } = this;
    const combined = row && combineGroups(plan.levelFeeds.get(level) as Feed, row);
    const found = combined && this.read(combined, key, level, 'ownKey', plan.pathAbove(level));
    const home = graph.home(level, key);
    const node = graph.node(level, key);
    node.row = found?.row.json;
    node.label = found ? level.labelOf(found.data) : null;
    // With `limitResult` the row decides whether the key is kept, along every path and for every back end.
    graph.nodesWithKey(level, key).forEach(({ cells }) => cells.forEach((cell) => graph.touch(cell)));
    graph.give(home, found ? this.named : undefined);
    graph.setParents(home, found ? this.parentsOf(level, found.steps, found.data, found.row.time) : [graph.root]);
  }

  /** Takes out the own leaves of which a back end has a newer copy, and puts back the others. */
  *follow(merged: OwnCopies, nowMs: number): Work {
    const before = this.own.yielding;
    yield* this.own.follow(merged);
    yield* this.placeAgain(before, nowMs);
  }

  *leaveOut(keys: Set<string>, nowMs: number): Work {
    const before = this.own.yielding;
    this.own.yielding = keys;
    yield* this.placeAgain(before, nowMs);
  }

  *expire(nowMs: number): Work {
    if (nowMs < this.nextStaleAtMs) {
      return;
    }
    this.nextStaleAtMs = Infinity;
    for (const { leaves } of this.graph.buckets) {
      // A leaf leaves its bucket if the group that placed it turns stale.
      for (const { key, row, stale } of [...leaves]) {
        const staleAtMs = stale ? Infinity : oldestSeenAtMs(row) + this.plan.staleAfterMs;
        if (staleAtMs <= nowMs) {
          this.placeLeaf(key, row, nowMs);
          yield ROW_COST;
        } else {
          this.nextStaleAtMs = Math.min(this.nextStaleAtMs, staleAtMs);
        }
      }
      yield 1;
    }
  }

  private *placeAgain(yieldedBefore: ReadonlySet<string>, nowMs: number): Work {
    const { own } = this;
    for (const key of [...yieldedBefore, ...own.yielding]) {
      const hasChanged = yieldedBefore.has(key) !== own.yielding.has(key);
      if (hasChanged) {
        this.placeLeaf(key, own.rowOf(key) ?? null, nowMs);
      }
      yield hasChanged ? ROW_COST : 1;
    }
  }

  /** Nothing for a row that removes its subject, or that an edit of the definition has left without a place. */
  private read(
    { row, data }: Combined,
    key: string,
    level: Level,
    reader: 'key' | 'ownKey',
    path: readonly Level[]
  ): { row: Row; data: Fields; steps: Step[] } | undefined {
    return unlessRejected(() => {
      const fits = level[reader].one(data, level.name) === key && !level.removes(data);
      return fits ? { row, data, steps: this.plan.stepsOf(path, data) } : undefined;
    });
  }

  /** A leaf that every KPI ignores makes no node exist, unless it only lacks a reading and there is a default to show. */
  private names(readings: readonly Reading[], data: Fields): boolean {
    return (
      readings.length === 0 ||
      readings.some((reading) => reading !== IGNORED) ||
      this.plan.kpis.overLeaves.some(
        ({ definition, selection }) => definition.defaultValue !== undefined && !selection.dropsLeaf(data)
      )
    );
  }

  private parentsOf(level: Level, steps: readonly Step[], data: Fields, time: bigint): Cell[] {
    const peers = level.linksOf(data).map((key) => this.graph.home(level, key));
    if (this.plan.ignoresParents(level, data)) {
      return peers;
    }
    const namesMore = steps.some((step) => step.keys.some((key) => key !== step.level.key.blank));
    return peers.length > 0 && !namesMore ? peers : [...peers, ...this.cellsOf(steps, data, time)];
  }

  /** Most results leave a leaf where it is, and checking that is quicker than looking each level up. */
  private formerCell(key: string, steps: readonly Step[], data: Fields, time: bigint): Cell | undefined {
    const former = this.graph.leaves.get(key)?.bucket?.cell;
    let cell = former;
    for (const { level, keys } of steps) {
      if (cell?.node?.level !== level || keys.length !== 1 || cell.node.key !== keys[0]) {
        return undefined;
      }
      if (level.stream !== undefined) {
        return former;
      }
      relabel(cell.node, level.labelOf(data), time);
      cell = cell.parents.length === 1 ? cell.parents[0] : undefined;
    }
    return cell === this.graph.root ? former : undefined;
  }

  private jointCell(steps: readonly Step[], data: Fields, time: bigint): Cell {
    const cells = this.cellsOf(steps, data, time);
    return cells.length === 1 && cells[0] ? cells[0] : this.graph.cellBelow(cells);
  }

  /** The cells of the lowest step, each below those of the next. */
  private cellsOf(steps: readonly Step[], data: Fields, time: bigint): Cell[] {
    return steps.reduceRight(
      (parents: Cell[], { level, keys }) => {
        if (keys.length === 0) {
          return parents;
        }
        if (level.stream !== undefined) {
          return keys.map((key) => this.graph.home(level, key));
        }
        const cells = keys.map((key) => this.graph.cellBelow(parents, level, key));
        if (cells.length === 1 && cells[0]?.node) {
          relabel(cells[0].node, level.labelOf(data), time);
        }
        return cells;
      },
      [this.graph.root]
    );
  }
}

function relabel(node: Node, label: string | null, time: bigint): void {
  if (label !== null && (node.labelTime === undefined || time >= node.labelTime)) {
    node.label = label;
    node.labelTime = time;
  }
}
