import type { Claim, Sites } from '../../batch/item';
import type { Via } from '../../batch/via';
import { MAX_BUFFER_EVENTS } from '../../model/definition/window';
import { Rejection } from '../../values/errors';

import { type Extents, Slab } from './extents';

/** A buffer can leave as one result, whose JSON has to fit in a string. */
const MAX_BUFFER_BYTES = 256 * 1024 * 1024;

/** Where the parts of an event's entry lie. */
export const enum Entry {
  ms = 0,
  nanos = 8,
  /** Where its line ends among the buffer's lines. */
  end = 12,
  bytes = 16,
}

/** What few events have. */
export type Extra = readonly [
  lateFrom: bigint | null,
  distinctValue: string | null,
  ...trail: [] | [claims: readonly Claim[], scope: Sites | null, ...via: Via[]],
];

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

const NO_SLAB = new Slab(0, 0);

/** The events of one window session, in one extent: a line of JSON for each from its front, and an entry from its back. */
export class EventBuffer {
  /** When a full buffer's delay ends. */
  releaseAtMs: number | null = null;
  slab = NO_SLAB;
  start = 0;
  /** While a log is replayed, some of these events may still be missing. */
  count = 0;
  lineBytes = 0;
  loggedCount = 0;
  extras: Map<number, Extra> | undefined = undefined;
  extraBytes = 0;
  distinctValues: Set<string> | undefined = undefined;

  /** Where an event's entry begins in the slab. */
  entryAt(index: number): number {
    return this.start + this.slab.extentBytes - Entry.bytes * (index + 1);
  }

  /** Where an event's line begins among the lines. Each ends in a line feed. */
  lineAt(index: number): number {
    return index === 0 ? 0 : this.slab.view.getUint32(this.entryAt(index - 1) + Entry.end, true);
  }

  /** They stay as they are only until the buffer changes. */
  lines(from: number, to: number): Uint8Array {
    return this.slab.bytes.subarray(this.start + this.lineAt(from), this.start + this.lineAt(to));
  }

  texts(from = 0, to = Infinity): string[] {
    const end = Math.min(to, this.count);
    return from < end ? decoder.decode(this.lines(from, end)).split('\n', end - from) : [];
  }

  checkRoom(jsonBytes: number, maxResultBytes = Infinity): void {
    const maxBytes = Math.min(maxResultBytes, MAX_BUFFER_BYTES);
    if (this.count >= MAX_BUFFER_EVENTS || this.lineBytes - this.count + jsonBytes > maxBytes) {
      const limits = `${MAX_BUFFER_EVENTS} events or ${maxBytes / 2 ** 20} MiB`;
      throw new Rejection(`its buffer is full: one holds at most ${limits}. Shorten the window, or partition it`);
    }
  }

  /** Makes it hold so many events and bytes of lines, of which the caller writes the new ones. */
  extend(extents: Extents, count: number, lineBytes: number): void {
    const needed = lineBytes + Entry.bytes * count;
    if (needed > this.slab.extentBytes) {
      const { slab, start } = this;
      const entriesAt = this.entryAt(this.count - 1);
      this.slab = extents.slabFor(needed);
      this.start = this.slab.free.pop() as number;
      if (slab !== NO_SLAB) {
        this.slab.bytes.set(slab.bytes.subarray(start, start + this.lineBytes), this.start);
        this.slab.bytes.set(slab.bytes.subarray(entriesAt, start + slab.extentBytes), this.entryAt(this.count - 1));
        extents.release(slab, start);
      }
    }
    this.count = count;
    this.lineBytes = lineBytes;
  }

  release(extents: Extents): void {
    if (this.slab !== NO_SLAB) {
      extents.release(this.slab, this.start);
    }
  }
}
