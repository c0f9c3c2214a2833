import { ByteWriter } from '../../batch/byte-writer';
import { joinTime, nanosPastMs } from '../../batch/times';
import type { SlotStates } from '../../state/slot-states';
import { nanosToMs } from '../../time/instant';
import type { Stored } from '../../values/stored';

import { Entry, EventBuffer, type Extra } from './buffer';
import { Extents } from './extents';

const LINE_FEED = 0x0a;

/** What they take on the heap. */
const BUFFER_BYTES = 130;
const EXTRA_BYTES = 150;
const CLAIM_BYTES = 200;

/** A range of one buffer's events is four words, from and to as events and as bytes, then their entries and lines. */
const HEAD_BYTES = 16;

/** `place` is that of the buffer among the slots. */
type Logged = readonly [
  ranges: Uint8Array,
  releases: ReadonlyArray<readonly [place: number, atMs: number]>,
  extras: ReadonlyArray<readonly [place: number, index: number, extra: Extra]>,
];

type SavedEvent = readonly [json: string, time: bigint, ...Extra];

/** Format 1 has only the time, and the events in chunks. */
type Saved = number | null | readonly [releaseAtMs: number | null, events: readonly SavedEvent[]];

const NO_EXTRA: Extra = [null, null];

/** A row of the log is encoded before the next is made. */
const ranges = new ByteWriter();

/** The buffers of a window's sessions. */
export class Buffers implements SlotStates {
  readonly layout = 'buffers';
  readonly savedLength = 1;
  entries = 0;
  private heapBytes = 0;
  private readonly extents = new Extents();
  private readonly buffers: Array<EventBuffer | undefined> = [];

  get bytes(): number {
    return this.heapBytes + this.extents.bytes;
  }

  at(slot: number): EventBuffer {
    let buffer = this.buffers[slot];
    if (!buffer) {
      buffer = this.buffers[slot] = new EventBuffer();
      this.heapBytes += BUFFER_BYTES;
    }
    return buffer;
  }

  /** What it held can still be read, until something is added to any buffer. */
  clear(slot: number): void {
    const buffer = this.buffers[slot];
    if (buffer) {
      buffer.release(this.extents);
      this.heapBytes -= BUFFER_BYTES + buffer.extraBytes;
      this.entries -= buffer.count;
    }
    this.buffers[slot] = undefined;
  }

  add(buffer: EventBuffer, json: Uint8Array, ms: number, nanos: number, extra: Extra | undefined): void {
    const { count, lineBytes } = buffer;
    buffer.extend(this.extents, count + 1, lineBytes + json.length + 1);
    const { bytes, view } = buffer.slab;
    const entry = buffer.entryAt(count);
    bytes.set(json, buffer.start + lineBytes);
    bytes[buffer.start + buffer.lineBytes - 1] = LINE_FEED;
    view.setFloat64(entry + Entry.ms, ms, true);
    view.setInt32(entry + Entry.nanos, nanos, true);
    view.setUint32(entry + Entry.end, buffer.lineBytes, true);
    this.entries += 1;
    if (extra) {
      this.setExtra(buffer, count, extra);
    }
  }

  takeChanges(slots: Int32Array): { content: Logged; entries: number } {
    let entries = 0;
    const content = this.write(slots, Infinity, (buffer) => {
      const from = buffer.loggedCount;
      entries += (buffer.loggedCount = buffer.count) - from;
      return from;
    });
    return { content, entries };
  }

  entriesOf(slot: number): number {
    return this.buffers[slot]?.count ?? 0;
  }

  bytesOf(slot: number): number {
    const buffer = this.buffers[slot];
    return buffer ? BUFFER_BYTES + buffer.lineBytes + Entry.bytes * buffer.count + buffer.extraBytes : 0;
  }

  copy(slots: Int32Array, from: number, to: number): Logged {
    return this.write(slots, to, () => from);
  }

