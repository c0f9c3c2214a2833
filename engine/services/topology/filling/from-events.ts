import { type TimedBatch, withRows } from '../../../batch/batch';
import type { Pacer } from '../../../query/pacer';
import type { Stream } from '../../../streams/stream';
import type { Topology } from '../../../topology/topology';
import { keeperOf, lastKept } from '../../kept/coverage';
import { Replay, type ReplaySink } from '../../kept/replay';

import type { Draft } from './draft';
import { keepsNoResults } from './sources';

/**
 * For a stream that passes its events on as its results: runs the kept ones through today's functions. Where they stand in
 * for stored results that a correction has outdated, they go through those by which they count.
 */
export async function takeKeptEvents(
  draft: Draft,
  streamName: string,
  pacer: Pacer,
  onProgress: (share: number, results: number) => void
): Promise<void> {
  const { runtime, hosted, topology } = draft.site;
  const stream = hosted.solution.stream(streamName);
  const root = keeperOf(stream);
  const [nowMs, steadyNowMs] = [runtime.context.clock.nowMs(), runtime.steady.nowMs()];
  let results = 0;
  const leave: ReplaySink['leave'] = ({ id }, batch, arrivalOf) => {
    for (const [run, arrivedMs] of id === stream.id ? byArrival(batch, arrivalOf) : []) {
      draft.take(streamName, run, { nowMs, arrivedMs, steadyMs: steadyNowMs - Math.max(0, nowMs - arrivedMs) });
      results += run.rows.length;
    }
  };
  const upTo = lastKept(hosted, root);
  const options = { as: keepsNoResults(stream) ? 'today' : 'met', reader: readerIdOf(stream, topology) } as const;
  const replay = new Replay(runtime.context, hosted, root, options, { reach: () => undefined, leave });
  try {
    for await (const number of replay.run({ upTo })) {
      onProgress(number / upTo, results);
      await pacer.pauseIfDue();
      draft.site.checkCurrent();
    }
  } finally {
    replay.dispose();
  }
}

export function readerIdOf({ readers }: Stream, { definition }: Topology): string | undefined {
  return readers.find(({ name }) => name === definition.name)?.id;
}

export function* byArrival(batch: TimedBatch, arrivalOf: (row: number) => number): Generator<[TimedBatch, number]> {
  const { rows } = batch;
  for (let from = 0, to = 1; from < rows.length; from = to++) {
    const arrivedMs = arrivalOf(rows[from] as number);
    while (to < rows.length && arrivalOf(rows[to] as number) === arrivedMs) {
      to++;
    }
    yield [withRows(batch, rows.subarray(from, to)), arrivedMs];
  }
}
