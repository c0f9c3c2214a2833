import { type TimedBatch, batchesOf } from '../../batch/batch';
import { MAX_ROWS } from '../../batch/events';
import { type TimedItem, timedItem } from '../../batch/item';
import type { Message, StreamContext } from '../../exchange/context';
import type { Hosted } from '../../partition/hosted';
import { appendSegment } from '../../partition/kept/keeper';
import type { Transaction } from '../../partition/transaction';
import type { Pacer } from '../../query/pacer';
import { loadResults } from '../../results/storage';
import { decode } from '../../store/encoding';
import { loadRejection } from '../../streams/rejected/saved-rejection';
import { loadTrail } from '../../streams/rejected/saved-trail';
import type { Stage, Stream } from '../../streams/stream';
import { parseJson } from '../../values/json';
import type { Fields } from '../../values/value';

import type { Dispatch } from './dispatch';
import type { Content, Items, Order, Published, StoredMessage, Recalls } from './messages';

const QUICK_MS = 2;

export function hostedByUid({ state }: Pick<Transaction, 'state'>, uid: string): Hosted | undefined {
  return [...state.solutions.values()].find(({ record }) => record.uid === uid);
}

/** Applies a message to the stage or the stream that it is for. A slow script must not make the engine seem dead, hence `pacer`. */
export async function unpack(transaction: Transaction, stored: StoredMessage, pacer: Pacer): Promise<void> {
  const { target, events } = stored;
  const content = decode<Content>(stored.content);
  const hosted = hostedByUid(transaction, stored.solution);
  const stage = hosted && hosted.solution.stages.get(target);
  const stream = hosted && [...hosted.solution.streams.values()].find(({ address }) => address === target);

  if (stage && content.kind === 'items') {
    await takeItems(transaction, hosted, stage, content, pacer);
  } else if (stage && hosted && content.kind === 'recalls') {
    await takeRecalls(transaction, hosted, stage, content, pacer);
  } else if (stage?.step.aggregator && hosted && content.kind === 'order') {
    const { filters, ...job } = parseJson(content.order) as unknown as Order;
    transaction.touch(hosted);
    hosted.solution.agenda.start(job, new Map([[stage.step.aggregator, filters]]), transaction.nowMs);
  } else if (stream && content.kind === 'output') {
    await takeOutput(transaction, hosted, stream, content, pacer);
  } else if (events > 0) {
    // The guard on edits rules this out. Only the counts of a stream that is gone may be dropped.
    throw new Error(`A message of ${events} events is for ${target}, which is not there`);
  }
}

/** Delivers items in ever larger batches for as long as those are quick. */
async function deliverAll(
  items: readonly TimedItem[],
  pacer: Pacer,
  deliver: (batch: TimedBatch) => void
): Promise<void> {
  for (let from = 0, count = 1; from < items.length;) {
    const startMs = performance.now();
    for (const batch of batchesOf(items.slice(from, (from += count)))) {
      deliver(batch as TimedBatch);
    }
    count = performance.now() - startMs < QUICK_MS ? Math.min(4 * count, MAX_ROWS) : 1;
    await pacer.pauseIfDue();
  }
}

function deliver({ solution }: Hosted, address: string, message: Message, context: StreamContext): void {
  solution.exchange.send(address, message, context);
}

async function takeItems(
  transaction: Transaction,
  hosted: Hosted,
  { address }: Stage,
  { items, lateFrom, batches, trails }: Items,
  pacer: Pacer
): Promise<void> {
  const dispatch = transaction.touch(hosted) as Dispatch;
  const loaded = loadResults(items).map(({ data, time, part }, at) =>
    Object.assign(timedItem(data, time, lateFrom[at] ?? undefined, part), loadTrail(trails?.[at], data))
  );
  let from = 0;
  dispatch.arriving = address;
  for (const { count, backfill } of batches) {
    const context = transaction.streamContext(hosted, backfill);
    if (backfill !== null) {
      hosted.solution.agenda.hearFrom(backfill, context.steadyMs);
    }
    await deliverAll(loaded.slice(from, (from += count)), pacer, (batch) =>
      deliver(hosted, address, { kind: 'events', batch }, context)
    );
    deliver(hosted, address, { kind: 'end' }, context);
    await transaction.settle();
    dispatch.endBatch();
  }
  dispatch.arriving = undefined;
}

function messageOf(recall: Recalls['recalls'][number]): Message {
  if ('key' in recall) {
    return { kind: 'hold', change: recall };
  }
  const { stream, rejected, fromStart, called } = recall;
  const mended = recall.mended === null ? undefined : (parseJson(recall.mended) as Fields);
  return { kind: 'resend', stream, resending: { rejected: loadRejection(rejected), mended, fromStart, called } };
}

async function takeRecalls(
  transaction: Transaction,
  hosted: Hosted,
  { address }: Stage,
  { recalls }: Recalls,
  pacer: Pacer
): Promise<void> {
  const dispatch = transaction.touch(hosted) as Dispatch;
  const context = transaction.streamContext(hosted);
  dispatch.arriving = address;
  await pacer.each(recalls, (recall) => deliver(hosted, address, messageOf(recall), context));
  dispatch.endBatch();
  dispatch.arriving = undefined;
}

async function takeOutput(
  transaction: Transaction,
  hosted: Hosted,
  stream: Stream,
  output: Published,
  pacer: Pacer
): Promise<void> {
  const context = transaction.streamContext(hosted);
  const { name, address, record, definition } = stream;
  if (definition.keepEvents !== undefined) {
    output.kept?.forEach((segment) => appendSegment(transaction, hosted, stream, segment));
  }
  if (output.counts) {
    record.addCounts(output.counts);
  }
  output.rejections.forEach((saved) => transaction.touch(hosted).keepRejection(name, saved));
  output.settled?.forEach((ticket) => deliver(hosted, address, { kind: 'settle', ticket }, context));
  const results = loadResults(output.results).map(({ data, time, part }, at) =>
    Object.assign(timedItem(data, time, undefined, part), loadTrail(output.trails?.[at], data))
  );
  await deliverAll(results, pacer, (batch) => deliver(hosted, address, { kind: 'results', batch }, context));
}
