import { NO_TRAILS, type TimedBatch, withRows } from '../../../batch/batch';
import type { Hosted } from '../../../partition/hosted';
import type { SteadyClock } from '../../../partition/steady-clock';
import type { Stream } from '../../../streams/stream';
import type { Moment } from '../../../topology/reports/intake';
import type { Topology } from '../../../topology/topology';
import { lastUnkept } from '../../kept/corrected';
import { keeperOf, lastKept } from '../../kept/coverage';
import { Replay, type ReplayOptions } from '../../kept/replay';
import type { KeptContext } from '../../kept/scan';
import { type ReadContext, StoredResults } from '../../results/results';

import type { Draft } from './draft';
import { keepsNoResults } from './sources';

/** Takes results, with the moment at which they first came. */
export type Taker = (batch: TimedBatch, moment: Moment) => void;

/** What a stream with no aggregator has given a topology, read again without the results that a correction may have outdated. */
export class PassedEvents {
  constructor(
    private readonly context: KeptContext,
    private readonly steady: SteadyClock,
    private readonly hosted: Hosted,
    private readonly stream: Stream,
    private readonly topology: Topology
  ) {}

  /** The stored results from before its events were kept. `pause` follows each block. */
  async takeUnkept(read: ReadContext, take: Taker, pause?: () => Promise<void> | undefined): Promise<void> {
    const { hosted, stream, topology } = this;
    const upTo = lastUnkept(hosted, stream);
    const stored = upTo > 0 ? await StoredResults.open(read, hosted, stream.name) : undefined;
    for await (const { block, rows } of stored?.scan({}, 0, upTo) ?? []) {
      // Those with parts are of an aggregate that has been removed.
      if (rows.length > 0 && !block.parts) {
        const nowMs = this.context.clock.nowMs();
        const arrivedMs = block.releasedMs ?? nowMs - this.steady.ageOf(block.atMs);
        block.decode(topology.fieldsOf(stream.name));
        const batch = { events: block, rows, times: block.times, trails: NO_TRAILS, scope: undefined };
        take(batch, { nowMs, arrivedMs, steadyMs: block.atMs });
        await pause?.();
      }
    }
  }

  /** Of its kept events. The caller runs it, and disposes of it. */
  replay(options: ReplayOptions, take: Taker): Replay {
    const { context, hosted, stream, topology } = this;
    const reader = stream.readers.find(({ name }) => name === topology.definition.name)?.id;
    const leave = ({ id }: Stream, batch: TimedBatch, arrivalOf: (row: number) => number): void => {
      const [nowMs, steadyNowMs] = [context.clock.nowMs(), this.steady.nowMs()];
      for (const [run, arrivedMs] of id === stream.id ? byArrival(batch, arrivalOf) : []) {
        take(run, { nowMs, arrivedMs, steadyMs: steadyNowMs - Math.max(0, nowMs - arrivedMs) });
      }
    };
    const all = { ...options, reader, readsAllTimes: true };
    return new Replay(context, hosted, keeperOf(stream), all, { reach: () => undefined, leave });
  }
}

/**
 * For a stream that passes its events on as its results: runs the kept ones through today's functions. Where they stand in
 * for stored results that a correction has outdated, they go through those by which they count.
 */
export async function takeKeptEvents(
  draft: Draft,
  streamName: string,
  read: ReadContext,
  onProgress: (share: number, results: number) => void
): Promise<void> {
  const { runtime, hosted, topology } = draft.site;
  const stream = hosted.solution.stream(streamName);
  const passed = new PassedEvents(runtime.context, runtime.steady, hosted, stream, topology);
  let results = 0;
  const take: Taker = (batch, moment) => {
    draft.site.checkCurrent();
    draft.take(streamName, batch, moment);
    results += batch.rows.length;
  };
  const upTo = lastKept(hosted, keeperOf(stream));
  await passed.takeUnkept(read, take);
  const replay = passed.replay({ as: keepsNoResults(stream) ? 'today' : 'met' }, take);
  try {
    for await (const number of replay.run({ upTo })) {
      onProgress(number / upTo, results);
      await read.pacer.pauseIfDue();
      draft.site.checkCurrent();
    }
  } finally {
    replay.dispose();
  }
}

function* byArrival(batch: TimedBatch, arrivalOf: (row: number) => number): Generator<[TimedBatch, number]> {
  const { rows } = batch;
  for (let from = 0, to = 1; from < rows.length; from = to++) {
    const arrivedMs = arrivalOf(rows[from] as number);
    while (to < rows.length && arrivalOf(rows[to] as number) === arrivedMs) {
      to++;
    }
    yield [withRows(batch, rows.subarray(from, to)), arrivedMs];
  }
}
