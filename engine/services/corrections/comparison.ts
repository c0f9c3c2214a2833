import { type TimedBatch, withRows } from '../../batch/batch';
import type { Aggregator } from '../../sessions/aggregator';
import type { Stage } from '../../streams/stream';
import { Replay, type ReplayOptions } from '../kept/replay';

import { inSteps } from './cells';
import type { Chosen } from './choice';
import { Partners } from './partners';
import type { Reach } from './reach';
import { Rebuild } from './rebuild';
import type { Work } from './work';

/** Says which of today's aggregators is to get some rows that have come to a stage, and which of them. */
type Routing = (stage: Stage, batch: TimedBatch) => [Aggregator, TimedBatch] | undefined;

/**
 * Gathers kept events twice, by the definitions and tables that they have met: as they count now, and as they are to
 * count. Where the first is what an aggregator holds, the second changes nothing but the chosen events.
 */
export class Comparison {
  readonly before: Rebuild;
  readonly after: Rebuild;
  private readonly replay: Replay;
  private readonly partners: Partners;
  private replayedUpTo = 0;

  constructor(
    private readonly work: Work,
    reach: Reach,
    chosen: Chosen,
    range: Pick<ReplayOptions, 'fromMs' | 'toMs' | 'groups'>,
    route: Routing
  ) {
    [this.before, this.after] = [new Rebuild(work), new Rebuild(work)];
    const [ofAll, ofOthers] = work.order.kind === 'retract' ? [this.before, this.after] : [this.after, this.before];
    const isRetracted = (number: number, isMarked: boolean): boolean => isMarked && !chosen.has(number);
    const options = { as: 'met', ...range, isRetracted, memory: work.read.memory } as const;
    this.replay = new Replay(work.context, work.hosted, reach.root, options, {
      reach(stage, reached) {
        const [aggregator, batch] = route(stage, reached) ?? [];
        if (aggregator && batch) {
          ofAll.add(aggregator, batch);
          ofOthers.add(
            aggregator,
            withRows(
              batch,
              batch.rows.filter((row) => !chosen.has(batch.trails.index(row) as number))
            )
          );
        }
      },
    });
    this.partners = new Partners(work, reach, range, (stage, reached) => {
      const routed = route(stage, reached);
      [this.before, this.after].forEach((each) => routed && each.add(...routed));
    });
  }

  async catchUp(pause: () => Promise<void> | undefined): Promise<void> {
    const upTo = await this.work.lastKept();
    const between = (): ReturnType<typeof pause> => {
      this.before.countMemory();
      this.after.countMemory();
      return pause();
    };
    await inSteps(this.replay.run({ after: this.replayedUpTo, upTo }), between);
    this.replayedUpTo = upTo;
    await this.partners.catchUp(between);
  }

  dispose(): void {
    [this.replay, this.partners, this.before, this.after].forEach((each) => each.dispose());
  }
}
