import type { Events } from '../../batch/events';
import { withRoom } from '../../state/growth';

const NEWLINE = 0x0a;
const LEAST_CHUNK_BYTES = 1024;
const MOST_CHUNK_BYTES = 256 * 1024;

/** Where a line lies. */
const enum At {
  chunk,
  start,
  end,
  stride,
}

/** Bytes are only ever appended to it, so two arenas can share them. */
interface Chunk {
  readonly bytes: Buffer;
  /** Of the lines that were put here, whether or not they still are. */
  readonly ids: number[];
  used: number;
  live: number;
}

/** Lines of JSON by id, off the heap. A chunk that is more than half dead is emptied into the newest, and dropped. */
export class JsonArena {
  private spans = new Int32Array(0);
  /** Chunk 0 stands for none. */
  private chunks: Array<Chunk | undefined> = [undefined];
  private freeChunks: number[] = [];
  private newest = 0;
  private chunkBytes = 0;

  get bytes(): number {
    return this.chunkBytes + this.spans.byteLength;
  }

  /** With its line end. */
  lengthOf(id: number): number {
    return (this.spans[id * At.stride + At.end] as number) - (this.spans[id * At.stride + At.start] as number);
  }

  text(id: number): string {
    const start = this.spans[id * At.stride + At.start] as number;
    return this.chunkOf(id).bytes.toString('utf8', start, start + this.lengthOf(id) - 1);
  }

  /** One row of some events. */
  putRow(id: number, events: Events, row: number): void {
    const source = events.jsonSpans?.();
    const start = source?.spans[2 * row] ?? -1;
    if (!source || start < 0) {
      return this.putText(id, events.json(row));
    }
    const length = (source.spans[2 * row + 1] as number) - start;
    const chunk = this.chunkWithRoom(length + 1);
    chunk.bytes.set(new Uint8Array(source.bytes.buffer, source.bytes.byteOffset + start, length), chunk.used);
    chunk.bytes[chunk.used + length] = NEWLINE;
    this.claim(id, chunk, length + 1);
  }

  putText(id: number, json: string): void {
    const newest = this.chunks[this.newest];
    // Measuring costs as much as writing, so it is left out while even the longest encoding fits.
    const isRoomy = newest !== undefined && newest.bytes.length - newest.used > 3 * json.length;
    const chunk = isRoomy ? newest : this.chunkWithRoom(Buffer.byteLength(json) + 1);
    const length = chunk.bytes.write(json, chunk.used);
    chunk.bytes[chunk.used + length] = NEWLINE;
    this.claim(id, chunk, length + 1);
  }

  /** Takes what `lines` gave, and the length of each line. */
  putLines(ids: Int32Array, lines: Uint8Array, lengths: Int32Array): void {
    const chunk = this.chunkWithRoom(lines.length);
    chunk.bytes.set(lines, chunk.used);
    for (let at = 0; at < ids.length; at++) {
      this.claim(ids[at] as number, chunk, lengths[at] as number);
    }
  }

  /** A copy of these lines, as NDJSON. */
  lines(ids: Int32Array): Buffer {
    const { spans } = this;
    let length = 0;
    for (let at = 0; at < ids.length; at++) {
      length += this.lengthOf(ids[at] as number);
    }
    const lines = Buffer.allocUnsafe(length);
    for (let at = 0, written = 0; at < ids.length;) {
      const first = (ids[at] as number) * At.stride;
      let end = spans[first + At.end] as number;
      // Lines that came together still lie together, and are copied as one.
      for (at++; at < ids.length; at++) {
        const next = (ids[at] as number) * At.stride;
        if (spans[next + At.chunk] !== spans[first + At.chunk] || spans[next + At.start] !== end) {
          break;
        }
        end = spans[next + At.end] as number;
      }
      written += this.chunkOf(first / At.stride).bytes.copy(lines, written, spans[first + At.start], end);
    }
    return lines;
  }

  delete(id: number): void {
    const number = this.spans[id * At.stride + At.chunk] as number;
    this.chunkOf(id).live -= this.lengthOf(id);
    this.spans[id * At.stride + At.chunk] = 0;
    this.dropIfSparse(number);
  }

  /** An arena with the same lines, which changes apart from this one. */
  copy(): JsonArena {
    const copy = new JsonArena();
    copy.spans = this.spans.slice();
    copy.chunks = this.chunks.map((chunk) => chunk && { ...chunk, ids: [...chunk.ids] });
    copy.freeChunks = [...this.freeChunks];
    copy.chunkBytes = this.chunkBytes;
    return copy;
  }

  private chunkOf(id: number): Chunk {
    return this.chunks[this.spans[id * At.stride + At.chunk] as number] as Chunk;
  }

  /** The line has been written at the end of the newest chunk. */
  private claim(id: number, chunk: Chunk, length: number): void {
    const spans = (this.spans = withRoom(this.spans, (id + 1) * At.stride));
    spans[id * At.stride + At.chunk] = this.newest;
    spans[id * At.stride + At.start] = chunk.used;
    spans[id * At.stride + At.end] = chunk.used += length;
    chunk.live += length;
    chunk.ids.push(id);
    this.chunkBytes += 8;
  }

  private chunkWithRoom(length: number): Chunk {
    const former = this.newest;
    const newest = this.chunks[former];
    if (newest && newest.bytes.length - newest.used >= length) {
      return newest;
    }
    // A chunk that is left now may never lose another line, so it has to be judged here, and its lines need room.
    const isSparse = newest !== undefined && 2 * newest.live < newest.used;
    const usual = Math.min(MOST_CHUNK_BYTES, Math.max(LEAST_CHUNK_BYTES, Math.floor(this.chunkBytes / 4)));
    const bytes = Buffer.allocUnsafeSlow(Math.max(usual, length + (isSparse ? newest.live : 0)));
    const chunk = { bytes, ids: [], used: 0, live: 0 };
    this.newest = this.freeChunks.pop() ?? this.chunks.length;
    this.chunks[this.newest] = chunk;
    this.chunkBytes += bytes.length;
    this.dropIfSparse(former);
    return chunk;
  }

  private dropIfSparse(number: number): void {
    const chunk = this.chunks[number];
    if (!chunk || number === this.newest || 2 * chunk.live >= chunk.used) {
      return;
    }
    for (const id of chunk.ids) {
      if (this.spans[id * At.stride + At.chunk] === number) {
        const length = this.lengthOf(id);
        const into = this.chunkWithRoom(length);
        const start = this.spans[id * At.stride + At.start] as number;
        chunk.bytes.copy(into.bytes, into.used, start, start + length);
        this.claim(id, into, length);
      }
    }
    this.chunkBytes -= chunk.bytes.length + 8 * chunk.ids.length;
    this.chunks[number] = undefined;
    this.freeChunks.push(number);
  }
}
