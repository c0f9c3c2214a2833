import { type TimedBatch, batchesOf } from '../../batch/batch';
import { pass, publish } from '../../streams/flow';
import { timedItem } from '../../batch/item';
import { Deduplicate } from '../../operators/deduplicate/deduplicate';
import { loadResults } from '../../results/storage';
import { Aggregator } from '../../sessions/aggregator';
import { continueResending } from '../../streams/rejected/resend';
import { settle } from '../../streams/rejected/settling';
import type { Stream } from '../../streams/stream';
import { parseJson } from '../../values/json';
import type { Fields } from '../../values/value';
import type { Pacer } from '../../query/pacer';
import type { Hosted } from '../../partition/hosted';
import { loadRejection } from '../../services/rejected/rejection-format';
import { loadTrail } from '../../services/rejected/trail-format';
import type { Transaction } from '../../partition/transaction';
import { decode } from '../../store/encoding';
import { type Stage, stagesOf } from '../stages';

import type { Dispatch } from './dispatch';
import type { Content, Items, Order, Output, Parcel, Recalls } from './parcels';

export function hostedByUid({ state }: Pick<Transaction, 'state'>, uid: string): Hosted | undefined {
  return [...state.solutions.values()].find(({ record }) => record.uid === uid);
}

/** Applies a parcel to the stage or the stream that it is for. A slow script must not make the engine seem dead, hence `pacer`. */
export async function unpack(transaction: Transaction, parcel: Parcel, pacer: Pacer): Promise<void> {
  const { target, events } = parcel;
  const content = decode<Content>(parcel.content);
  const hosted = hostedByUid(transaction, parcel.solution);
  const stage = hosted && stagesOf(hosted.solution).get(target);
  const stream = hosted && [...hosted.solution.streams.values()].find(({ record }) => record.owner === target);

  if (stage && content.kind === 'items') {
    await takeItems(transaction, hosted, stage, content, pacer);
  } else if (stage?.function instanceof Deduplicate && hosted && content.kind === 'recalls') {
    await takeRecalls(transaction, hosted, stage.function, content, pacer);
  } else if (stage?.function instanceof Aggregator && hosted && content.kind === 'order') {
    const { filters, ...job } = parseJson(content.order) as unknown as Order;
    transaction.touch(hosted);
    hosted.solution.agenda.start(job, new Map([[stage.function, filters]]), transaction.nowMs);
  } else if (stream && content.kind === 'output') {
    await takeOutput(transaction, hosted, stream, content, pacer);
  } else if (events > 0) {
    // The guard on edits rules this out. Only the counts of a stream that is gone may be dropped.
    throw new Error(`A parcel of ${events} events is for ${target}, which is not there`);
  }
}

async function takeItems(
  transaction: Transaction,
  hosted: Hosted,
  stage: Stage,
  { items, lateFrom, batches, trails }: Items,
  pacer: Pacer
): Promise<void> {
  const { stream, step, function: arriving } = stage;
  const dispatch = transaction.touch(hosted) as Dispatch;
  const index = stream.steps.indexOf(step);
  const loaded = loadResults(items).map(({ data, time, part }, at) =>
    Object.assign(timedItem(data, time, lateFrom[at] ?? undefined, part), loadTrail(trails?.[at], data))
  );
  let from = 0;
  dispatch.arriving = arriving;
  for (const { count, backfill } of batches) {
    const turn = transaction.turn(hosted, backfill);
    if (backfill !== null) {
      hosted.solution.agenda.hearFrom(backfill, turn.steadyMs);
    }
    await pacer.each(loaded.slice(from, (from += count)), (item) =>
      [...batchesOf([item])].forEach((batch) => pass(stream, index, batch, turn))
    );
    arriving.endBatch?.(turn);
    dispatch.endBatch();
  }
  dispatch.arriving = undefined;
}

async function takeRecalls(
  transaction: Transaction,
  hosted: Hosted,
  holder: Deduplicate,
  { recalls }: Recalls,
  pacer: Pacer
): Promise<void> {
  const dispatch = transaction.touch(hosted) as Dispatch;
  const turn = transaction.turn(hosted);
  dispatch.arriving = holder;
  await pacer.each(recalls, (recall) => {
    if ('key' in recall) {
      return holder.changeHold(recall, turn);
    }
    // A stream that has been removed since has taken its rejected events with it.
    const stream = hosted.solution.streamWithId(recall.stream);
    const { rejected, fromStart, called } = recall;
    const mended = recall.mended === null ? undefined : (parseJson(recall.mended) as Fields);
    return stream && continueResending(stream, { rejected: loadRejection(rejected), mended, fromStart, called }, turn);
  });
  dispatch.endBatch();
  dispatch.arriving = undefined;
}

async function takeOutput(
  transaction: Transaction,
  hosted: Hosted,
  stream: Stream,
  output: Output,
  pacer: Pacer
): Promise<void> {
  const turn = transaction.turn(hosted);
  if (output.counts) {
    stream.record.addCounts(output.counts);
  }
  output.rejections.forEach((saved) => transaction.touch(hosted).keepRejection(stream.name, saved));
  output.settled?.forEach((ticket) => settle(stream, ticket, turn));
  // A result stays the JSON that it came as, unless a topology reads it.
  const results = loadResults(output.results).map((result, at) => {
    const trail = output.trails?.[at];
    return Object.assign(result, { lateFrom: undefined, index: undefined }, trail && loadTrail(trail, result.data));
  });
  await pacer.each(results, (result) =>
    [...batchesOf([result])].forEach((batch) => publish(stream, batch as TimedBatch, turn))
  );
}
