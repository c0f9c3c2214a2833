import { Pacer } from '../../query/pacer';
import type { Runtime } from '../../partition/runtime';
import { pause } from '../waiting';

import { digestOf, parcelsFor, removeParcels } from './parcels';
import type { Post } from './post';
import { unpack } from './unpack';

/** How often it looks if Kafka says nothing. */
const LOOK_MS = 250;
const MAX_COPIED_BYTES = 8 * 1024 * 1024;

/** Delivers a partition's parcels, in order. */
export class Inbox {
  /** Every parcel that had been committed by then has been delivered. */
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
        this.post.member.log.debug({ err: error }, `Parcels for ${this.partition} were not delivered`);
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
    const { parcels, isAll } = await parcelsFor(database.sql, partition, copies);
    if (parcels.length > 0) {
      await this.catchUp?.();
      await this.runtime.run(async (transaction) => {
        const pacer = new Pacer();
        for (const parcel of parcels) {
          await unpack(transaction, parcel, pacer);
        }
        post.also(transaction, (sql) => removeParcels(sql, partition, parcels));
      });
    }
    this.readUpToMs = isAll ? askedAtMs : Math.min(askedAtMs, parcels.at(-1)?.sentMs ?? askedAtMs);
    return isAll;
  }
}
