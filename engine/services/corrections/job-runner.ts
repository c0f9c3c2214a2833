import { setTimeout as sleep } from 'node:timers/promises';

import { Problem } from '../../model/api/problem';
import { SECOND_MS } from '../../model/duration';
import { refusalOf } from '../../partition/commits/refusals';
import type { Hosted } from '../../partition/hosted';
import { keyOfSetting, settingOf } from '../../partition/kept/setting';
import { asOverrun } from '../../partition/memory/overrun';
import type { Runtime } from '../../partition/runtime';
import { type Scope, keyOf, scopeOf } from '../../partition/scope';
import type { Transaction } from '../../partition/transaction';
import { excerptOfText } from '../../values/excerpt';
import { recordActivity } from '../actions/activity';
import { lastKept } from '../kept/coverage';
import { type Read, Reads } from '../results/reads';

import { liveBench } from './bench';
import { Changes } from './changes';
import { type JobRecord, jobOf, jobsOf, saveJob, subjectOf } from './job-book';
import { reachFor } from './orders';
import { recompute } from './recomputation';
import { retract } from './retraction';
import { Outdated, type Step, type Work, refuseIfOutdated } from './work';

/** Tries in a row that commit nothing. With their pauses they span about three minutes. */
const MAX_TRIES = 15;
const FIRST_PAUSE_MS = 20;
const MAX_PAUSE_MS = 30 * SECOND_MS;

interface Running {
  id: number;
  progress: number;
  failures: number;
  read: Read;
}

export function carryOut(work: Work): Promise<void> {
  return work.order.kind === 'recompute' ? recompute(work) : retract(work);
}

/** The activity names every job that has changed anything. */
export function endJob(
  transaction: Transaction,
  hosted: Hosted,
  job: JobRecord,
  state: NonNullable<JobRecord['end']>['state'],
  error?: string
): JobRecord {
  const ended = { ...job, end: { state, atMs: transaction.nowMs, error } };
  transaction.touch(hosted);
  saveJob(hosted, ended);
  if (job.progress > 0) {
    const { order, outcome } = job;
    const { kind: action, stream: subject, events: count, from, to, totals } = subjectOf(order, outcome);
    const { where, result } = order.choice;
    const correction = {
      from,
      to,
      totals,
      where: where && excerptOfText(where),
      result,
      reason: order.reason,
      unfinished: state !== 'done' || undefined,
    };
    recordActivity(transaction, hosted, { action, actor: order.by, subject, count, correction });
  }
  return ended;
}

/** Works through the jobs of each solution in order, beside the runtime's loop. Only their commits enter that. */
export class JobRunner {
  private readonly loops = new Map<string, Promise<void>>();
  private readonly running = new Map<string, Running>();
  private readonly closing = new AbortController();

  constructor(private readonly runtime: Runtime) {
    runtime.events.once('closing', () => void this.close());
    // A commit that seemed to fail may have stored a job.
    runtime.events.on('rolledBack', (scope) => this.wake(scope));
    runtime.latestState.solutions.forEach((hosted) => this.wake(scopeOf(hosted)));
  }

  progressOf(scope: Scope, id: number): number | undefined {
    const running = this.running.get(keyOf(scope));
    return running?.id === id ? running.progress : undefined;
  }

  wake(scope: Scope): void {
    const key = keyOf(scope);
    if (!this.loops.has(key) && this.nextJob(scope)) {
      const loop = this.workThrough(scope).then(() => {
        this.loops.delete(key);
        this.wake(scope);
      });
      this.loops.set(key, loop);
    }
  }

  interrupt(scope: Scope, id: number): void {
    if (this.progressOf(scope, id) !== undefined) {
      this.running.get(keyOf(scope))?.read.end();
    }
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.running.forEach(({ read }) => read.end());
    await Promise.all(this.loops.values());
  }

