import { Problem } from '../../../model/api/problem';
import type { Fill } from '../../../model/api/topologies';
import { Backoff } from '../../../partition/backoff';
import { timestampOf } from '../../../sessions/views';
import { dueWithin } from '../due';

import { fill } from './fill';
import { type FillRecord, NO_FILL, isFillAdvised, latestFillOf, recordFill } from './record';
import { VACANCIES_PER_SCAN, refill } from './refill';
import type { FillSite } from './site';
import { sourceOf } from './sources';

/** A scan serves all the keys that have fallen vacant since the last, so a rest saves work. A reader ends it. */
const LONGEST_REST_MS = 5000;

/** Runs the work that reads stored results into one topology: refills as they are needed, and a fill that was asked for. */
export class Filler {
  private refilling: Promise<void> | undefined;
  private restsUntilMs = -Infinity;
  /** How far the fill has come, while it runs. */
  private filling: FillRecord | undefined;
  private readonly backoff: Backoff;

  constructor(private readonly site: FillSite) {
    this.backoff = new Backoff(site.runtime.context.clock);
  }

  get dueMs(): number {
    const { restMs } = this.backoff;
    const dueMs = Math.min(this.refillDueMs, this.isFillDue ? -Infinity : Infinity);
    return restMs > 0 ? Math.max(dueMs, this.site.runtime.context.clock.nowMs() + restMs) : dueMs;
  }

  get status(): Fill {
    const { hosted, topology } = this.site;
    const { intakes } = topology.reports;
    const causes = intakes
      .map((intake) => sourceOf(hosted, intake))
      .flatMap((each) => (each.from === 'nothing' ? each.cause : []));
    const skipped = [...new Set(causes)];
    const cause = skipped.join('; ') || 'it has no stream';
    const refusal =
      causes.length < intakes.length ? null : `The topology "${topology.definition.name}" cannot be filled: ${cause}`;
    const stored = latestFillOf(topology);
    const record = (stored.state === 'running' && this.filling) || stored;
    return { ...record, refusal, skipped, isAdvised: refusal === null && isFillAdvised(topology) };
  }

  /** Waits for none of it. */
  startDueWork(nowMs: number): void {
    if (this.dueMs <= nowMs && this.refillDueMs <= nowMs) {
      this.refill().catch(() => undefined);
    }
    if (this.dueMs <= nowMs && this.isFillDue) {
      void this.fill();
    }
  }

  /** Resolves once the keys that are vacant now have been refilled. */
  async refilled(): Promise<void> {
    const { notes } = this.site.topology.reports;
    // A scan that is under way may have begun too early.
    for (
      let scans = 1 + Math.ceil(notes.vacancyCount / VACANCIES_PER_SCAN);
      scans > 0 && notes.vacancyCount > 0;
      scans--
    ) {
      await this.refill();
    }
  }

  /** Answers once the fill is stored. One that is running goes on. */
  async startFill(actor: string): Promise<Fill> {
    const { hosted, topology } = this.site;
    return this.site.run((transaction) => {
      const { refusal, state } = this.status;
      if (refusal !== null) {
        throw new Problem(409, refusal);
      }
      if (state !== 'running') {
        transaction.touch(hosted);
        recordFill(topology, { ...NO_FILL, state: 'running', actor, startedAt: timestampOf(transaction.nowMs) });
      }
      return this.status;
    });
  }

  private get refillDueMs(): number {
    const { runtime, topology } = this.site;
    return this.refilling || topology.reports.notes.vacancyCount === 0
      ? Infinity
      : dueWithin(runtime.context.clock, this.restsUntilMs, LONGEST_REST_MS);
  }

  private get isFillDue(): boolean {
    return !this.filling && latestFillOf(this.site.topology).state === 'running';
  }

  private refill(): Promise<void> {
    const startedAt = performance.now();
    return (this.refilling ??= this.attempt(() => refill(this.site)).finally(() => {
      const { runtime } = this.site;
      this.restsUntilMs = runtime.context.clock.nowMs() + Math.min(performance.now() - startedAt, LONGEST_REST_MS);
      this.refilling = undefined;
      this.wakeLoop();
    }));
  }

  private async fill(): Promise<void> {
    const { site } = this;
    this.filling = latestFillOf(site.topology);
    try {
      await this.attempt(() => fill(site, (record) => (this.filling = record)));
    } catch (error) {
      const reason = error instanceof Problem ? error.message : "See the engine's log";
      // If this cannot be stored either, the fill is tried again.
      await site
        .run((transaction) => {
          transaction.touch(site.hosted);
          recordFill(site.topology, { ...latestFillOf(site.topology), state: 'failed', error: reason });
        })
        .catch(() => undefined);
    }
    this.filling = undefined;
    this.wakeLoop();
  }

  private async attempt(work: () => Promise<void>): Promise<void> {
    const { site, backoff } = this;
    try {
      await work();
      backoff.succeed();
    } catch (error) {
      backoff.fail(error);
      site.checkCurrent();
      site.runtime.context.log.error({ err: error, topology: site.topology.definition.name }, 'Leaves were not filled');
      throw error;
    }
  }

  /** It has to learn that work can be due again. */
  private wakeLoop(): void {
    if (this.site.isCurrent) {
      void this.site.runtime.settle();
    }
  }
}
