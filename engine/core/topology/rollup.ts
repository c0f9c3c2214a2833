import { BackEnds } from './back-ends';
import type { Facts } from './facts';
import type { Node } from './cell';
import { Graph } from './graph';
import { applyLimit } from './limit';
import { Placement, ROW_COST } from './placement';
import type { Plan } from './plan';
import { recompute } from './recompute';
import type { Work } from './work';

/**
 * Everything that is derived from the rows and from the back ends' answers. It changes only during a pass, which takes
 * the rows as they were when it began: a leaf that moves meanwhile is never counted twice, or not at all.
 */
export class Rollup {
  readonly graph: Graph;
  readonly backEnds: BackEnds;
  private readonly placement: Placement;
  private readonly excludes: (node: Node) => boolean;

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
    return this.facts.isSettled && this.backEnds.isSettled && this.graph.isSettled
      ? this.placement.nextStaleAtMs
      : -Infinity;
  }

  *pass(nowMs: number): Work {
    const { graph, placement } = this;
    const { leaves, levels } = this.facts.takeUnsettled();
    const remotes = this.facts.listRemotes().map(({ name }) => name);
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
    yield* this.backEnds.place(remotes);
    yield* recompute(this.plan, graph, this.excludes);
  }
}
