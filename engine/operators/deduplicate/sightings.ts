import type { SpillSpace, SpillFile } from '../../state/spill';

/** A sighting is an entry, which begins with an id's digest, and then when that was seen. */
export function sightingBytes(entryWords: number): number {
  return 4 * entryWords + 8;
}

/** Sightings in memory, from the position `first` on. */
export class SightingBuffer {
  first = 0;
  readonly bytes: Uint8Array;
  readonly words: Int32Array;
  private readonly times: Float64Array;
  /** The words of one sighting. */
  readonly stride: number;

  constructor(
    readonly capacity: number,
    entryWords: number
  ) {
    this.stride = sightingBytes(entryWords) / 4;
    this.bytes = new Uint8Array(4 * capacity * this.stride);
    this.words = new Int32Array(this.bytes.buffer);
    this.times = new Float64Array(this.bytes.buffer);
  }

  /** Where its digest is in `words`. */
  offsetOf(position: number): number {
    return (position - this.first) * this.stride;
  }

  timeAt(position: number): number {
    return this.times[((this.offsetOf(position) + this.stride) >> 1) - 1] as number;
  }

  set(position: number, digests: Int32Array, at: number, atMs: number): void {
    const { words, stride } = this;
    const offset = this.offsetOf(position);
    for (let word = 0; word < stride - 2; word++) {
      words[offset + word] = digests[at + word] as number;
    }
    this.times[((offset + stride) >> 1) - 1] = atMs;
  }
}

/** Both lengths are powers of two. */
export interface Spilling {
  /** An even number. */
  entryWords: number;
  spillSpace: SpillSpace | undefined;
  /** How many sightings gather in memory before they are written. */
  hotLength: number;
  /** How many are read at once. */
  pageLength: number;
}

/** A list that only grows, and is read by the page. Its end is in memory, and the rest in a spill file. */
export class Sightings {
  length = 0;
  private hot: SightingBuffer;
  private cold: { file: SpillFile; lastRead: SightingBuffer } | undefined;

  constructor(private readonly spilling: Spilling) {
    this.hot = new SightingBuffer(spilling.pageLength, spilling.entryWords);
  }

  get bytes(): number {
    return this.hot.bytes.length;
  }

  push(digests: Int32Array, at: number, atMs: number): void {
    if (this.length - this.hot.first === this.hot.capacity) {
      this.makeRoom();
    }
    this.hot.set(this.length++, digests, at, atMs);
  }

  /** What holds the page that begins at `first`, until the next call. */
  page(first: number): SightingBuffer {
    if (!this.cold || first >= this.hot.first) {
      return this.hot;
    }
    const { file, lastRead } = this.cold;
    if (lastRead.first !== first) {
      const length = (this.length - first) * 4 * lastRead.stride;
      lastRead.first = -1;
      file.read(
        first * 4 * lastRead.stride,
        length < lastRead.bytes.length ? lastRead.bytes.subarray(0, length) : lastRead.bytes
      );
      lastRead.first = first;
    }
    return lastRead;
  }

  /** Nothing more is pushed. A short list stays in memory. */
  seal(): void {
    if (this.cold && this.spill()) {
      this.hot = new SightingBuffer(0, this.spilling.entryWords);
      this.hot.first = this.length;
    }
  }

  close(): void {
    this.cold?.file.close();
  }

  /** What the disk does not take stays in memory, where it counts towards the engine's limit. */
  private makeRoom(): void {
    const { hot } = this;
    if (hot.capacity >= this.spilling.hotLength && this.spill()) {
      hot.first = this.length;
    } else {
      this.hot = new SightingBuffer(2 * hot.capacity, this.spilling.entryWords);
      this.hot.first = hot.first;
      this.hot.bytes.set(hot.bytes);
    }
  }

  private spill(): boolean {
    const { spillSpace, pageLength, entryWords } = this.spilling;
    if (spillSpace && !this.cold) {
      this.cold = { file: spillSpace.create(), lastRead: new SightingBuffer(pageLength, entryWords) };
      this.cold.lastRead.first = -1;
    }
    const { bytes, first, stride } = this.hot;
    return this.cold?.file.append(bytes.subarray(0, (this.length - first) * 4 * stride)) ?? false;
  }
}
