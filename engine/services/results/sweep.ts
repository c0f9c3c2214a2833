import type { Hosted } from '../../partition/hosted';
import { replacementsLedger, resultsLedger } from '../../partition/ledgers';
import type { Reservation } from '../../partition/memory/budget';
import { rewriteResults } from '../../partition/result-blocks';
import type { Transaction } from '../../partition/transaction';
import type { ResultBlock } from '../../results/block/block';
import { thinned } from '../../results/block/thinning';
import type { BlockHead, Write } from '../../store/store';
import type { Stream } from '../../streams/stream';

import { ReplacedResults, type SpanMs } from './replaced';
import { readBlocks } from './stored-block';

const BLOCKS_PER_SLICE = 200;
const RESULTS_PER_SLICE = 10_000;
const REPLACEMENT_BLOCKS_PER_SLICE = 50;

/**
 * One pass of retention over the expired blocks of a stream that has revisions. It keeps the rows whose results have a
 * revision above `upTo`. It goes from the oldest, so no revision outlasts the one that hides it.
 */
export class Sweep {
  /** What it has left in place so far. */
  readonly kept = { blocks: 0, results: 0 };
  private readonly replaced: ReplacedResults;
  private reserved = 0;

  constructor(
    private readonly hosted: Hosted,
    private readonly stream: Stream,
    /** The blocks above this number are still to do. */
    private after: number,
    readonly upTo: number,
    span: SpanMs,
    private readonly memory: Reservation
  ) {
    this.replaced = new ReplacedResults(span, after);
  }

  get isDone(): boolean {
    return this.after >= this.upTo;
  }

  async step(transaction: Transaction): Promise<void> {
    if (!(await this.learnReplacements(transaction))) {
      return;
    }
    const { store } = transaction.context;
    const ledger = this.hosted.ledger(resultsLedger(this.stream));
    let [reached, blocks, results] = [this.upTo, 0, 0];
    for await (const head of store.heads(ledger, { after: this.after, before: this.upTo + 1 })) {
      const pieces: ResultBlock[] = [];
      for await (const block of readBlocks(store, ledger, { after: head.last - head.count, before: head.last + 1 })) {
        pieces.push(block);
      }
      transaction.write(...this.writesFor(head, pieces));
      if (++blocks >= BLOCKS_PER_SLICE || (results += head.count) >= RESULTS_PER_SLICE) {
        reached = head.last;
        break;
      }
    }
    transaction.afterCommit(() => (this.after = reached));
  }

  end(): void {
    this.memory.release();
  }

  /** Returns whether it knows them all. */
  private async learnReplacements({ context }: Transaction): Promise<boolean> {
    const { hosted, replaced } = this;
    const name = replacementsLedger(this.stream);
    let blocks = 0;
    for await (const bytes of replaced.catchUp(context.store, hosted.ledger(name), hosted.ledgerEnd(name))) {
      this.memory.grow(Math.max(0, bytes - this.reserved));
      this.reserved = Math.max(this.reserved, bytes);
      if (++blocks >= REPLACEMENT_BLOCKS_PER_SLICE) {
        return false;
      }
    }
    return true;
  }

  /** A block of format 1 is read as several pieces. */
  private writesFor({ last, atMs }: BlockHead, pieces: readonly ResultBlock[]): Write[] {
    const { hosted, stream, kept } = this;
    const left = pieces.map((block) => ({ block, rows: this.replaced.index.revisedAbove(block, this.upTo) }));
    kept.blocks += left.filter(({ rows }) => rows.length > 0).length;
    kept.results += left.reduce((sum, { rows }) => sum + rows.length, 0);
    if (left.every(({ block, rows }) => rows.length === block.keptCount)) {
      return [];
    }
    const ledgers = pieces.some(({ replacements }) => replacements)
      ? [resultsLedger, replacementsLedger]
      : [resultsLedger];
    return [
      ...ledgers.map((nameOf): Write => ({ type: 'dropBlock', ledger: hosted.ledger(nameOf(stream)), last })),
      ...left.flatMap(({ block, rows }) =>
        rows.length === 0 ? [] : rewriteResults(hosted, stream, thinned(block, rows), { last: block.last, atMs })
      ),
    ];
  }
}
