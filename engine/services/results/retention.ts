import { Problem } from '../../model/api/problem';
import { HOUR_MS, durationMs } from '../../model/duration';
import type { Hosted } from '../../partition/hosted';
import { replacementsLedger, resultsLedger } from '../../partition/ledgers';
import { scopeOf } from '../../partition/scope';
import type { Transaction } from '../../partition/transaction';
import { type BlockHead, StoreRefusal } from '../../store/store';
import type { Stream } from '../../streams/stream';
import { deliveredUpTo } from '../outputs/cursors';

import { Sweep } from './sweep';

const BLOCKS_PER_TRIM = 5000;
const RESULTS_PER_TRIM = 100_000;
const BLOCKS_PER_SWEEP = 20_000;

/** What a sweep has kept may have to be read again by the next, which waits so long for each. */
const REST_MS = { perBlock: 5, perResult: 0.05 };

/** An edit or a rollback makes a new stream, whose first sweep begins at the start. */
interface Progress {
  hosted: Hosted;
  /** Up to this number there is nothing but revisions of results whose last lies above it. */
  sweptUpTo: number;
  restsUntilMs: number;
  sweep?: Sweep | undefined;
}

export function retentionMsOf({ definition: { retention } }: Stream): number {
  return retention === undefined ? Infinity : durationMs(retention);
}

/** Drops a result with all its revisions, once the last is older than its stream's retention and has been delivered. */
export class Retention {
  private readonly progress = new Map<Stream, Progress>();

  /** Does one slice for each stream. Returns whether more has expired. */
  async expire(transaction: Transaction): Promise<boolean> {
    this.progress.forEach(({ hosted, sweep }, stream) => {
      if (transaction.state.at(scopeOf(hosted))?.solution.streamWithId(stream.id) !== stream) {
        sweep?.end();
        this.progress.delete(stream);
      }
    });
    let isBehind = false;
    for (const hosted of transaction.solutions) {
      for (const stream of [...hosted.solution.streams.values()].filter((each) => retentionMsOf(each) < Infinity)) {
        const isPlain = !this.progress.get(stream)?.sweep && !(await firstReplacing(transaction, hosted, stream, 0));
        isBehind =
          (await (isPlain ? trim(transaction, hosted, stream) : this.sweep(transaction, hosted, stream))) || isBehind;
      }
    }
    return isBehind;
  }

  private async sweep(transaction: Transaction, hosted: Hosted, stream: Stream): Promise<boolean> {
    const progress = this.progress.get(stream) ?? { hosted, sweptUpTo: 0, restsUntilMs: -Infinity };
    this.progress.set(stream, progress);
    const rest = (ms: number): void => {
      progress.sweep?.end();
      progress.sweep = undefined;
      progress.restsUntilMs = transaction.steadyMs + ms;
    };
    if (progress.sweep?.isDone) {
      const { upTo, kept } = progress.sweep;
      progress.sweptUpTo = upTo;
      rest(REST_MS.perBlock * kept.blocks + REST_MS.perResult * kept.results);
    }
    if (transaction.steadyMs < progress.restsUntilMs) {
      return false;
    }
    try {
      progress.sweep ??= await nextSweep(transaction, hosted, stream, progress.sweptUpTo);
      await progress.sweep?.step(transaction);
    } catch (error) {
      // Neither a damaged block nor a lack of memory may stop the other housekeeping.
      if (!(error instanceof StoreRefusal || error instanceof Problem)) {
        throw error;
      }
      transaction.context.log.warn({ ...scopeOf(hosted), stream: stream.name }, `Retention waits: ${error.message}`);
      rest(error instanceof StoreRefusal ? HOUR_MS : 0);
    }
    return progress.sweep !== undefined;
  }
}

/** The first block above a number that has a row that replaces another. */
async function firstReplacing(
  { context }: Transaction,
  hosted: Hosted,
  stream: Stream,
  after: number
): Promise<BlockHead | undefined> {
  const name = replacementsLedger(stream);
  for await (const head of hosted.ledgerEnd(name) > after ? context.store.heads(hosted.ledger(name), { after }) : []) {
    return head;
  }
  return undefined;
}

/** The blocks above a number that are old enough and have been delivered. */
async function* expiredHeads(
  { context, steady }: Transaction,
  hosted: Hosted,
  stream: Stream,
  after: number
): AsyncGenerator<BlockHead> {
  const delivered = deliveredUpTo(stream);
  const expiredUpToMs = steady.expiredUpTo(retentionMsOf(stream));
  for await (const head of context.store.heads(hosted.ledger(resultsLedger(stream)), { after })) {
    if (head.atMs > expiredUpToMs || head.last > delivered) {
      return;
    }
    yield head;
  }
}

/** Where nothing has been revised, no block need be read. Returns whether more have expired than one slice drops. */
async function trim(transaction: Transaction, hosted: Hosted, stream: Stream): Promise<boolean> {
  let [upTo, blocks, results] = [0, 0, 0];
  const isFull = (): boolean => blocks >= BLOCKS_PER_TRIM || results >= RESULTS_PER_TRIM;
  for await (const { last, count } of expiredHeads(transaction, hosted, stream, 0)) {
    [upTo, blocks, results] = [last, blocks + 1, results + count];
    if (isFull()) {
      break;
    }
  }
  if (upTo > 0) {
    transaction.write({ type: 'trimLedger', ledger: hosted.ledger(resultsLedger(stream)), upTo });
  }
  return isFull();
}

async function nextSweep(
  transaction: Transaction,
  hosted: Hosted,
  stream: Stream,
  sweptUpTo: number
): Promise<Sweep | undefined> {
  const { store, memory } = transaction.context;
  const span = { fromMs: Infinity, toMs: -Infinity };
  const include = ({ fromMs, toMs }: BlockHead): void =>
    void Object.assign(span, { fromMs: Math.min(span.fromMs, fromMs), toMs: Math.max(span.toMs, toMs) });
  let [upTo, blocks] = [sweptUpTo, 0];
  for await (const head of expiredHeads(transaction, hosted, stream, sweptUpTo)) {
    include(head);
    upTo = head.last;
    if (++blocks >= BLOCKS_PER_SWEEP) {
      break;
    }
  }
  if (upTo === sweptUpTo) {
    return undefined;
  }
  // The revisions that earlier sweeps have kept can go only if a later one of theirs has expired.
  const revisits = ((await firstReplacing(transaction, hosted, stream, sweptUpTo))?.last ?? Infinity) <= upTo;
  for await (const head of revisits
    ? store.heads(hosted.ledger(resultsLedger(stream)), { before: sweptUpTo + 1 })
    : []) {
    include(head);
  }
  return new Sweep(
    hosted,
    stream,
    revisits ? 0 : sweptUpTo,
    upTo,
    span,
    memory.reserve(hosted.record.org, 'Retention')
  );
}
