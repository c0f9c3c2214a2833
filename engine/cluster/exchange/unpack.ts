import { MAX_ROWS } from '../../batch/events';
import type { Message, Turn } from '../../exchange/context';
import { type TimedBatch, batchesOf } from '../../batch/batch';
import { type TimedItem, timedItem } from '../../batch/item';
import { loadResults } from '../../results/storage';
import type { Stream } from '../../streams/stream';
import { parseJson } from '../../values/json';
import type { Fields } from '../../values/value';
import type { Pacer } from '../../query/pacer';
import type { Hosted } from '../../partition/hosted';
import { loadRejection } from '../../services/rejected/rejection-format';
import { loadTrail } from '../../services/rejected/trail-format';
import type { Transaction } from '../../partition/transaction';
import { decode } from '../../store/encoding';
import type { Stage } from '../../streams/stream';

import type { Dispatch } from './dispatch';
import type { Content, Items, Order, Output, Parcel, Recalls } from './parcels';

const QUICK_MS = 2;

export function hostedByUid({ state }: Pick<Transaction, 'state'>, uid: string): Hosted | undefined {
  return [...state.solutions.values()].find(({ record }) => record.uid === uid);
}

/** Applies a parcel to the stage or the stream that it is for. A slow script must not make the engine seem dead, hence `pacer`. */
export async function unpack(transaction: Transaction, parcel: Parcel, pacer: Pacer): Promise<void> {
  const { target, events } = parcel;
  const content = decode<Content>(parcel.content);
  const hosted = hostedByUid(transaction, parcel.solution);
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
    throw new Error(`A parcel of ${events} events is for ${target}, which is not there`);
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

function deliver({ solution }: Hosted, address: string, message: Message, turn: Turn): void {
  solution.exchange.send(address, message, turn);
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
    const turn = transaction.turn(hosted, backfill);
    if (backfill !== null) {
      hosted.solution.agenda.hearFrom(backfill, turn.steadyMs);
    }
    await deliverAll(loaded.slice(from, (from += count)), pacer, (batch) =>
      deliver(hosted, address, { kind: 'events', batch }, turn)
    );
    deliver(hosted, address, { kind: 'end' }, turn);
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
  const turn = transaction.turn(hosted);
  dispatch.arriving = address;
  await pacer.each(recalls, (recall) => deliver(hosted, address, messageOf(recall), turn));
  dispatch.endBatch();
  dispatch.arriving = undefined;
}

async function takeOutput(
  transaction: Transaction,
  hosted: Hosted,
  { name, address, record }: Stream,
  output: Output,
  pacer: Pacer
): Promise<void> {
  const turn = transaction.turn(hosted);
  if (output.counts) {
    record.addCounts(output.counts);
  }
  output.rejections.forEach((saved) => transaction.touch(hosted).keepRejection(name, saved));
  output.settled?.forEach((ticket) => deliver(hosted, address, { kind: 'settle', ticket }, turn));
  const results = loadResults(output.results).map(({ data, time, part }, at) =>
    Object.assign(timedItem(data, time, undefined, part), loadTrail(output.trails?.[at], data))
  );
  await deliverAll(results, pacer, (batch) => deliver(hosted, address, { kind: 'results', batch }, turn));
}
