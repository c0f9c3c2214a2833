import { Readable } from 'node:stream';

import type { FastifyReply } from 'fastify';

import type { Context } from '../partition/context';
import { type Read, type ReadRequest, Reads } from '../services/results/reads';

/** An answer up to this long is sent whole, and any failure before it still gets its own status. */
const HEAD_BYTES = 512 * 1024;

/** The most that waits in a socket, so that a slow caller can be told from one that has stopped. */
const CHUNK_BYTES = 256 * 1024;

export type Pieces = AsyncGenerator<Buffer | string, void>;

/** Runs a read in its turn, and sends its answer no faster than the caller takes it. */
export async function sendRead(
  context: Context,
  reply: FastifyReply,
  request: ReadRequest & { headers: Record<string, string> },
  answer: (read: Read) => Promise<Pieces>
): Promise<never> {
  const reads = Reads.of(context);
  const read = reads.begin(request);
  const { raw } = reply;
  raw.once('close', read.end);
  try {
    if (raw.destroyed) {
      read.end();
    }
    const { head, rest } = await reads.inTurn(request, read, async () => headOf(await answer(read)));
    if (!rest) {
      read.holdOnly(head.length);
      read.waitingSinceMs = performance.now();
    }
    read.signal.throwIfAborted();
    read.signal.addEventListener('abort', () => raw.writableFinished || raw.destroy());
    const body = rest ? Readable.from(paced(read, head, rest), { objectMode: false }) : head;
    return reply.headers(request.headers).send(body) as unknown as never;
  } catch (error) {
    read.end();
    throw error;
  }
}

async function headOf(pieces: Pieces): Promise<{ head: Buffer; rest?: Pieces }> {
  const taken: Buffer[] = [];
  for (let length = 0; length < HEAD_BYTES;) {
    const { done, value } = await pieces.next();
    if (done) {
      return { head: Buffer.concat(taken) };
    }
    taken.push(bytesOf(value));
    length += value.length;
  }
  return { head: Buffer.concat(taken), rest: pieces };
}

async function* paced(read: Read, head: Buffer, rest: Pieces): AsyncGenerator<Buffer> {
  function* chunksOf(bytes: Buffer): Generator<Buffer> {
    for (let from = 0; from < bytes.length; from += CHUNK_BYTES) {
      read.waitingSinceMs = performance.now();
      yield bytes.subarray(from, from + CHUNK_BYTES);
      read.waitingSinceMs = Infinity;
    }
  }
  yield* chunksOf(head);
  for await (const piece of rest) {
    yield* chunksOf(bytesOf(piece));
    await read.pacer.pauseIfDue();
  }
  read.waitingSinceMs = performance.now();
}

function bytesOf(piece: Buffer | string): Buffer {
  return typeof piece === 'string' ? Buffer.from(piece) : piece;
}
