import type { StreamContext } from '../exchange/context';
import type { Loading } from '../state/loading';
import { encode } from '../store/encoding';
import type { BlockHead, Receipt, Write } from '../store/store';

import type { Context } from './context';
import type { Hosted, SolutionRecord } from './hosted';
import { fulfil } from './loading';
import { LONGEST_RESULT } from './memory/heap';
import { Outbox } from './outbox';
import { scopedId } from './records';
import { type Scope, scopeOf } from './scope';
import type { Share } from './share';
import type { State } from './state';
import type { SteadyClock } from './steady-clock';
import type { SlicedTask } from './tasks/sliced-task';

/** A slice's budget knows nothing of how slow a script is, or of what lies downstream. */
const MAX_SLICE_MS = 100;

export interface PartitionContext extends Context {
  readonly share?: Share<Transaction> | undefined;
}

function processMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Gathers what commands or background tasks of one scope change. It is committed or rolled back as a whole. */
export class Transaction {
  /** The wall clock. Like `steadyMs`, it moves on with each command. */
  nowMs = 0;
  /** What all that expires is stamped with. It is no date: ask `steady` how old a stamp is. */
  steadyMs = 0;
  /** The size of the blocks that wait for the commit. */
  appendedBytes = 0;
  /** What it runs in, if it may pause. */
  task: SlicedTask | undefined;
  readonly writes: Write[] = [];
  /** The solutions that a rollback must read again, each with its record as it is stored, unless it is new. */
  readonly changed = new Map<Hosted, SolutionRecord | undefined>();
  readonly followUps: Array<() => void> = [];
  private readonly outboxes = new Map<Hosted, Outbox>();
  /** Those that it has written, and that the store does not have yet. By owner and key. */
  private readonly receipts = new Map<string, Receipt>();
  private growth = { org: 0, bytes: 0 };
  private pausedMs = 0;

  /** `isFree`: no other transaction, and no rollback, has that solution. */
  constructor(
    readonly state: State,
    readonly context: PartitionContext,
    readonly steady: SteadyClock,
    private readonly isFree: (scope: Scope) => boolean
  ) {
    this.readClocks();
  }

  /** Those that a transaction with no scope may change. */
  get solutions(): Hosted[] {
    return [...this.state.solutions.values()].filter((hosted) => this.isFree(scopeOf(hosted)));
  }

  /** Counts the processor's time from any origin, but for its pauses. */
  get processorMs(): number {
    return processMs() - this.pausedMs;
  }

  /** Whether it has had the loop for long enough, and should `pause`. */
  get isOverdue(): boolean {
    return this.task?.isOverdue ?? false;
  }

  /** Lets other solutions go on. Its own stays locked, so that nothing sees it half changed. */
  async pause(): Promise<void> {
    const startMs = processMs();
    await this.task?.pause();
    this.pausedMs += processMs() - startMs;
  }

  readClocks(): void {
    this.nowMs = this.context.clock.nowMs();
    this.steadyMs = this.steady.nowMs();
  }

  write(...writes: Write[]): void {
    this.writes.push(...writes);
    writes.forEach((write) => (this.appendedBytes += write.type === 'putBlock' ? write.content.length : 0));
  }

  /** Must precede any change to the solution's state, record or tables, so that the change is committed or undone. */
  touch(hosted: Hosted): Outbox {
    if (!this.changed.has(hosted)) {
      this.changed.set(hosted, this.state.at(scopeOf(hosted)) === hosted ? hosted.record : undefined);
    }
    const outbox = this.outboxes.get(hosted) ?? this.context.share?.outboxOf(this, hosted) ?? new Outbox(this, hosted);
    this.outboxes.set(hosted, outbox);
    return outbox;
  }

  streamContext(hosted: Hosted, backfill: string | null = null, betweenEvents?: () => void): StreamContext {
    const { clock } = this.context;
    const startMs = clock.monotonicMs();
    const isOverdue = (): boolean => clock.monotonicMs() - startMs > MAX_SLICE_MS;
    const outlet = this.touch(hosted);
    hosted.solution.aggregators.forEach(({ table }) => table.ids.enter(this.state.run));
    const { nowMs, steadyMs } = this;
    const { exchange } = outlet;
    const runTag = this.state.run.tag;
    return {
      nowMs,
      steadyMs,
      backfill,
      mayHoldReadings: backfill !== null && !this.context.share,
      runTag,
      outlet,
      exchange,
      betweenEvents,
      isOverdue,
      maxResultLength: LONGEST_RESULT,
    };
  }

  /** Lets its solutions finish what has waited for their archives. */
  async settle(): Promise<void> {
    for (const { solution } of this.changed.keys()) {
      if (!solution.isSettled) {
        await this.load(solution.settle());
      }
    }
  }

  /** Runs work that reads an archive. It may pause. */
  load<Result>(work: Loading<Result>): Promise<Result> {
    return fulfil(work, this.context.store, this.writes, () => (this.isOverdue ? this.pause() : undefined));
  }

  /** Adds a block to one of the solution's ledgers, and returns the number of its last item. Its `atMs` is a steady time. */
  append(
    hosted: Hosted,
    name: string,
    content: unknown,
    head: Partial<Pick<BlockHead, 'count' | 'fromMs' | 'toMs'>> = {}
  ): number {
    const { count = 1, fromMs = this.nowMs, toMs = this.nowMs } = head;
    const last = hosted.ledgerEnd(name) + count;
    this.write({
      type: 'putBlock',
      ledger: hosted.ledger(name),
      last,
      count,
      fromMs,
      toMs,
      atMs: this.steadyMs,
      content: encode(content),
    });
    hosted.ledgerEnds.set(name, last);
    return last;
  }

  async receipt(stateId: string, key: string): Promise<Receipt | undefined> {
    return this.receipts.get(scopedId(stateId, key)) ?? this.context.store.receipt(stateId, key);
  }

  putReceipt(stateId: string, key: string, receipt: Receipt): void {
    this.receipts.set(scopedId(stateId, key), receipt);
    this.writes.push({ type: 'putReceipt', owner: stateId, key, ...receipt });
  }

  /** Drops the blocks that hold none of the ledger's last `count` items. */
  keepLast(hosted: Hosted, name: string, count: number): void {
    const upTo = hosted.ledgerEnd(name) - count;
    if (upTo > 0) {
      this.write({ type: 'trimLedger', ledger: hosted.ledger(name), upTo });
    }
  }

  /** Turns what has happened to a solution so far into writes, so that later writes come after them. */
  flush(hosted: Hosted): void {
    this.outboxes.get(hosted)?.flush();
    hosted.flush(this.writes);
    this.outboxes.delete(hosted);
  }

  afterCommit(followUp: () => void): void {
    this.followUps.push(followUp);
  }

  /** Counts what the solution has grown by, and the blocks that wait, until it ends. Returns the room that is left. */
  countGrowth(hosted: Hosted): number {
    const { org } = hosted.record;
    this.releaseMemory();
    this.growth = { org, bytes: Math.max(0, this.state.bytesAddedTo(hosted)) + this.appendedBytes };
    this.context.memory.countState(org, this.growth.bytes);
    return this.context.memory.roomForGrowth(org);
  }

  releaseMemory(): void {
    this.context.memory.countState(this.growth.org, -this.growth.bytes);
    this.growth.bytes = 0;
  }

  /** Nothing more is changed, and `writes` is complete. */
  finish(): void {
    [...this.outboxes.keys()].forEach((hosted) => this.flush(hosted));
  }
}
