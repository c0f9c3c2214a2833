import { type Batch, batchesOf, itemAt } from '../../batch/batch';
import { type TimedItem, timedItem } from '../../batch/item';
import type { StreamContext } from '../../exchange/context';
import type { Output } from '../../operators/operator';
import type { Revising, Revision } from '../../results/revision';
import { eachPinned, pinnedBy } from '../../streams/revisions/pins';
import type { Stream } from '../../streams/stream';
import { unlessRejected } from '../../values/unless-rejected';

const ignore = (): void => undefined;

/** It only tells a lookup to take the row that is noted. */
const REVISING = {} as Revising;

/**
 * What a result becomes in a stream's functions from `from` on, where format 1 has not stored that. It stops before an
 * aggregator, or the function with the id `until`. It is undefined if it does not get there. Nothing is counted or sent.
 */
export function retrace(
  { stream, from, until }: { stream: Stream; from: number; until?: string | null },
  { data, time, part }: TimedItem,
  revision: Revision,
  context: StreamContext
): TimedItem | undefined {
  let arrived: TimedItem | undefined;
  const enter = (index: number, batch: Batch): void =>
    eachPinned(stream, index, batch, (way, run) => go(way, index, index, run));
  const go = (way: Stream, segment: number, index: number, batch: Batch): void => {
    const step = way.steps[index];
    if (!step || step.aggregator || step.id === until) {
      const result = itemAt(batch, batch.rows[0] as number);
      const own =
        from === 0 && stream.readTime ? unlessRejected(() => stream.readTime?.(result.data, context.nowMs)) : time;
      arrived = own === undefined ? undefined : timedItem(result.data, own, undefined, result.part);
    } else if (!step.function.journal) {
      const pass = (run: Batch): void => void (run.rows.length > 0 && go(way, segment, index + 1, run));
      const reject = (): void => revision.notes?.setPin(pinnedBy(stream, segment), null);
      const out: Output = {
        pass,
        reject,
        countFiltered: ignore,
        countSplit: ignore,
        passItems: ignore,
        dropCopy: ignore,
      };
      step.function.process(batch, out, context);
    } else if (revision.notes?.pin(step.site) !== undefined) {
      enter(stream.steps.indexOf(step) + 1, batch);
    }
  };
  for (const batch of batchesOf([
    { ...timedItem(data, time, undefined, part), revision: { ...revision, revising: REVISING } },
  ])) {
    enter(from, batch);
  }
  return arrived;
}
