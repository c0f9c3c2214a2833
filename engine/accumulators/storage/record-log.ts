import { RECORD_WORDS, type RecordLists } from './record-lists';

/** A run has four numbers of up to five bytes. A record has a byte that says which of its words follow. */
const MAX_RUN_BYTES = 20;
const MAX_RECORD_BYTES = 1 + 4 * RECORD_WORDS;

const KEPT_BYTES = 1 << 20;

const NO_RUNS = new Uint8Array(0);

/** The runs that are being written or read. All logs share it. */
class Runs {
  bytes = Buffer.alloc(0);
  view = new DataView(this.bytes.buffer);
  at = 0;
  /** The place of the run before, and the words of the record before. */
  place = 0;
  readonly words = new Int32Array(RECORD_WORDS);

  begin(): void {
    this.at = this.place = 0;
    this.words.fill(0);
  }

  use(bytes: Buffer<ArrayBuffer>): void {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  reserve(count: number): void {
    if (this.at + count > this.bytes.length) {
      const larger = Buffer.allocUnsafeSlow(Math.max(this.at + count, 2 * this.bytes.length));
      this.bytes.copy(larger, 0, 0, this.at);
      this.use(larger);
    }
  }

  take(): Uint8Array {
    const written = this.at === 0 ? NO_RUNS : Buffer.from(this.bytes.subarray(0, this.at));
    if (this.bytes.length > KEPT_BYTES) {
      this.use(Buffer.alloc(0));
    }
    return written;
  }

  writeNumber(number: number): void {
    let rest = number;
    for (; rest >= 0x80; rest >>>= 7) {
      this.bytes[this.at++] = rest | 0x80;
    }
    this.bytes[this.at++] = rest;
  }

  readNumber(): number {
    let number = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
      byte = this.view.getUint8(this.at++);
      number |= (byte & 0x7f) << shift;
    }
    return number;
  }

  writeRecords(from: Int32Array, start: number, count: number): void {
    const { view, words } = this;
    let { at } = this;
    for (let first = start; first < start + RECORD_WORDS * count; first += RECORD_WORDS) {
      const maskAt = at++;
      let mask = 0;
      for (let index = 0; index < RECORD_WORDS; index++) {
        const word = from[first + index] as number;
        if (word !== words[index]) {
          view.setInt32(at, (words[index] = word), true);
          mask |= 1 << index;
          at += 4;
        }
      }
      view.setUint8(maskAt, mask);
    }
    this.at = at;
  }

  /** Leaves it in `words`. */
  readRecord(): void {
    const mask = this.view.getUint8(this.at++);
    for (let index = 0; index < RECORD_WORDS; index++) {
      if (mask & (1 << index)) {
        this.words[index] = this.view.getInt32(this.at, true);
        this.at += 4;
      }
    }
  }
}

const out = new Runs();

/**
 * Writes lists to a log, and reads them back. A run has its list's length and its own position, so replaying it twice
 * does no harm. Of a record it has only the words that differ from those of the one before.
 */
export class RecordLog {
  constructor(private readonly lists: RecordLists) {}

  takeChanges(slots: Int32Array): { content: Uint8Array; entries: number } {
    const { lists } = this;
    let entries = 0;
    out.begin();
    for (let place = 0; place < slots.length; place++) {
      const slot = slots[place] as number;
      const first = lists.takeUnlogged(slot);
      if (first >= 0) {
        entries += this.write(place, slot, first, lists.sizeOf(slot));
      }
    }
    return { content: out.take(), entries };
  }

  copy(slots: Int32Array, from: number, to: number): Uint8Array {
    out.begin();
    slots.forEach((slot, place) => {
      const end = Math.min(to, this.lists.sizeOf(slot));
      if (from < end) {
        this.write(place, slot, from, end);
      }
    });
    return out.take();
  }

  /** Returns how many records there were. */
  replay(content: Uint8Array, slots: Int32Array): number {
    const { lists } = this;
    const runs = new Runs();
    runs.use(Buffer.from(content.buffer as ArrayBuffer, content.byteOffset, content.length));
    let entries = 0;
    while (runs.at < content.length) {
      const slot = slots[(runs.place += runs.readNumber())] as number;
      const [first, count] = [runs.readNumber(), runs.readNumber()];
      const length = first + count + runs.readNumber();
      if (slot >= 0) {
        lists.resize(slot, length);
        lists.takeUnlogged(slot);
      }
      for (let record = first; record < first + count; record++) {
        runs.readRecord();
        if (slot >= 0) {
          lists.pageOf(slot).words.set(runs.words, lists.startOf(slot) + RECORD_WORDS * record);
        }
      }
      entries += count;
    }
    return entries;
  }

  /** Returns how many records it wrote. */
  private write(place: number, slot: number, from: number, to: number): number {
    const { lists } = this;
    out.reserve(MAX_RUN_BYTES + MAX_RECORD_BYTES * (to - from));
    out.writeNumber(place - out.place);
    out.writeNumber(from);
    out.writeNumber(to - from);
    out.writeNumber(lists.sizeOf(slot) - to);
    out.place = place;
    if (from < to) {
      out.writeRecords(lists.pageOf(slot).words, lists.startOf(slot) + RECORD_WORDS * from, to - from);
    }
    return to - from;
  }
}
