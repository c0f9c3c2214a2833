import type { TimedBatch } from '../../batch/batch';
import type { Stage, Stream } from '../../streams/stream';
import { Replay, type ReplayOptions } from '../kept/replay';

import { inSteps } from './cells';
import type { Reach } from './reach';
import type { Work } from './work';

/** Replays the events that other streams have brought to the same aggregators, just as they have counted there. */
export class Partners {
  private readonly replays: Array<{ root: Stream; replay: Replay; upTo: number }>;

  constructor(
    private readonly work: Work,
    { partners }: Reach,
    range: Pick<ReplayOptions, 'fromMs' | 'toMs' | 'groups'>,
    reach: (stage: Stage, batch: TimedBatch) => void
  ) {
    const options = { as: 'met', ...range, memory: work.read.memory } as const;
    this.replays = partners.map((root) => ({
      root,
      replay: new Replay(work.context, work.hosted, root, options, { reach }),
      upTo: 0,
    }));
  }

  async catchUp(between: () => unknown): Promise<void> {
    for (const each of this.replays) {
      const upTo = await this.work.lastKept(each.root);
      await inSteps(each.replay.run({ after: each.upTo, upTo }), between);
      each.upTo = upTo;
    }
  }

  dispose(): void {
    this.replays.forEach(({ replay }) => replay.dispose());
  }
}
