import { setImmediate } from 'node:timers/promises';

import { Problem } from '../../model/api/problem';
import type { Runtime } from '../../partition/runtime';
import type { Scope } from '../../partition/scope';
import type { Views } from '../../topology/read/views';
import type { Sliced } from '../../topology/sliced';
import type { Topology } from '../../topology/topology';

import { dueWithin } from './due';

/** A slice lasts as long as everything else did since the last one, so that neither passes nor ingest starve. */
const SHORTEST_SLICE_MS = 3;
const LONGEST_SLICE_MS = 50;
const STEP_BUDGET = 500;

/** A pass takes in whatever has come since the last, so a rest between passes saves work under a steady feed. */
const LONGEST_REST_MS = 250;

/** Runs a topology's passes in short slices, beside the loop of commands. They change nothing that is stored. */
export class Settler {
  private running = false;
  private restsUntilMs = -Infinity;

  constructor(
    private readonly runtime: Runtime,
    private readonly scope: Scope,
    private readonly topology: Topology,
    private readonly stopping: AbortSignal
  ) {}

  get dueMs(): number {
    const { clock } = this.runtime.context;
    const restedMs = dueWithin(clock, this.restsUntilMs, LONGEST_REST_MS);
    const waitMs = this.topology.dueAtMs - this.steadyMs;
    return this.running ? Infinity : Math.max(waitMs <= 0 ? -Infinity : clock.nowMs() + waitMs, restedMs);
  }

  /** The time by which leaves turn stale. It includes the downtimes that count. */
  private get steadyMs(): number {
    const { staleAfterMs } = this.topology.plan;
    const { steady } = this.runtime;
    return staleAfterMs === Infinity ? steady.nowMs() : steady.expiredUpTo(staleAfterMs) + staleAfterMs;
  }

  start(): void {
    if (!this.running) {
      this.running = true;
      void this.run();
    }
  }

  /** The reader sees everything that was taken before this call. */
  ask<Outcome>(read: (views: Views) => Sliced<Outcome>): Promise<Outcome> {
    const outcome = this.topology.ask(read);
    this.start();
    return outcome;
  }

  private async run(): Promise<void> {
    const { clock, log } = this.runtime.context;
    const startedAt = performance.now();
    try {
      do {
        const pausedAt = performance.now();
        await setImmediate();
        if (!this.topology.isInPass) {
          // A pass begins between commits, or it would show half of a request, or of a recomputed period.
          await this.runtime.state(this.scope).catch(() => undefined);
        }
        this.stopping.throwIfAborted();
        this.slice(Math.min(Math.max(performance.now() - pausedAt, SHORTEST_SLICE_MS), LONGEST_SLICE_MS));
      } while (this.topology.isBusy);
    } catch (error) {
      if (!this.stopping.aborted) {
        log.error({ err: error, topology: this.topology.definition.name }, 'KPIs could not be computed');
      }
      const reason = this.stopping.aborted
        ? 'The engine is stopping'
        : "The KPIs could not be computed; see the engine's log";
      this.topology.abandon(new Problem(503, reason));
    }
    this.restsUntilMs = clock.nowMs() + Math.min(performance.now() - startedAt, LONGEST_REST_MS);
    this.running = false;
    if (!this.stopping.aborted) {
      // The loop has to learn that a pass can be due again.
      void this.runtime.settle();
    }
  }

  private slice(lengthMs: number): void {
    const endsAt = performance.now() + lengthMs;
    do {
      this.topology.settle(this.steadyMs, STEP_BUDGET);
    } while (this.topology.isInPass && performance.now() < endsAt);
  }
}
