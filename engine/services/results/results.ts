import type { Hosted } from '../../partition/hosted';
import { replacementsLedger, resultsLedger } from '../../partition/ledgers';
import type { Pacer } from '../../query/pacer';
import type { Allowance } from '../../results/allowance';
import type { ResultBlock, ResultRows } from '../../results/block/block';
import { type TimeRange, rangeMsOf, rowsWithin } from '../../results/filter';
import type { BlockQuery, LedgerId, Store } from '../../store/store';
import type { Stream } from '../../streams/stream';

import type { ReadCache } from './read-cache';
import { ReplacedResults } from './replaced';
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

export interface ScanOptions {
  /** The read is one page of many, and leaves what it has learnt for the next. */
  isPage?: boolean;
  /** A result whose last revision is a withdrawal counts as current. */
  withWithdrawn?: boolean;
  /** Revisions above this number count as not yet made. */
  revisedUpTo?: number | undefined;
}

/** The results of one stream that were stored when it was opened. Each revision has a number of its own. */
export class StoredResults {
  /** The number of the last. */
  readonly end: number;
  /** The number up to which it sees replacements. */
  readonly revisedUpTo: number;
  private readonly ledger: LedgerId;
  readonly replacementsLedger: LedgerId;
  private readonly replacementsEnd: number;
  /** From its last scan, since a read often scans again. */
  private spare: ReplacedResults | undefined;

  private constructor(
    readonly context: ReadContext,
    hosted: Hosted,
    readonly stream: Stream,
    ends: ReadonlyMap<string, number>,
    readonly options: ScanOptions
  ) {
    this.ledger = hosted.ledger(resultsLedger(stream));
    this.replacementsLedger = hosted.ledger(replacementsLedger(stream));
    this.end = ends.get(this.ledger.name) ?? 0;
    this.replacementsEnd = ends.get(this.replacementsLedger.name) ?? 0;
    this.revisedUpTo = Math.min(this.end, options.revisedUpTo ?? Infinity);
  }

  /** The end is the store's, since memory also knows of results whose commit may yet fail. */
  static async open(
    context: ReadContext,
    hosted: Hosted,
    streamName: string,
    options: ScanOptions = {}
  ): Promise<StoredResults> {
    const stream = hosted.solution.stream(streamName);
    return new StoredResults(context, hosted, stream, await context.store.ledgers(hosted.record.uid), options);
  }

  /** Whether retention has left the block of the result with this number. */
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

  /**
   * The current revision of each result in the range, and no withdrawn one: those with numbers above `after` and up to
   * `upTo`, in release order, or with the newest block first. A block may have none.
   */
  async *scan(range: TimeRange, after = 0, upTo = this.end, newestFirst = false): AsyncGenerator<ResultRows> {
    if (this.replacementsEnd <= after) {
      return yield* this.scanRevisions(range, after, upTo, newestFirst);
    }
    const { store, memory, pacer } = this.context;
    const replaced = this.takeReplaced(range, after);
    const { index } = replaced;
    let counted = 0;
    const count = (bytes: number): void => {
      memory.take(bytes - counted);
      counted = bytes;
    };
    try {
      const revisedUpTo = Math.min(this.revisedUpTo, this.replacementsEnd);
      for await (const bytes of replaced.catchUp(store, this.replacementsLedger, revisedUpTo)) {
        count(bytes);
        await pacer.pauseIfDue();
      }
      for await (const { block, rows } of this.scanRevisions(range, after, upTo, newestFirst)) {
        const current = this.shownOf(block, index.latestOf(block, rows));
        count(index.bytes);
        yield { block, rows: current };
      }
    } finally {
      memory.give(counted);
      this.leaveReplaced(replaced);
    }
  }

  /** Like `scan`, with every revision and withdrawal. */
  async *scanRevisions(range: TimeRange, after = 0, upTo = this.end, newestFirst = false): AsyncGenerator<ResultRows> {
    for await (const block of this.blocks({ after, before: upTo + 1, newestFirst, ...rangeMsOf(range) })) {
      const { times, first, length } = block;
      const rows = rowsWithin(times, range, Math.max(0, after + 1 - first), Math.min(length, upTo + 1 - first));
      yield { block, rows: block.keptCount < length ? rows.filter((row) => block.isKept(row)) : rows };
    }
  }

  /** Leaves out withdrawals, and the revisions that it does not see. */
  private shownOf(block: ResultBlock, rows: Int32Array): Int32Array {
    const replacements = rows.length > 0 ? block.replacements : undefined;
    const isUnseen = block.last > this.revisedUpTo;
    const hidden = new Set(
      replacements?.rows.filter((_, at) => isUnseen || (replacements.isWithdrawn[at] && !this.options.withWithdrawn))
    );
    return hidden.size > 0 ? rows.filter((row) => !hidden.has(row)) : rows;
  }

  private get cacheName(): string {
    return `replaced up to ${this.options.revisedUpTo}`;
  }

  private takeReplaced(range: TimeRange, after: number): ReplacedResults {
    const { fromMs = -Infinity, toMs = Infinity } = rangeMsOf(range);
    const serves = (replaced: ReplacedResults): boolean => replaced.serves({ fromMs, toMs }, after, this.revisedUpTo);
    const { spare, context } = this;
    this.spare = undefined;
    context.memory.give(spare?.index.bytes ?? 0);
    const known = this.options.isPage ? context.cache.takeReplaced(this.stream, this.cacheName, serves) : spare;
    return known && serves(known) ? known : new ReplacedResults({ fromMs, toMs }, after);
  }

  private leaveReplaced(replaced: ReplacedResults): void {
    const { cache, org, memory } = this.context;
    if (this.options.isPage) {
      cache.keepReplaced(org, this.stream, this.cacheName, replaced);
    } else if (!this.spare && replaced.index.bytes <= memory.room) {
      memory.take(replaced.index.bytes);
      this.spare = replaced;
    }
  }
}
