import path from 'node:path';
import { Worker as Thread } from 'node:worker_threads';

import { MINUTE_MS } from '../../model/duration';
import type { StoredMessage } from '../exchange/messages';
import type { Assignment } from '../keeper';
import type { Member } from '../member';
import type { Pool } from '../partitions';
import { pause, until } from '../waiting';

import {
  HEARTBEAT_MS,
  type Order,
  RETRY_MS,
  type Report,
  type ThreadSetup,
  bufferOf,
  copyOf,
  patienceMs,
  uptimeMs,
} from './messages';

/** The bundle of thread.ts, beside the command's. */
const THREAD_FILE = path.join(__dirname, 'kafka-thread.js');

/** Kafka takes a megabyte at a time by default. A larger message is only announced, and read from the database. */
const MAX_CARRIED_BYTES = 768 * 1024;

const SILENT = 'it is silent';

type OnCopy = (partition: string, content: Buffer | undefined) => void;

interface Attempt {
  thread: Thread;
  /** When it started, or last said whether it finds a broker. */
  heardAtMs: number;
  /** It has found one, and takes orders. */
  hasReached?: boolean;
  trouble?: string;
  hasEnded?: boolean;
}

/**
 * An engine's dealings with Kafka. When brokers come and go, the client throws from its own callbacks and leaves
 * sockets open. So it runs on a thread of its own, which is replaced after any failure. The last assignments stand
 * meanwhile.
 */
export class KafkaLink {
  private attempt: Attempt;
  private readonly assigned = new Map<Pool['collection'], { partitions: string[]; atMs: number }>();
  private onCopy: OnCopy = () => undefined;
  private onTrouble: (cause: string) => void = () => undefined;

  constructor(private readonly setup: ThreadSetup) {
    this.attempt = this.start();
  }

  /** Throws if the first try to reach a broker fails. */
  async reached(): Promise<void> {
    const { attempt } = this;
    await until(
      () => Boolean(attempt.hasReached ?? attempt.trouble ?? attempt.hasEnded),
      AbortSignal.timeout(MINUTE_MS)
    );
    if (!attempt.hasReached) {
      throw new Error(attempt.trouble ?? SILENT);
    }
  }

  assignmentOf(pool: Pool): Assignment {
    return {
      has: (partition) => this.assigned.get(pool.collection)?.partitions.includes(partition) ?? false,
      isFresh: () => uptimeMs() - this.confirmedAtMs(pool) < this.setup.failoverAfter / 2,
    };
  }

  carry(messages: readonly StoredMessage[]): void {
    const bytesTo = new Map<string, number>();
    const copies = messages.map(({ destination, content }) => {
      const bytes = (bytesTo.get(destination) ?? 0) + content.length;
      bytesTo.set(destination, bytes);
      return copyOf(destination, bytes <= MAX_CARRIED_BYTES ? content : undefined);
    });
    if (copies.length > 0) {
      this.order({ kind: 'carry', copies });
    }
  }

  /** Stays in the groups until `stopping` is aborted, and then leaves them. */
  async run({ directory, log }: Member, onCopy: OnCopy, stopping: AbortSignal): Promise<void> {
    this.onCopy = onCopy;
    this.onTrouble = (cause) => log.warn(`Joining Kafka's groups again: ${cause}`);
    const partitions = this.setup.pools.flatMap((pool) => pool.partitions);
    while (!stopping.aborted) {
      if (this.attempt.hasEnded || this.isSilent) {
        await this.replaceThread(stopping);
      }
      const holders = new Map(partitions.map((partition) => [partition, directory.spaceOf(partition)?.holder]));
      this.order({ kind: 'beat', holders });
      await pause(HEARTBEAT_MS, stopping);
    }
    if (this.order({ kind: 'leave' })) {
      await until(() => this.attempt.hasEnded === true, AbortSignal.timeout(this.setup.failoverAfter));
    }
  }

  async close(): Promise<void> {
    await this.attempt.thread.terminate();
  }

  private confirmedAtMs({ collection }: Pool): number {
    return this.assigned.get(collection)?.atMs ?? -Infinity;
  }

  private get isSilent(): boolean {
    const confirmedAtMs = Math.min(...this.setup.pools.map((pool) => this.confirmedAtMs(pool)));
    return uptimeMs() - Math.max(this.attempt.heardAtMs, confirmedAtMs) > patienceMs(this.setup);
  }

  private async replaceThread(stopping: AbortSignal): Promise<void> {
    if (!this.attempt.hasEnded) {
      this.onTrouble(SILENT);
    }
    await this.close();
    await pause(RETRY_MS, stopping);
    this.attempt = this.start();
  }

  private start(): Attempt {
    const attempt: Attempt = { thread: new Thread(THREAD_FILE, { workerData: this.setup }), heardAtMs: uptimeMs() };
    attempt.thread
      .on('message', (report: Report) => this.hear(attempt, report))
      .on('error', ({ message }: Error) => this.noteTrouble(attempt, message))
      .on('exit', () => (attempt.hasEnded = true));
    return attempt;
  }

  /** Returns whether the thread takes orders. They are dropped until it does, so that none pile up. */
  private order(order: Order): boolean {
    const { thread, hasReached = false } = this.attempt;
    if (hasReached) {
      thread.postMessage(order);
    }
    return hasReached;
  }

  private hear(attempt: Attempt, report: Report): unknown {
    switch (report.kind) {
      case 'reached':
        return Object.assign(attempt, { hasReached: true, heardAtMs: uptimeMs() });
      case 'trouble':
        return this.noteTrouble(attempt, report.cause);
      case 'assigned':
        return this.assigned.set(report.collection, report);
      case 'copy':
        return this.onCopy(report.partition, report.content.length > 0 ? bufferOf(report) : undefined);
    }
  }

  private noteTrouble(attempt: Attempt, cause: string): void {
    attempt.trouble ??= cause;
    attempt.heardAtMs = uptimeMs();
    this.onTrouble(cause);
  }
}
