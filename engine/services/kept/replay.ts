import type { Hosted } from '../../partition/hosted';
import type { Stream } from '../../streams/stream';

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
    for await (const { parts, last, hasFates } of this.scan.segments(after, upTo)) {
      refuseWithoutFates(hasFates);
      for (const { staging, round, batches } of parts) {
        const passage = passages.get(staging) ?? new Passage(staging, sink, options, context.clock.nowMs());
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
}
