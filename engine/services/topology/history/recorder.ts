import { durationMs } from '../../../model/duration';
import type { SteadyClock } from '../../../partition/steady-clock';
import type { Store, Write } from '../../../store/store';
import type { Sample } from '../../../topology/read/sample';
import type { Allowance } from '../../../topology/sliced';
import type { Topology } from '../../../topology/topology';

import { HistoryBlock } from './block';
import { endedSteps, stepWrites } from './coarsen';
import { type Tier, tiersOf, trimsOf } from './tiers';

const BYTES_PER_COMMIT = 1024 * 1024;

export interface RecorderSetup {
  store: Store;
  /** False if the topology is no longer in force, and so nothing was written. */
  commit(writes: (steady: SteadyClock) => Write[]): Promise<boolean>;
  withMemory<Outcome>(work: (memory: Allowance) => Promise<Outcome>): Promise<Outcome>;
}

/** Writes one topology's history. All that it needs to go on is in the store, so a restart costs no step. */
export class HistoryRecorder {
  /** By ledger, the step before which all have been stored. */
  private readonly reached = new Map<string, number>();
  private isCoarsening = false;

  constructor(
    private readonly topology: Topology,
    private readonly setup: RecorderSetup
  ) {}

  /** Stores samples, and drops what has expired, also of levels that are no longer sampled. */
  async record(samples: readonly Sample[], atMs: number): Promise<void> {
    const { topology, setup } = this;
    const ends = await setup.store.ledgers(topology.stateId);
    await setup.commit((steady) => {
      const stampMs = steady.nowMs();
      const puts = samples.map((sample): Write => ({
        type: 'putBlock',
        ledger: (tiersOf(topology, { id: sample.level })[0] as Tier).ledger,
        ...{ last: stampMs, count: 1, fromMs: atMs, toMs: atMs, atMs: stampMs },
        content: HistoryBlock.ofSample(sample, durationMs(topology.definition.history.interval)),
      }));
      return [...topology.plan.levels.flatMap((level) => trimsOf(tiersOf(topology, level), ends, steady)), ...puts];
    });
  }

  /** Stores the steps that have ended by the time of a sample. While an earlier call is at work, the next will do it. */
  async coarsen(nowMs: number): Promise<void> {
    if (this.isCoarsening) {
      return;
    }
    this.isCoarsening = true;
    try {
      for (const level of this.topology.plan.levels) {
        const tiers = tiersOf(this.topology, level);
        for (const tier of tiers.slice(1)) {
          const step = Math.floor(nowMs / tier.stepMs);
          if (this.reached.get(tier.ledger.name) !== step && !(await this.fill(tiers, tier, nowMs))) {
            return;
          }
          this.reached.set(tier.ledger.name, step);
        }
      }
    } finally {
      this.isCoarsening = false;
    }
  }

  private async fill(tiers: readonly Tier[], tier: Tier, nowMs: number): Promise<boolean> {
    const { store, commit, withMemory } = this.setup;
    const after = (await store.ledgers(tier.ledger.owner)).get(tier.ledger.name) ?? 0;
    const steps = await endedSteps(store, tiers, tier, { after, nowMs });
    const waiting: Write[] = [];
    let bytes = 0;
    for (const heads of steps) {
      const writes = await withMemory((memory) => stepWrites(store, tier, heads, this.topology.plan.kpiIds, memory));
      waiting.push(...writes);
      bytes += writes.reduce((sum, write) => sum + ('content' in write ? write.content.length : 0), 0);
      if (bytes >= BYTES_PER_COMMIT || heads === steps.at(-1)) {
        bytes = 0;
        if (!(await commit(() => waiting.splice(0)))) {
          return false;
        }
      }
    }
    return true;
  }
}
