import type { StreamContext } from '../exchange/context';
import { DAY_MS } from '../model/duration';
import type { StatefulFunction } from '../operators/operator';
import type { Aggregator } from '../sessions/aggregator';
import type { SessionFilter } from '../sessions/selection';
import { SavedWriter } from '../sessions/table/saved-sessions';
import type { Expiring } from '../state/expiring';
import type { Journal } from '../state/journal';
import { JournaledMap } from '../state/journaled-map';
import { parseJson, stringifyJson } from '../values/json';

import { type Bench, type Job, type Progress, stepsOf } from './job';

const LAST_ID = 'lastId';

export type JobRequest = Pick<Job, 'action' | 'actor' | 'timeoutAtMs' | 'backfill' | 'ticket' | 'receipt'>;

/** What one slice of a job did. */
export interface Slice {
  job: Job;
  trashed: Map<Aggregator, SavedWriter>;
  /** How far the job got, once it is done. */
  outcome: Progress | undefined;
}

/** A solution's backfills and jobs. Jobs run one at a time, in the order in which they were asked for. */
export class Agenda implements Expiring {
  /** A backfill that is silent for this long lapses. */
  readonly lifeMs = DAY_MS;
  /** When each backfill last brought events, in steady time; Infinity once it is ending. */
  readonly backfills: JournaledMap<number>;
  /** Retractions and recomputations, which their own service works through. */
  readonly corrections: JournaledMap<string>;
  private readonly jobs: JournaledMap<string>;
  private readonly progress: JournaledMap<string>;
  private running: { job: Job; bench: Bench; steps: Generator<number> } | undefined;

  /** `functions` gives the aggregators, and all that have state, in stream order. */
  constructor(
    stateIdOf: (path: readonly string[]) => string,
    private readonly functions: { aggregators: readonly Aggregator[]; stateful: readonly StatefulFunction[] },
    previous?: Agenda
  ) {
    const journal = <Content extends string | number>(
      name: string,
      kept?: JournaledMap<Content>
    ): JournaledMap<Content> => {
      const stateId = stateIdOf(['', name]);
      return kept ?? new JournaledMap(stateId);
    };
    this.backfills = journal('backfills', previous?.backfills);
    this.corrections = journal('corrections', previous?.corrections);
    this.jobs = journal('jobs', previous?.jobs);
    this.progress = journal('progress', previous?.progress);
  }

  get journals(): Journal[] {
    return [this.backfills, this.jobs, this.progress, this.corrections];
  }

  get nextDueMs(): number {
    return this.jobs.size > 0 ? -Infinity : Infinity;
  }

  get oldestMs(): number {
    return [...this.backfills.entries()].reduce((oldestMs, [, heardMs]) => Math.min(oldestMs, heardMs), Infinity);
  }

  isUnderWay(jobId: number): boolean {
    return this.jobs.has(jobId);
  }

  hearFrom(backfill: string, steadyMs: number): void {
    this.backfills.set(backfill, steadyMs);
  }

  /** The job covers the sessions that are open now. Returns its id. */
  start(request: JobRequest, filters: ReadonlyMap<Aggregator, SessionFilter[]>, nowMs: number): number {
    const id = Number(this.progress.get(LAST_ID) ?? 0) + 1;
    const targets = this.functions.aggregators.flatMap((aggregator) => {
      const { stateId, setup, table } = aggregator;
      const own = filters.get(aggregator);
      return own
        ? { owner: stateId, stream: setup.stream.name, function: setup.name, filters: own, lastId: table.lastId }
        : [];
    });
    const job: Job = { ...request, id, startedAtMs: nowMs, targets };
    this.progress.set(LAST_ID, String(id));
    this.jobs.set(id, stringifyJson(job));
    return id;
  }

  endBackfill(backfill: string, actor: string, nowMs: number, action: Job['action'] = 'endBackfill'): number {
    this.backfills.set(backfill, Infinity);
    return this.start(
      { action, actor, backfill },
      new Map(this.functions.aggregators.map((each) => [each, []])),
      nowMs
    );
  }

