import type { Turn } from '../streams/item';
import { encode } from '../store/encoding';
import type { BlockHead, Receipt, Write } from '../store/store';

import type { Context } from './context';
import { LONGEST_RESULT } from './memory/heap';
import type { Hosted } from './hosted';
import { Outbox } from './outbox';
import type { State } from './state';
import type { SteadyClock } from './steady-clock';

/** A slice's budget knows nothing of how slow a script is, or of what lies downstream. */
const MAX_SLICE_MS = 100;

/** Gathers what one or more commands change, for a single commit. */
export class Transaction {
  /** The wall clock. Like `steadyMs`, it moves on with each command. */
  nowMs = 0;
  /** What all that expires is stamped with. It is no date: ask `steady` how old a stamp is. */
  steadyMs = 0;
  /** Written in this commit, and so not yet found in the store. By owner and key. */
  readonly receipts = new Map<string, Receipt>();
  /** Commands that share a commit share one look at the disk and the heap. */
  roomCheck: Promise<void> | undefined;
  /** The size of the blocks that wait for the commit. */
  appendedBytes = 0;
  private readonly writes: Write[] = [];
  private readonly outboxes = new Map<Hosted, Outbox>();
  private readonly followUps: Array<() => void> = [];

  constructor(
    readonly state: State,
    readonly context: Context,
    readonly steady: SteadyClock
  ) {
    this.readClocks();
  }

  readClocks(): void {
    this.nowMs = this.context.clock.nowMs();
    this.steadyMs = this.steady.nowMs();
  }

  write(...writes: Write[]): void {
    this.writes.push(...writes);
    writes.forEach((write) => (this.appendedBytes += write.type === 'putBlock' ? write.content.length : 0));
  }

  /** Must precede any change to the solution's state, so that the change is committed. */
  touch(hosted: Hosted): Outbox {
    const outbox = this.outboxes.get(hosted) ?? this.context.share?.outboxOf(this, hosted) ?? new Outbox(this, hosted);
    this.outboxes.set(hosted, outbox);
    return outbox;
  }

  turn(hosted: Hosted, backfill: string | null = null, betweenEvents?: () => void): Turn {
    const { clock } = this.context;
    const startMs = clock.monotonicMs();
    const isOverdue = (): boolean => clock.monotonicMs() - startMs > MAX_SLICE_MS;
    const outlet = this.touch(hosted);
    hosted.solution.aggregators.forEach(({ table }) => table.ids.enter(this.state.run));
    const { nowMs, steadyMs } = this;
    return { nowMs, steadyMs, backfill, outlet, betweenEvents, isOverdue, maxResultLength: LONGEST_RESULT };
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
    hosted.ledgerEnds.set(name, last);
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
    return last;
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

  /** Returns whether there was anything to write. */
  async commit(): Promise<boolean> {
    [...this.outboxes.keys()].forEach((hosted) => this.flush(hosted));
    const { store, share } = this.context;
    let hasWritten = this.writes.length > 0;
    if (share) {
      hasWritten = await share.commit(this, this.writes);
    } else if (hasWritten) {
      await store.commit(this.writes);
    }
    this.followUps.forEach((followUp) => followUp());
    return hasWritten;
  }
}
