import { Problem } from '../../model/api/problem';
import type { Hosted } from '../../partition/hosted';
import { timestampOf } from '../../sessions/views';
import { type Asking, type Selected, selectKept } from '../kept/selection';

import type { Order } from './job-book';
import type { Work } from './work';

const BYTES_PER_EVENT = 100;

/** By number. For a restoration: when each came, when it was retracted, and whether it was dismissed as rejected. */
export type Chosen = ReadonlyMap<number, { arrivedMs: number; retractedMs: number; isDismissed: boolean } | undefined>;

/** Throws a Problem if the order names what is not there, or its expression is wrong. */
export async function selectionOf(
  { context, read, settled }: Asking,
  hosted: Hosted,
  { kind, span, streamId: rootId, choice: { streamId, where, result, events: numbers }, lastNumber }: Order
): Promise<Selected> {
  const unknown = numbers?.find((number) => number > lastNumber);
  if (unknown !== undefined) {
    throw new Problem(404, `The stream has no event ${unknown}. Its newest is ${lastNumber}.`);
  }
  const stream = hosted.solution.streamWithId(streamId)?.name;
  if (stream === undefined) {
    throw new Problem(409, 'The stream has been removed');
  }
  const [from, to] = [span.fromMs, span.toMs].map((ms) => (Number.isFinite(ms) ? timestampOf(ms) : undefined));
  const fate = kind === 'restore' ? 'retracted' : undefined;
  // A result may be of any branch of the stream that keeps the events, and rest on those of others too.
  const named = result === undefined ? stream : hosted.solution.streamWithId(rootId)?.name;
  const [selected] = await selectKept({ context, read, settled }, hosted, {
    stream: named,
    result,
    where,
    from,
    to,
    fate,
    numbers,
  });
  return selected as Selected;
}

/** Copies and waiting rejected events are retracted too, so that nothing makes them count later. */
export async function choose(work: Work): Promise<Map<number, ReturnType<Chosen['get']>>> {
  const { read, hosted, order } = work;
  const chosen = new Map<number, ReturnType<Chosen['get']>>();
  const fates = order.kind === 'restore' ? ['retracted'] : ['counted', 'duplicate', 'rejected'];
  const { events } = await selectionOf(work, hosted, order);
  for await (const list of events(0)) {
    const wanted = list.filter(
      ({ number, fate, isCarried }) => number <= order.lastNumber && fates.includes(fate) && !isCarried
    );
    read.memory.take(wanted.length * BYTES_PER_EVENT);
    for (const { number, batch, row } of wanted) {
      const { retraction, limits } = batch.standingOf(row);
      const isDismissed = limits.some(({ left }) => left === 'dismissed');
      chosen.set(
        number,
        retraction && { arrivedMs: batch.arrivedMs[row] as number, retractedMs: retraction.atMs, isDismissed }
      );
    }
  }
  return chosen;
}
