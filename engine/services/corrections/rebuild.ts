import type { TimedBatch } from '../../batch/batch';
import type { Outlet, StreamContext } from '../../exchange/context';
import type { Allowance } from '../../results/allowance';
import type { Aggregator } from '../../sessions/aggregator';
import { OfflineRun } from '../../solution/offline';
import { take } from '../../streams/flow';
import type { Stage } from '../../streams/stream';

import type { Work } from './work';

/** An offline run of today's definition that is never ended. Its first aggregators gather what a replay gives them. */
export class Rebuild {
  readonly context: StreamContext;
  private readonly run: OfflineRun;
  private readonly memory: Allowance;
  private countedBytes = 0;

  constructor({ context, hosted, read }: Work, rejected: Outlet['rejected'] = () => undefined) {
    const { solution, record, tables } = hosted;
    this.run = new OfflineRun(solution.definition, {
      sandbox: context.sandbox,
      tables: new Map(tables),
      nowMs: context.clock.nowMs(),
      identities: { lineage: record.lineage, stateIdOf: (path) => record.owners[JSON.stringify(path)] as string },
      onResult: () => undefined,
      onRejected: () => undefined,
    });
    this.context = { ...this.run.context, outlet: { ...this.run.context.outlet, rejected } };
    this.memory = read.memory;
  }

  /** Its own aggregator in the place of one of the solution's. */
  twinOf(aggregator: Aggregator): Aggregator {
    return this.stageOf(aggregator).step.aggregator as Aggregator;
  }

  /** `rejected` hears of these rows in the place of the one that it was made with. */
  add(aggregator: Aggregator, batch: TimedBatch, rejected?: Outlet['rejected']): void {
    const { context } = this;
    if (batch.rows.length > 0) {
      take(
        this.stageOf(aggregator),
        batch,
        rejected ? { ...context, outlet: { ...context.outlet, rejected } } : context
      );
    }
  }

  /** Throws a refusal if there is no room for what it has grown by, and for so much beside it. */
  countMemory(besideBytes = 0): void {
    const more = Math.max(0, this.run.bytes + besideBytes - this.countedBytes);
    this.memory.take(more);
    this.countedBytes += more;
  }

  dispose(): void {
    this.memory.give(this.countedBytes);
    this.run.solution.dispose();
  }

  stageOf({ stateId }: Aggregator): Stage {
    return this.run.solution.stages.get(stateId) as Stage;
  }
}
