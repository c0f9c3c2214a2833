import type { Hosted } from '../../partition/hosted';
import { resultsLedger } from '../../partition/ledgers';
import type { Pacer } from '../../query/pacer';
import type { Allowance } from '../../results/allowance';
import type { ResultBlock, ResultRows } from '../../results/block/block';
import { type TimeRange, rangeMsOf, rowsWithin } from '../../results/filter';
import type { BlockQuery, LedgerId, Store } from '../../store/store';
import type { Stream } from '../../streams/stream';

import type { ReadCache } from './read-cache';
import { readBlocks } from './stored-block';

/** A block is held as it is stored, decoded, and as a piece of an answer. */
const COPIES = 3;

/** What one read may use. */
export interface ReadContext {
  org: number;
  store: Store;
  memory: Allowance;
  pacer: Pacer;
  cache: ReadCache;
}

/** The results of one stream that were stored when it was opened. */
export class StoredResults {
  private constructor(
    readonly context: ReadContext,
    readonly stream: Stream,
    private readonly ledger: LedgerId,
    /** The number of the last. */
    readonly end: number
  ) {}

  /** The end is the store's, since memory also knows of results whose commit may yet fail. */
  static async open(context: ReadContext, hosted: Hosted, streamName: string): Promise<StoredResults> {
    const stream = hosted.solution.stream(streamName);
    const ledger = hosted.ledger(resultsLedger(stream));
    const ends = await context.store.ledgers(ledger.owner);
    return new StoredResults(context, stream, ledger, ends.get(ledger.name) ?? 0);
  }

  /** Whether retention has left the result with this number. */
  async has(number: number): Promise<boolean> {
    for await (const { last, count } of this.context.store.heads(this.ledger, {
      after: number - 1,
      before: number + 1,
    })) {
      return last - count < number;
    }
    return false;
  }

  /** It lets other work in between them. */
  async *blocks(query: BlockQuery): AsyncGenerator<ResultBlock> {
    const { store, memory, pacer } = this.context;
    const before = Math.min(query.before ?? Infinity, this.end + 1);
    for await (const block of readBlocks(store, this.ledger, { ...query, before }, this.stream.output.renamedValues)) {
      const bytes = COPIES * block.jsonBytes + (block.parts?.storedBytes ?? 0);
      memory.take(bytes);
      try {
        yield block;
      } finally {
        memory.give(bytes);
      }
      await pacer.pauseIfDue();
    }
  }

  /** Those in the range with numbers above `after` and up to `upTo`, in release order. A block may have none. */
  async *scan(range: TimeRange, after = 0, upTo = this.end): AsyncGenerator<ResultRows> {
    for await (const block of this.blocks({ after, before: upTo + 1, ...rangeMsOf(range) })) {
      const { times, first, length } = block;
      yield {
        block,
        rows: rowsWithin(times, range, Math.max(0, after + 1 - first), Math.min(length, upTo + 1 - first)),
      };
    }
  }
}
