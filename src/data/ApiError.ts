import type { BlockingAggregator, EditPlan } from '../../engine/model/api/edits';
import type { DefinitionError, ProblemExtensions } from '../../engine/model/api/problem';

/** Why a request failed, in words meant for the user. The status is 0 if nothing answered. */
export class ApiError extends Error {
  readonly errors: DefinitionError[];
  readonly aggregators: Array<Omit<BlockingAggregator, 'cause'>>;
  readonly plan: EditPlan | undefined;

  /** `problem` is there if Weir itself answered, and not Grafana or a proxy. */
  constructor(
    readonly status: number,
    message: string,
    readonly problem?: ProblemExtensions
  ) {
    super(message);
    this.errors = problem?.errors ?? [];
    this.aggregators = problem?.aggregators ?? [];
    this.plan = problem?.plan;
  }

  get engineIsDown(): boolean {
    return [0, 502, 503, 504].includes(this.status);
  }

  /** Weir says so itself. Grafana and proxies fail in the same way before and after the work. */
  get mayBeDone(): boolean {
    return this.problem ? this.problem.outcome === 'unknown' : this.status === 0 || this.status >= 500;
  }
}
