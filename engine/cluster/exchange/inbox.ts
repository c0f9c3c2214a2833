import type { Runtime } from '../../partition/runtime';
import { Pacer } from '../../query/pacer';
import { pause } from '../waiting';

import { digestOf, messagesFor, removeMessages } from './messages';
import type { Post } from './post';
import { unpack } from './unpack';

/** How often it looks if Kafka says nothing. */
const LOOK_MS = 250;
const MAX_COPIED_BYTES = 8 * 1024 * 1024;

/** Delivers a partition's messages, in order. */
export class Inbox {
  /** Every message that had been committed by then has been delivered. */
  readUpToMs = -Infinity;
  private copies = new Map<string, Buffer>();
  private copiedBytes = 0;
  private noticed = new AbortController();
  private loop: Promise<void> | undefined;
  private isClosed = false;

  /** `catchUp` brings the runtime's definitions up to those of any sender so far. */
  constructor(
    readonly partition: string,
    private readonly runtime: Runtime,
    private readonly post: Post,
    private readonly catchUp?: () => Promise<void>
  ) {}

  start(): void {
    this.loop = this.run();
  }

  notice(content: Buffer | undefined): void {
    if (content && this.copiedBytes < MAX_COPIED_BYTES) {
      this.copies.set(digestOf(content), content);
      this.copiedBytes += content.length;
    }
    this.noticed.abort();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.noticed.abort();
    await this.loop;
  }

  private async run(): Promise<void> {
    while (!this.isClosed) {
      const { signal } = (this.noticed = new AbortController());
      const isAll = await this.deliver().catch((error: unknown) => {
        this.post.member.log.debug({ err: error }, `Messages for ${this.partition} were not delivered`);
        return true;
      });
      if (isAll) {
        await pause(LOOK_MS, signal);
      }
    }
  }

  /** Returns whether that was all. */
  private async deliver(): Promise<boolean> {
    const { partition, post, copies } = this;
    const { database, clock } = post.member;
    const askedAtMs = clock.nowMs();
    [this.copies, this.copiedBytes] = [new Map(), 0];
    const { messages, isAll } = await messagesFor(database.sql, partition, copies);
    if (messages.length > 0) {
      await this.catchUp?.();
      await this.runtime.run(async (transaction) => {
        const pacer = new Pacer();
        for (const stored of messages) {
          await unpack(transaction, stored, pacer);
        }
        post.also(transaction, (sql) => removeMessages(sql, partition, messages));
      });
    }
    this.readUpToMs = isAll ? askedAtMs : Math.min(askedAtMs, messages.at(-1)?.sentMs ?? askedAtMs);
    return isAll;
  }
}
