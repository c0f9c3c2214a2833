import { BackEnds, type Round } from '../merge/back-ends';
import { type OwnCopies, OwnLeaves } from '../merge/own-leaves';
import type { RosterView } from '../merge/roster';
import type { TopologyPlan } from '../plan/plan';
import { LEAVES, type Reports } from '../reports/reports';
import type { ReportChanges, ReportTable } from '../reports/table';
import type { Sliced } from '../sliced';

import type { Node } from './cell';
import { CELL_BYTES, Graph, NODE_BYTES } from './graph';
import { LeafPlacement } from './leaf-placement';
import { Leaves } from './leaves';
import { applyLimit } from './limit';
import { placeNodes } from './node-placement';
import { recompute } from './recompute';

/** What one merge brought. */
export interface Merged {
  round: Round;
  own?: OwnCopies | undefined;
}

/**
 * Everything that is derived from the reports and from the back ends' answers. It changes only during a pass, which takes
 * the reports as they were when it began: a leaf that moves meanwhile is never counted twice, or not at all.
 */
export class Rollup {
  readonly graph: Graph;
  readonly backEnds: BackEnds;
  readonly leaves: Leaves;
  readonly own: OwnLeaves;
  private readonly placement: LeafPlacement;
  private readonly excludes: (node: Node) => boolean;
  private isInPass = false;
  private received: Merged | undefined;
  /** What the last pass went by. */
  private last: { nowMs: number; remotes: readonly string[]; round: Round } = {
    nowMs: 0,
    remotes: [],
    round: new Map(),
  };

  constructor(
    readonly plan: TopologyPlan,
    private readonly reports: Reports
  ) {
    this.graph = new Graph(plan);
    this.leaves = new Leaves(plan, this.graph, () => reports.tableNamed(LEAVES) as ReportTable);
    this.own = new OwnLeaves(plan.leafLevel?.name ?? '', this.leaves);
    this.placement = new LeafPlacement(plan, this.graph, this.leaves, this.own);
    this.backEnds = new BackEnds(plan, this.graph);
    this.excludes = applyLimit(plan, this.graph);
  }

  /** When a pass is next needed: at once, when a leaf turns stale, or never. */
  get dueAtMs(): number {
    return this.reports.isSettled && !this.received && this.graph.isSettled ? this.placement.nextStaleAtMs : -Infinity;
  }

  /** With what the next pass will need for the leaves and nodes that are new. */
  get bytes(): number {
    const { plan, graph, leaves, reports } = this;
    const held = graph.bytes + leaves.bytes + this.own.bytes;
    const unplaced = (table: string, placed: number): number => {
      const { keyCount = 0, unsettledCount = 0 } = reports.tableNamed(table) ?? {};
      return Math.max(0, Math.min(keyCount - placed, this.isInPass ? Infinity : unsettledCount));
    };
    let bytes = held + this.backEnds.bytes + this.placement.bytesPerLeaf * unplaced(LEAVES, leaves.count);
    for (const level of plan.levelFeeds.keys()) {
      bytes += (NODE_BYTES + CELL_BYTES) * unplaced(level.id, graph.nodesOf(level).size);
    }
    return Math.round(bytes);
  }

  get awaitsMerge(): boolean {
    return this.own.awaitsMerge && !this.received;
  }

  /** The rosters of the back ends whose leaves it holds. */
  get rosters(): RosterView[] {
    return this.last.remotes.flatMap((name) => this.last.round.get(name)?.rosters ?? []);
  }

  /** The next pass takes it. */
  receive(merged: Merged): void {
    this.received = merged;
  }

  /** Lets a reader see these answers in place of the last merge's, with all the own leaves beside them. */
  *supposing<Outcome>(round: Round, read: () => Sliced<Outcome>): Sliced<Outcome> {
    const [actual, superseded] = [this.last.round, this.own.superseded];
    const listed = (answers: Round): Round => new Map(this.last.remotes.map((name) => [name, answers.get(name)]));
    yield* this.show(listed(round), new Set());
    try {
      return yield* read();
    } finally {
      yield* this.show(listed(actual), superseded);
    }
  }

  *pass(nowMs: number): Sliced {
    const { graph, placement } = this;
    const changes = new Map(this.reports.intakes.map(({ table }) => [table.name, table.takeUnsettled()]));
    this.isInPass = true;
    const remotes = this.reports.listRemotes().map(({ name }) => name);
    const { received } = this;
    this.received = undefined;
    this.own.awaitsMerge &&= !received;
    const answers = [...(received?.round ?? this.last.round)].filter(([name]) => remotes.includes(name));
    this.last = { nowMs, remotes, round: new Map(answers) };
    for (const level of this.plan.levelFeeds.keys()) {
      const table = this.reports.tableNamed(level.id) as ReportTable;
      const changed = yield* placeNodes(this.plan, graph, level, table, changes.get(level.id) as ReportChanges);
      yield* this.leaves.buckets.outdateBelow(changed);
    }
    const ofLeaves = changes.get(LEAVES);
    if (ofLeaves) {
      yield* placement.place(ofLeaves, nowMs);
    }
    yield* placement.expire(nowMs);
    if (received?.own) {
      yield* placement.placeAgain(yield* this.own.follow(received.own), nowMs);
    }
    yield* this.backEnds.place(remotes, received?.round);
    yield* recompute(this.plan, graph, this.leaves, this.excludes);
    for (const { release } of changes.values()) {
      yield* release();
    }
    this.isInPass = false;
  }

  private *show(round: Round, superseded: Set<string>): Sliced {
    const { nowMs, remotes } = this.last;
    this.last = { nowMs, remotes, round };
    yield* this.placement.placeAgain(yield* this.own.leaveOut(superseded), nowMs);
    yield* this.backEnds.place(remotes, round);
    yield* recompute(this.plan, this.graph, this.leaves, this.excludes);
  }
}
