import { createHash } from 'node:crypto';

import type { HoldChange } from '../../exchange/rejected';
import type { JobAnswer } from '../../model/api/sessions';
import type { StoredSegment } from '../../partition/kept/segment';
import type { SessionFilter } from '../../sessions/selection';
import type { JobRequest } from '../../solution/agenda';
import { encode } from '../../store/encoding';
import type { Sql } from '../../store/postgres/database';
import { runStatements } from '../../store/postgres/statements';
import type { SavedRejection } from '../../streams/rejected/saved-rejection';
import type { SavedTrail } from '../../streams/rejected/saved-trail';
import type { Takings } from '../../streams/stream-record';
import type { Stored } from '../../values/stored';
import { until } from '../waiting';

const MESSAGES_PER_DELIVERY = 1000;
const BYTES_PER_DELIVERY = 2 * 1024 * 1024;

/** For a stage. Each batch is the next `count` items. */
export interface Items {
  kind: 'items';
  items: Stored;
  lateFrom: Array<bigint | null>;
  batches: Array<{ count: number; backfill: string | null }>;
  trails?: SavedTrail[];
}

/** For a `deduplicate`, what has become of events that it has seen. For it or an aggregate, those that are being re-sent. */
export interface Recalls {
  kind: 'recalls';
  recalls: Array<HoldChange | SavedResending>;
}

interface SavedResending {
  /** The id of the stream whose list it has left. */
  stream: string;
  rejected: SavedRejection;
  /** JSON. */
  mended: string | null;
  fromStart: boolean;
  called: number;
}

/** For home: what has left a stream, and what it has counted. */
export interface Published {
  kind: 'output';
  results: Stored;
  /** One for each result, if a topology may reject it or one of them replaces another. */
  trails?: SavedTrail[];
  rejections: SavedRejection[];
  /** The tickets of the rejected events whose place a later copy has taken. */
  settled?: string[];
  /** The events that it has taken, if it keeps them. */
  kept?: StoredSegment[];
  counts: Takings | undefined;
}

export interface Order extends JobRequest {
  filters: SessionFilter[];
}

export interface Reply {
  kind: 'reply';
  partition: string;
  answer: JobAnswer;
}

/** An order is JSON, since its filters may hold numbers of any length. */
export type Content = Items | Recalls | Published | { kind: 'order'; order: string } | Reply;

export interface Address {
  /** A partition, or the ticket of an order. */
  destination: string;
  solution: string;
  /** The state id of the stage or the stream. */
  target: string;
  /** What would be lost with it. */
  events: number;
}

/**
 * What one runtime hands to another. It is a row that the sender's commit adds and the receiver's commit removes, so
 * it counts exactly once whatever becomes of either, or of the copy that Kafka carries.
 */
export interface StoredMessage extends Address {
  content: Buffer;
}

export interface WaitingMessage extends StoredMessage {
  id: number;
  sentMs: number;
}

interface MessageRow extends Omit<WaitingMessage, 'content'> {
  digest: string;
  bytes: number;
  content: Buffer | null;
  /** How many were looked at. */
  seen: number;
}

export function pack(address: Address, content: Content): StoredMessage {
  return { ...address, content: encode(content) };
}

export function digestOf(content: Buffer): string {
  return createHash('sha256').update(content).digest('base64');
}

export function addMessages(sql: Sql, messages: readonly StoredMessage[], nowMs: number): Promise<void> {
  return runStatements(
    sql,
    messages.map(({ destination, solution, target, events, content }) => [
      'INSERT INTO weir.parcels VALUES (...)',
      ...[destination, solution, target, events, nowMs, digestOf(content), content],
    ])
  );
}

/**
 * The oldest, as many as one commit should take. Their numbers are no cursor, so it does no harm that they commit out
 * of order. Contents that are among the `copies`, by digest, are not read again.
 */
