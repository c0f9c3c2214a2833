import { randomBytes } from 'node:crypto';

import type { TimedBatch } from '../batch/batch';
import { durationMs } from '../model/duration';
import type { StreamResult } from '../results/result';
import { LoadedResult } from '../results/storage';
import type { Outlet, Rejected } from '../streams/item';
import { nanosToMs } from '../time/instant';

import type { Hosted } from './hosted';
import { rejectedLedger, resultsLedger } from './ledgers';
import { type SavedRejection, lengthOf, saveRejection, savedClaimsOf } from '../services/rejected/rejection-format';
import { packResults } from '../services/results/result-block';
import type { Transaction } from './transaction';

const BLOCK_ITEMS = 2000;
const BLOCK_LENGTH = 2 * 1024 * 1024;

/** Gathers items by stream, and writes them whenever they fill a block. */
class Blocks<Item> {
  private readonly pending = new Map<string, { items: Item[]; length: number }>();

  constructor(private readonly write: (stream: string, items: Item[]) => void) {}

  add(stream: string, item: Item, length: number): void {
    const block = this.pending.get(stream) ?? { items: [], length: 0 };
    this.pending.set(stream, block);
    block.length += length;
    if (block.items.push(item) >= BLOCK_ITEMS || block.length >= BLOCK_LENGTH) {
      this.pending.delete(stream);
      this.write(stream, block.items);
    }
  }

  /** How many of the stream's items it has not written yet. */
  countOf(stream: string): number {
    return this.pending.get(stream)?.items.length ?? 0;
  }

  flush(): void {
    this.pending.forEach(({ items }, stream) => this.write(stream, items));
    this.pending.clear();
  }
}

/** Puts the results and rejected events of one solution into its ledgers. */
export class Outbox implements Outlet {
  /** Told of each rejection while it is set. */
  onRejected: ((stream: string, rejected: Rejected) => void) | undefined;
  duplicate: Outlet['duplicate'];
  private ticketPrefix: string | undefined;
  private tickets = 0;
  private readonly resultBlocks = new Blocks<StreamResult>((stream, items) => this.writeResults(stream, items));
  private readonly rejections = new Blocks<SavedRejection>((stream, items) => this.writeRejections(stream, items));
  private readonly kept = new Map<string, boolean>();

  constructor(
    protected readonly transaction: Transaction,
    protected readonly hosted: Hosted
  ) {}

  results(stream: string, { events, rows, times, trails }: TimedBatch): void {
    for (const row of this.keeps(stream) ? rows : []) {
      const [json, part] = [events.json(row), trails.part(row)];
      // A session's states are for the topologies alone: it is no part of a larger result.
      const result = new LoadedResult(json, times.get(row), part?.recipe.ofSessions ? undefined : part);
      this.resultBlocks.add(stream, result, json.length);
    }
  }

  rejected(stream: string, rejected: Rejected): void {
    this.keepRejection(stream, saveRejection(rejected, this.transaction.nowMs));
    this.onRejected?.(stream, rejected);
  }

  /** Random, since the partitions of a cluster each give their own. */
  newTicket(): string {
    this.ticketPrefix ??= randomBytes(9).toString('base64url');
    return `${this.ticketPrefix}${++this.tickets}`;
  }

  keepRejection(name: string, saved: SavedRejection): void {
    const stream = this.hosted.solution.stream(name);
    const number = this.hosted.ledgerEnd(rejectedLedger(stream)) + this.rejections.countOf(name) + 1;
    stream.record.waiting.add(saved.ticket ?? null, [number, saved.functionId ?? null, savedClaimsOf(saved)]);
    this.rejections.add(name, saved, lengthOf(saved));
  }

  flush(): void {
    this.resultBlocks.flush();
    this.rejections.flush();
  }

  protected keeps(stream: string): boolean {
    let keeps = this.kept.get(stream);
    if (keeps === undefined) {
      const { retention, outputs } = this.hosted.solution.stream(stream).definition;
      keeps = retention === undefined || durationMs(retention) > 0 || outputs.length > 0;
      this.kept.set(stream, keeps);
    }
    return keeps;
  }

  private writeResults(stream: string, results: readonly StreamResult[]): void {
    const times = results.map(({ time }) => time);
    const fromMs = nanosToMs(times.reduce((one, other) => (other < one ? other : one)));
    const toMs = nanosToMs(times.reduce((one, other) => (other > one ? other : one)));
    this.transaction.append(this.hosted, resultsLedger(this.hosted.solution.stream(stream)), packResults(results), {
      count: results.length,
      fromMs,
      toMs,
    });
  }

  private writeRejections(stream: string, rejections: readonly SavedRejection[]): void {
    const { transaction, hosted } = this;
    const ledger = rejectedLedger(hosted.solution.stream(stream));
    transaction.append(hosted, ledger, rejections, { count: rejections.length });
  }
}