  private nextJob(scope: Scope): JobRecord | undefined {
    const hosted = this.closing.signal.aborted ? undefined : this.runtime.latestState.at(scope);
    return hosted && jobsOf(hosted).find(({ end }) => !end);
  }

  private async workThrough(scope: Scope): Promise<void> {
    const { context } = this.runtime;
    const key = keyOf(scope);
    for (let next = this.nextJob(scope); next; next = this.nextJob(scope)) {
      const last = this.running.get(key);
      const read = Reads.of(context).begin({ org: scope.org, purpose: 'This job' });
      const running = { id: next.id, progress: 0, failures: 0, ...(last?.id === next.id && last), read };
      this.running.set(key, running);
      const failure = await this.tryJob(scope, running).then(
        () => undefined,
        (error: unknown) => (read.signal.aborted ? undefined : { error })
      );
      read.end();
      await (failure && this.fail(scope, running, failure.error));
    }
    this.running.delete(key);
  }

  /** What may pass is tried again. */
  private async fail(scope: Scope, running: Running, error: unknown): Promise<void> {
    const refusal = refusalOf(error);
    const mayPass = !refusal || refusal instanceof Outdated || refusal.status === 503;
    if (!refusal) {
      this.runtime.context.log.error({ err: error, ...scope }, 'A retraction or recomputation failed');
    }
    if (++running.failures >= MAX_TRIES || !mayPass) {
      const end = (transaction: Transaction): void => {
        const hosted = transaction.state.at(scope);
        const job = hosted && jobOf(hosted, running.id);
        void (job && !job.end && endJob(transaction, hosted, job, 'failed', (error as Error).message));
      };
      if (
        await this.runtime.run(end, { scope }).then(
          () => true,
          () => false
        )
      ) {
        return;
      }
    }
    const pauseMs = Math.min(FIRST_PAUSE_MS * 2 ** (running.failures - 1), MAX_PAUSE_MS);
    await sleep(pauseMs, undefined, { signal: this.closing.signal }).catch(() => undefined);
  }

  private async tryJob(scope: Scope, running: Running): Promise<void> {
    const { runtime } = this;
    const hosted = (await runtime.state(scope)).at(scope);
    const job = hosted && jobOf(hosted, running.id);
    if (!job || job.end) {
      return;
    }
    const { order, outcome, reached } = job;
    const { revision } = hosted.record;
    const { root } = reachFor(hosted, order);
    const setting = keyOfSetting(settingOf(hosted));
    const resumed = reached?.revision === revision ? { ms: reached.ms, progress: job.progress } : undefined;
    let isCommitting = false;
    Object.assign(outcome, { stream: root.name }, !resumed && { events: 0 });

    const commit = async (transaction: Transaction, { prepare, reachedMs: ms, progress }: Step): Promise<void> => {
      refuseIfOutdated(transaction.state, hosted, setting);
      if (jobOf(hosted, job.id)?.end) {
        throw new Problem(409, 'The job has been cancelled');
      }
      isCommitting = true;
      const change = await prepare(liveBench(transaction, hosted)).finally(() => (isCommitting = false));
      transaction.touch(hosted);
      await change(new Changes(outcome.totals)).catch((error: unknown) => Promise.reject(asOverrun(error)));
      const next = { ...job, progress, reached: ms === undefined ? undefined : { ms, revision } };
      void (next.reached ? saveJob(hosted, next) : endJob(transaction, hosted, { ...next, progress: 1 }, 'done'));
    };
    await carryOut({
      context: runtime.context,
      steady: runtime.steady,
      read: running.read,
      settled: () => runtime.state(scope),
      hosted,
      order,
      outcome,
      reached: resumed,
      async lastKept(stream = root) {
        await (isCommitting || runtime.state(scope));
        return lastKept(hosted, stream);
      },
      report: (progress) => (running.progress = Math.max(running.progress, progress)),
      async commit(step) {
        await runtime.run((transaction) => commit(transaction, step), { scope, alone: true });
        running.failures = 0;
      },
    });
  }
}