export async function messagesFor(
  sql: Sql,
  destination: string,
  copies: ReadonlyMap<string, Buffer> = new Map()
): Promise<{ messages: WaitingMessage[]; isAll: boolean }> {
  const rows = await sql<MessageRow>(
    `SELECT id, destination, solution, target, events, sent_ms AS "sentMs", digest, seen, length(content) AS bytes,
       CASE WHEN digest <> ALL ($2) AND length(content) <= ${BYTES_PER_DELIVERY} THEN content END AS content
     FROM (
       SELECT *, sum(length(content)) OVER (ORDER BY id) - length(content) AS before, count(*) OVER () AS seen
       FROM (SELECT * FROM weir.parcels WHERE destination = $1 ORDER BY id LIMIT ${MESSAGES_PER_DELIVERY}) AS page
     ) AS sized WHERE before < ${BYTES_PER_DELIVERY} ORDER BY id`,
    destination,
    [...copies.keys()]
  );
  const messages: WaitingMessage[] = [];
  for (const row of rows) {
    messages.push({ ...row, content: row.content ?? copies.get(row.digest) ?? (await readInPieces(sql, row)) });
  }
  return { messages, isAll: rows.length < MESSAGES_PER_DELIVERY && rows.length === (rows[0]?.seen ?? 0) };
}

/** Bytes come as hexadecimal text, and a whole buffer of events could be too long for a string. */
async function readInPieces(sql: Sql, { destination, id, bytes }: MessageRow): Promise<Buffer> {
  const text = `SELECT substr(content, $3, ${BYTES_PER_DELIVERY}) AS piece FROM weir.parcels WHERE destination = $1 AND id = $2`;
  const pieces: Buffer[] = [];
  for (let from = 1; from <= bytes; from += BYTES_PER_DELIVERY) {
    pieces.push(...(await sql<{ piece: Buffer }>(text, destination, id, from)).map(({ piece }) => piece));
  }
  return Buffer.concat(pieces);
}

export async function removeMessages(
  sql: Sql,
  destination: string,
  messages: readonly WaitingMessage[]
): Promise<void> {
  const ids = messages.map(({ id }) => id);
  const removed = await sql(
    'DELETE FROM weir.parcels WHERE destination = $1 AND id = ANY ($2) RETURNING 1',
    destination,
    ids
  );
  if (removed.length !== ids.length) {
    throw new Error(`A message for ${destination} has been taken already`);
  }
}

export interface Backlog extends Address {
  messages: number;
}

/** Replies are left out: they wait for no partition. */
export function backlogs(sql: Sql): Promise<Backlog[]> {
  return sql(`SELECT destination, solution, target, sum(events) AS events, count(*) AS messages
    FROM weir.parcels WHERE target <> '' GROUP BY 1, 2, 3`);
}

/**
 * Waits until what has been sent to the targets so far has gone through them all, however much is sent meanwhile.
 * Each target must come after those that feed it. With `only`, it does not wait for other partitions than those.
 */
export async function drain(
  sql: Sql,
  targets: readonly string[],
  signal: AbortSignal,
  only?: () => string[]
): Promise<boolean> {
  const isWanted = '($2::text[] IS NULL OR destination = ANY ($2))';
  const pending = await sql<{ target: string; last: number }>(
    `SELECT target, max(id) AS last FROM weir.parcels WHERE target = ANY ($1) AND ${isWanted}
     GROUP BY target ORDER BY array_position($1, target) LIMIT 1`,
    targets,
    only?.()
  );
  const [first] = pending;
  if (!first) {
    return true;
  }
  const earlier = `SELECT FROM weir.parcels WHERE target = $1 AND ${isWanted} AND id <= $3 LIMIT 1`;
  const isThrough = async (): Promise<boolean> => (await sql(earlier, first.target, only?.(), first.last)).length === 0;
  return (await until(isThrough, signal)) && drain(sql, targets.slice(targets.indexOf(first.target) + 1), signal, only);
}
