import type { Hosted } from '../../partition/hosted';
import { comparerTo } from '../../plan/ways';
import type { Stage, Stream } from '../../streams/stream';

import { lastKept, refuseWithoutFates } from './coverage';
import type { WantedGroup } from './group-filter';
import { Passage, type ReplaySink, type Supposition } from './passage';
import { type KeptContext, KeptScan, type ScanOptions } from './scan';
import type { Staging } from './settings';

export type { ReplaySink, WantedGroup };

export type ReplayOptions = ScanOptions & Supposition;

/** Sends a stream's kept events through its own functions again, in the order in which they came, each once. */
export class Replay {
  private readonly scan: KeptScan;
  private readonly passages = new WeakMap<Staging, Passage>();

  constructor(
    private readonly context: KeptContext,
    private readonly hosted: Hosted,
    private readonly root: Stream,
    private readonly options: ReplayOptions,
    private readonly sink: ReplaySink
  ) {
    this.scan = new KeptScan(context, hosted, root, options);
  }

  /** Each step takes one batch, or ends a segment, and gives the number that it has got to. */
  async *run({ after = 0, upTo = lastKept(this.hosted, this.root) } = {}): AsyncGenerator<number> {
    const { passages, sink, options, context } = this;
    const supposition = { ...options, isPassedOver: (stage: Stage) => this.isPassedOver(stage) };
    for await (const { parts, last, hasFates } of this.scan.segments(after, upTo)) {
      refuseWithoutFates(hasFates);
      for (const { staging, round, batches } of parts) {
        const passage = passages.get(staging) ?? new Passage(staging, sink, supposition, context.clock.nowMs());
        passages.set(staging, passage);
        for (const batch of batches()) {
          passage.run(batch, round);
          yield batch.numbers.at(-1) as number;
        }
      }
      yield last;
    }
  }

  dispose(): void {
    this.scan.dispose();
  }

  /** Events end at a function that compares them. If an edit has removed it, they go on, to where they may have counted. */
  private isPassedOver(stage: Stage): boolean {
    const isGone = stage.step.traits.comparesEvents && !comparerTo(this.hosted.solution.streamWithId(stage.stream.id));
    return isGone || (this.options.isPassedOver?.(stage) ?? false);
  }
}
