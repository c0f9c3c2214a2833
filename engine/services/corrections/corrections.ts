import type { CorrectionJob, CorrectionPlan } from '../../model/api/corrections';
import { Problem } from '../../model/api/problem';
import type { Actor } from '../../partition/context';
import type { Hosted } from '../../partition/hosted';
import { keyOfSetting, settingOf } from '../../partition/kept/setting';
import { checkRoom } from '../../partition/memory/admission';
import type { Runtime } from '../../partition/runtime';
import { scopeOf } from '../../partition/scope';
import type { Transaction } from '../../partition/transaction';
import type { Stream } from '../../streams/stream';
import { lastKept } from '../kept/coverage';
import { Reads } from '../results/reads';

import { type Bench, copyOf } from './bench';
import { Changes } from './changes';
import { type JobRecord, jobOf, jobsOf, saveJob, subjectOf, viewOfJob } from './job-book';
import { JobRunner, carryOut, endJob } from './job-runner';
import { type CorrectionCall, accept, reachFor } from './orders';
import { refuseIfOutdated } from './work';

const MAX_WAITING_JOBS = 100;

/** Plans retractions and recomputations, and keeps the jobs that carry them out. */
export class Corrections {
  private readonly runner: JobRunner;

  constructor(private readonly runtime: Runtime) {
    this.runner = new JobRunner(runtime);
  }

  /** Carries the correction out on a copy. Only making that copy takes a turn among the commands. */
  async plan(actor: Actor, call: CorrectionCall, abandoned: AbortSignal): Promise<CorrectionPlan> {
    const { runtime } = this;
    const scope = { org: actor.org, solution: call.solution };
    const request = { org: actor.org, lane: 'exports', purpose: 'This plan' } as const;
    const reads = Reads.of(runtime.context);
    const read = reads.begin(request);
    const asking = { context: runtime.context, read, settled: () => runtime.state(scope) };
    abandoned.addEventListener('abort', () => read.end());
    const plan = async (): Promise<CorrectionPlan> => {
      const { order, outcome } = await accept(asking, await runtime.hosted(actor.org, call.solution), actor, call);
      const copy = async (
        transaction: Transaction
      ): Promise<{ hosted: Hosted; bench: Bench; lasts: Map<Stream | undefined, number> }> => {
        const hosted = transaction.state.hosted(scope.org, scope.solution);
        const { root, partners } = reachFor(hosted, order);
        const lasts = new Map([undefined, root, ...partners].map((each) => [each, lastKept(hosted, each ?? root)]));
        return { hosted, lasts, bench: await copyOf(transaction, hosted, root, read) };
      };
      const { hosted, bench, lasts } = await runtime.run(copy, { scope, alone: true });
      const changes = new Changes(outcome.totals, call.request.limit);
      await carryOut({
        ...asking,
        steady: runtime.steady,
        hosted,
        order,
        outcome,
        reached: undefined,
        lastKept: async (partner) => lasts.get(partner) as number,
        report: () => undefined,
        async commit(step) {
          refuseIfOutdated(runtime.latestState, hosted, keyOfSetting(settingOf(bench.hosted)));
          await (
            await step.prepare(bench)
          )(changes);
        },
      }).finally(() => bench.hosted.solution.dispose());
      return { ...subjectOf(order, outcome), changes: changes.listed };
    };
    return reads.inTurn(request, read, plan).finally(() => read.end());
  }

  async start(actor: Actor, call: CorrectionCall): Promise<CorrectionJob> {
    const { runtime } = this;
    const { context } = runtime;
    const scope = { org: actor.org, solution: call.solution };
    const asked = await runtime.hosted(actor.org, call.solution);
    const accepted = await Reads.of(context).within(actor.org, 'This job', (read) =>
      accept({ context, read, settled: () => runtime.state(scope) }, asked, actor, call)
    );
    const save = async (transaction: Transaction): Promise<JobRecord> => {
      const hosted = transaction.state.hosted(scope.org, scope.solution);
      const jobs = jobsOf(hosted);
      if (hosted.record.uid !== asked.record.uid) {
        throw new Problem(409, 'The solution has been deleted meanwhile');
      }
      if (jobs.filter(({ end }) => !end).length >= MAX_WAITING_JOBS) {
        throw new Problem(429, `The solution has its limit of ${MAX_WAITING_JOBS} jobs that are not done`);
      }
      await checkRoom(transaction, actor.org);
      const job = { ...accepted, id: (jobs.at(-1)?.id ?? 0) + 1, startedAtMs: transaction.nowMs, progress: 0 };
      transaction.touch(hosted);
      saveJob(hosted, job);
      return job;
    };
    const job = await runtime.run(save, { scope });
    this.runner.wake(scope);
    return viewOfJob(job, undefined);
  }

  async list(org: number, solution: string): Promise<CorrectionJob[]> {
    const hosted = await this.runtime.hosted(org, solution);
    return jobsOf(hosted)
      .reverse()
      .map((job) => this.viewOf(hosted, job));
  }

  async one(org: number, solution: string, id: number): Promise<CorrectionJob> {
    const hosted = await this.runtime.hosted(org, solution);
    return this.viewOf(hosted, existingJob(hosted, id));
  }

  /** A job that has ended stays as it is. */
  async cancel({ org }: Actor, solution: string, id: number): Promise<CorrectionJob> {
    const scope = { org, solution };
    const job = await this.runtime.run(
      (transaction) => {
        const hosted = transaction.state.hosted(org, solution);
        const own = existingJob(hosted, id);
        return own.end ? own : endJob(transaction, hosted, own, 'cancelled');
      },
      { scope }
    );
    this.runner.interrupt(scope, id);
    return viewOfJob(job, undefined);
  }

  /** Jobs go on after the next start. */
  close(): Promise<void> {
    return this.runner.close();
  }

  private viewOf(hosted: Hosted, job: JobRecord): CorrectionJob {
    return viewOfJob(job, this.runner.progressOf(scopeOf(hosted), job.id));
  }
}

function existingJob(hosted: Hosted, id: number): JobRecord {
  const job = jobOf(hosted, id);
  if (!job) {
    throw new Problem(404, `The solution "${hosted.record.name}" has no job ${id}, or no longer lists it`);
  }
  return job;
}
