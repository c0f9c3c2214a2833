import { SECOND_MS } from '../../model/duration';
import { Backoff } from '../backoff';
import type { Clock } from '../clock';
import type { Locks } from '../commits/locks';
import type { Hosted } from '../hosted';
import { type Scope, keyOf, scopeOf } from '../scope';
import type { State } from '../state';

import type { BackgroundTask, EngineTask, SolutionTask } from './background-task';

/** What is due can also change with no commit, as when the wall clock jumps. So every solution is asked this often. */
export const SURVEY_MS = SECOND_MS;

/** Knows which background tasks are due, at a cost for each commit that does not grow with the number of solutions. */
export class Schedule {
  private readonly engineTasks: EngineTask[] = [];
  private readonly solutionTasks: SolutionTask[] = [];
  /** Only the solutions that have something due before the next survey. The last to have had a turn comes last. */
  private readonly soon = new Map<string, { scope: Scope; dueMs: number }>();
  private readonly backoffs = new Map<string, Backoff>();
  private surveyedAtMs = -Infinity;

  constructor(
    private readonly state: State,
    private readonly locks: Locks,
    private readonly clock: Clock
  ) {}

  get dueMs(): number {
    const nowMs = this.clock.nowMs();
    let earliestMs = this.surveyedAtMs + SURVEY_MS;
    this.engineTasks.forEach((task) => (earliestMs = Math.min(earliestMs, task.dueMs(this.state, nowMs))));
    this.soon.forEach(({ scope, dueMs }) => this.locks.has(scope) || (earliestMs = Math.min(earliestMs, dueMs)));
    return earliestMs;
  }

  add(tasks: readonly BackgroundTask[]): void {
    tasks.forEach((task) => ('dueMsOf' in task ? this.solutionTasks.push(task) : this.engineTasks.push(task)));
    this.forget();
  }

  /** Has every solution asked again. */
  forget(): void {
    this.surveyedAtMs = -Infinity;
  }

  /** Asks one solution again. A locked one is asked when it is free. */
  review(scope: Scope): void {
    const hosted = this.state.at(scope);
    const key = keyOf(scope);
    const nowMs = this.clock.nowMs();
    let dueMs = Infinity;
    if (hosted && !this.locks.has(scope)) {
      this.solutionTasks.forEach((task) => (dueMs = Math.min(dueMs, task.dueMsOf(hosted, nowMs))));
    }
    const restMs = this.backoffs.get(key)?.restMs ?? 0;
    dueMs = restMs > 0 ? Math.max(dueMs, nowMs + restMs) : dueMs;
    if (dueMs <= nowMs + SURVEY_MS) {
      this.soon.set(key, { scope, dueMs });
    } else {
      this.soon.delete(key);
    }
  }

  dueForEngine(): EngineTask[] {
    const nowMs = this.clock.nowMs();
    return this.engineTasks.filter((task) => task.dueMs(this.state, nowMs) <= nowMs);
  }

  /** The solutions that may have something due, for each organisation. */
  dueSolutions(): Scope[][] {
    const nowMs = this.clock.nowMs();
    if (Math.abs(nowMs - this.surveyedAtMs) >= SURVEY_MS) {
      this.survey(nowMs);
    }
    const byOrg = new Map<number, Scope[]>();
    for (const { scope, dueMs } of this.soon.values()) {
      if (dueMs <= nowMs && !this.locks.has(scope)) {
        const scopes = byOrg.get(scope.org) ?? [];
        byOrg.set(scope.org, scopes);
        scopes.push(scope);
      }
    }
    return [...byOrg.values()];
  }

  /** The background tasks of a solution whose turn has come. It must be reviewed afterwards. */
  takeTurn(hosted: Hosted): SolutionTask[] {
    const nowMs = this.clock.nowMs();
    this.soon.delete(keyOf(scopeOf(hosted)));
    return this.solutionTasks.filter((task) => task.dueMsOf(hosted, nowMs) <= nowMs);
  }

  /** A solution whose background tasks keep failing rests, and holds up no other. */
  noteOutcome(scope: Scope, failure: { error: unknown } | undefined): void {
    const key = keyOf(scope);
    if (failure) {
      const backoff = this.backoffs.get(key) ?? new Backoff(this.clock);
      backoff.fail(failure.error);
      this.backoffs.set(key, backoff);
    } else {
      this.backoffs.delete(key);
    }
  }

  /** Why the solution's background tasks failed, until they succeed. */
  troubleOf(scope: Scope): string | undefined {
    return this.backoffs.get(keyOf(scope))?.cause;
  }

  private survey(nowMs: number): void {
    this.surveyedAtMs = nowMs;
    for (const hosted of this.state.solutions.values()) {
      const scope = scopeOf(hosted);
      if (!this.locks.has(scope)) {
        // A topology's passes change what it takes, and commit nothing.
        this.state.recount(scope);
        this.review(scope);
      }
    }
  }
}
