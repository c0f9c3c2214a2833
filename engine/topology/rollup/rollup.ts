import { BackEnds, type Round } from '../merge/back-ends';
import type { Facts } from '../leaves/facts';
import type { Node } from './cell';
import { Graph } from './graph';
import { applyLimit } from './limit';
import type { OwnCopies, OwnLeaves } from '../merge/own-leaves';
import { Placement, ROW_COST } from './placement';
import type { Plan } from '../plan/plan';
import { recompute } from './recompute';
import type { RosterView } from '../merge/roster';
import type { Work } from '../work';

/** What one merge brought. */
export interface Merged {
  round: Round;
  own?: OwnCopies | undefined;
}

/**
 * Everything that is derived from the rows and from the back ends' answers. It changes only during a pass, which takes
 * the rows as they were when it began: a leaf that moves meanwhile is never counted twice, or not at all.
 */
export class Rollup {
  readonly graph: Graph;
  readonly backEnds: BackEnds;
  private readonly placement: Placement;
  private readonly excludes: (node: Node) => boolean;
  private received: Merged | undefined;
  /** What the last pass went by. */
  private last: { nowMs: number; remotes: readonly string[]; round: Round } = {
    nowMs: 0,
    remotes: [],
    round: new Map(),
  };

  constructor(
    readonly plan: Plan,
    private readonly facts: Facts
  ) {
    this.graph = new Graph(plan.levels);
    this.placement = new Placement(plan, this.graph);
    this.backEnds = new BackEnds(plan, this.graph);
    this.excludes = applyLimit(plan, this.graph);
  }

  /** When a pass is next needed: at once, when a leaf turns stale, or never. */
  get dueAtMs(): number {
    return this.facts.isSettled && !this.received && this.graph.isSettled ? this.placement.nextStaleAtMs : -Infinity;
  }

  get own(): OwnLeaves {
    return this.placement.own;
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
  *supposing<Outcome>(round: Round, read: () => Work<Outcome>): Work<Outcome> {
    const [actual, yielding] = [this.last.round, this.own.yielding];
    const listed = (answers: Round): Round => new Map(this.last.remotes.map((name) => [name, answers.get(name)]));
    yield* this.show(listed(round), new Set());
    try {
      return yield* read();
    } finally {
      yield* this.show(listed(actual), yielding);
    }
  }

  *pass(nowMs: number): Work {
    const { graph, placement } = this;
    const { leaves, levels } = this.facts.takeUnsettled();
    const remotes = this.facts.listRemotes().map(({ name }) => name);
    const { received } = this;
    this.received = undefined;
    this.own.awaitsMerge &&= !received;
    const answers = [...(received?.round ?? this.last.round)].filter(([name]) => remotes.includes(name));
    this.last = { nowMs, remotes, round: new Map(answers) };
    for (const [level, rows] of levels) {
      for (const [key, row] of rows) {
        placement.placeNode(level, key, row);
        yield ROW_COST;
      }
    }
    for (const [key, row] of leaves) {
      placement.placeLeaf(key, row, nowMs);
      yield ROW_COST * (row?.groups?.length ?? 1);
    }
    yield* placement.expire(nowMs);
    if (received?.own) {
      yield* placement.follow(received.own, nowMs);
    }
    yield* this.backEnds.place(remotes, received?.round);
    yield* recompute(this.plan, graph, this.excludes);
  }

  private *show(round: Round, yielding: Set<string>): Work {
    const { nowMs, remotes } = this.last;
    this.last = { nowMs, remotes, round };
    yield* this.placement.leaveOut(yielding, nowMs);
    yield* this.backEnds.place(remotes, round);
    yield* recompute(this.plan, this.graph, this.excludes);
  }
}
