import { type TimedBatch, withRows } from '../../../batch/batch';
import type { Pacer } from '../../../query/pacer';
import { keeperOf, lastKept } from '../../kept/coverage';
import { Replay, type ReplaySink } from '../../kept/replay';

import type { Draft } from './draft';

/** For a stream that passes its events on as its results: runs the kept ones through today's functions. */
export async function takeKeptEvents(
  draft: Draft,
  streamName: string,
  pacer: Pacer,
  onProgress: (share: number, results: number) => void
): Promise<void> {
  const { runtime, hosted } = draft.site;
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
  const replay = new Replay(runtime.context, hosted, root, { as: 'today' }, { reach: () => undefined, leave });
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
