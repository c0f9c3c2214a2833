import type { BaseOptions } from '@platformatic/kafka';

import { SECOND_MS } from '../../model/duration';
import type { Pool } from '../partitions';

export const HEARTBEAT_MS = SECOND_MS / 2;
export const RETRY_MS = SECOND_MS;

/** What Kafka's thread starts with. */
export interface ThreadSetup {
  options: BaseOptions;
  clusterId: string;
  pools: Pool[];
  failoverAfter: number;
}

/** The copy of a message. Its content is empty if the message is too large. */
export interface Copy {
  partition: string;
  content: Uint8Array;
}

/** The engine that claimed each partition last. */
export type Holders = Map<string, string | undefined>;

/** To the thread. It joins its groups at the first beat, and leaves them if the beats stop. */
export type Order = { kind: 'beat'; holders: Holders } | { kind: 'carry'; copies: Copy[] } | { kind: 'leave' };

/** From the thread. */
export type Report =
  | { kind: 'reached' }
  | { kind: 'trouble'; cause: string }
  | { kind: 'assigned'; collection: Pool['collection']; partitions: string[]; atMs: number }
  | ({ kind: 'copy' } & Copy);

/** Longer than a rebalance can take. */
export function patienceMs({ failoverAfter }: ThreadSetup): number {
  return 3 * failoverAfter;
}

/** A clock that does not jump, and that all threads share. */
export function uptimeMs(): number {
  return process.uptime() * SECOND_MS;
}

/** A message takes all the memory behind a buffer along, so this gives the content memory of its own. */
export function copyOf(partition: string, content: Buffer | undefined): Copy {
  return { partition, content: content ? new Uint8Array(content) : new Uint8Array() };
}

export function bufferOf({ content }: Copy): Buffer {
  return Buffer.from(content.buffer, content.byteOffset, content.length);
}