  replay(content: Stored, slots: Int32Array): number {
    const [bytes, releases, extras] = content as Logged;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    let [at, entries] = [0, 0];
    for (const slot of slots) {
      const [from, to] = [view.getUint32(at, true), view.getUint32(at + 4, true)];
      const [fromByte, toByte] = [view.getUint32(at + 8, true), view.getUint32(at + 12, true)];
      const linesAt = at + HEAD_BYTES + Entry.bytes * (to - from);
      if (slot >= 0) {
        const buffer = this.at(slot);
        this.entries += Math.max(0, to - buffer.count);
        buffer.extend(this.extents, Math.max(to, buffer.count), Math.max(toByte, buffer.lineBytes));
        buffer.slab.bytes.set(bytes.subarray(at + HEAD_BYTES, linesAt), buffer.entryAt(to - 1));
        buffer.slab.bytes.set(bytes.subarray(linesAt, linesAt + toByte - fromByte), buffer.start + fromByte);
        buffer.loggedCount = buffer.count;
      }
      at = linesAt + toByte - fromByte;
      entries += to - from;
    }
    const bufferAt = (place: number): EventBuffer | undefined => this.buffers[slots[place] as number];
    releases.forEach(([place, atMs]) => Object.assign(bufferAt(place) ?? {}, { releaseAtMs: atMs }));
    for (const [place, index, extra] of extras) {
      const buffer = bufferAt(place);
      if (buffer && !buffer.extras?.has(index)) {
        this.setExtra(buffer, index, extra);
      }
    }
    return entries;
  }

  save(slot: number): readonly [Saved] {
    const buffer = this.at(slot);
    const { view } = buffer.slab;
    const events = buffer.texts().map((json, index): SavedEvent => {
      const entry = buffer.entryAt(index);
      const time = joinTime(view.getFloat64(entry + Entry.ms, true), view.getInt32(entry + Entry.nanos, true));
      return [json, time, ...(buffer.extras?.get(index) ?? NO_EXTRA)];
    });
    return [[buffer.releaseAtMs, events]];
  }

  load(slot: number, [saved]: readonly Stored[], chunks: readonly Stored[]): void {
    const buffer = this.at(slot);
    const [releaseAtMs, events] = (Array.isArray(saved) ? saved : [saved, chunks.flat()]) as [
      number | null,
      SavedEvent[],
    ];
    buffer.releaseAtMs = releaseAtMs;
    for (const [json, time, ...extra] of events) {
      const hasExtra = extra.some((part) => part !== null);
      this.add(buffer, Buffer.from(json), nanosToMs(time), nanosPastMs(time), hasExtra ? extra : undefined);
    }
  }

  private write(slots: Int32Array, end: number, startOf: (buffer: EventBuffer) => number): Logged {
    const releases: Array<Logged[1][number]> = [];
    const extras: Array<Logged[2][number]> = [];
    ranges.length = 0;
    for (let place = 0; place < slots.length; place++) {
      const buffer = this.at(slots[place] as number);
      const to = Math.min(end, buffer.count);
      const from = Math.min(startOf(buffer), to);
      const [fromByte, toByte] = [buffer.lineAt(from), buffer.lineAt(to)];
      ranges.reserve(HEAD_BYTES);
      ranges.bytes.writeUInt32LE(from, ranges.length);
      ranges.bytes.writeUInt32LE(to, ranges.length + 4);
      ranges.bytes.writeUInt32LE(fromByte, ranges.length + 8);
      ranges.length = ranges.bytes.writeUInt32LE(toByte, ranges.length + 12);
      ranges.copy(buffer.slab.bytes, buffer.entryAt(to - 1), buffer.entryAt(from - 1));
      ranges.copy(buffer.slab.bytes, buffer.start + fromByte, buffer.start + toByte);
      if (buffer.releaseAtMs !== null) {
        releases.push([place, buffer.releaseAtMs]);
      }
      for (let index = from; buffer.extras && index < to; index++) {
        const extra = buffer.extras.get(index);
        if (extra) {
          extras.push([place, index, extra]);
        }
      }
    }
    return [ranges.written, releases, extras];
  }

  private setExtra(buffer: EventBuffer, index: number, extra: Extra): void {
    const [, distinctValue, claims = []] = extra;
    const bytes = EXTRA_BYTES + 2 * (distinctValue?.length ?? 0) + CLAIM_BYTES * claims.length;
    (buffer.extras ??= new Map()).set(index, extra);
    buffer.extraBytes += bytes;
    this.heapBytes += bytes;
    if (distinctValue !== null) {
      (buffer.distinctValues ??= new Set()).add(distinctValue);
    }
  }
}