  /** Does one slice of the first job. */
  work(context: StreamContext, budget: number): Slice | undefined {
    const { job, bench, steps } = (this.running ??= this.resume(context)) ?? {};
    if (!job || !bench || !steps) {
      return undefined;
    }
    const slice: Slice = { job, trashed: new Map(), outcome: undefined };
    // What a backfill's end releases belongs to the backfill, so the next aggregator holds it until its own turn.
    bench.context = { ...context, backfill: job.action === 'endBackfill' ? (job.backfill ?? null) : null };
    bench.trash = (aggregator, session) => {
      const sessions = slice.trashed.get(aggregator) ?? new SavedWriter();
      slice.trashed.set(aggregator, sessions);
      sessions.add(session);
    };
    let step = steps.next();
    for (let left = budget; !step.done && (left -= step.value) > 0 && !context.isOverdue?.();) {
      step = steps.next();
    }
    if (step.done) {
      slice.outcome = bench.progress;
      this.finish(job);
    } else {
      this.aggregatorOf(job, bench.progress.target)?.endBatch(bench.context);
      this.progress.set(job.id, stringifyJson(bench.progress));
    }
    return slice;
  }

  expireUpTo(stampMs: number, _budget: number, nowMs: number): void {
    // In order of name, since a restart changes the order of the map.
    for (const [backfill, heardMs] of [...this.backfills.entries()].sort()) {
      if (heardMs <= stampMs) {
        this.endBackfill(String(backfill), '', nowMs, 'lapseBackfill');
      }
    }
  }

  private resume(context: StreamContext): Agenda['running'] {
    const id = Array.from(this.jobs.entries(), ([each]) => Number(each)).reduce(
      (one, other) => Math.min(one, other),
      Infinity
    );
    const stored = this.jobs.get(id);
    if (stored === undefined) {
      return undefined;
    }
    const job = parseJson(stored) as unknown as Job;
    const saved = this.progress.get(id);
    const progress: Progress = saved
      ? (parseJson(saved) as unknown as Progress)
      : { target: 0, afterId: 0, affected: job.targets.map(() => 0) };
    const bench: Bench = { context, progress, trash: () => undefined };
    return { job, bench, steps: this.stepsOf(job, bench) };
  }

  private *stepsOf(job: Job, bench: Bench): Generator<number> {
    const { progress } = bench;
    for (const each of job.backfill !== undefined && progress.target === 0 ? this.functions.stateful : []) {
      for (const slices = each.releaseHeld?.(() => bench.context); slices?.next().done === false;) {
        yield Infinity;
      }
    }
    for (const target of job.targets.slice(progress.target)) {
      const aggregator = this.aggregatorOf(job, progress.target);
      if (aggregator) {
        yield* stepsOf(job, target, aggregator, bench);
        aggregator.endBatch(bench.context);
      }
      // The next aggregator must have got the revisions of this one, and they leave when the slice ends.
      if (
        this.functions.aggregators.some(({ wholes }) => wholes?.isSettled === false) &&
        target !== job.targets.at(-1)
      ) {
        yield Infinity;
      }
      progress.target += 1;
      progress.afterId = 0;
    }
  }

  private aggregatorOf({ targets }: Job, index: number): Aggregator | undefined {
    return this.functions.aggregators.find(({ stateId }) => stateId === targets[index]?.owner);
  }

  private finish({ id, backfill }: Job): void {
    this.running = undefined;
    this.jobs.delete(id);
    this.progress.delete(id);
    // A backfill that brought more events while it was ending goes on.
    if (backfill !== undefined && this.backfills.get(backfill) === Infinity) {
      this.backfills.delete(backfill);
    }
    this.functions.aggregators.forEach((aggregator) => aggregator.scheduleStragglers());
  }
}
