import type { TimedBatch } from '../../batch/batch';
import type { Claim, Scope } from '../../batch/item';
import { MAX_BUFFER_EVENTS } from '../../model/definition/window';
import type { SlotStates } from '../../state/slot-states';
import { Rejection } from '../../values/errors';
import { detach } from '../../values/grouping';
import type { Stored } from '../../values/stored';

/** A buffer can leave as one result, whose JSON has to fit in a string. */
const MAX_BUFFER_LENGTH = 256 * 1024 * 1024;

/** What a buffer, and an event in it, take on the heap besides their text. */
const BUFFER_BYTES = 160;
const EVENT_BYTES = 170;
const CLAIM_BYTES = 200;

/** Events are kept as JSON, which is smaller than objects and is what the store needs. */
export type Buffered = readonly [
  json: string,
  time: bigint,
  lateFrom: bigint | null,
  distinctValue: string | null,
  ...retry: [] | [claims: readonly Claim[], scope: Scope | null],
];

/** For each slot in turn: when it is released, the number of the first event that is given, and those events. */
type Logged = ReadonlyArray<number | null | readonly Buffered[]>;

/** Format 1 has only the time, and the events in chunks. */
type Saved = number | null | readonly [releaseAtMs: number | null, events: readonly Buffered[]];

const BEYOND_LATIN_1 = /[^\0-\xff]/;

function bytesOf([json, , , distinctValue, claims]: Buffered): number {
  const textBytes = BEYOND_LATIN_1.test(json) ? 2 * json.length : json.length;
  return (
    EVENT_BYTES +
    textBytes +
    (distinctValue === null ? 0 : 60 + distinctValue.length) +
    CLAIM_BYTES * (claims?.length ?? 0)
  );
}

/** The events of one window session. */
export class EventBuffer {
  /** When a full buffer's delay ends. */
  releaseAtMs: number | null = null;
  /** While a log is replayed, it may have holes. */
  readonly events: Buffered[] = [];
  distinctValues: Set<string> | undefined;
  length = 0;
  bytes = BUFFER_BYTES;
  entries = 0;
  loggedCount = 0;

  checkRoom(json: string, maxResultLength = Infinity): void {
    const maxLength = Math.min(maxResultLength, MAX_BUFFER_LENGTH);
    if (this.events.length >= MAX_BUFFER_EVENTS || this.length + json.length > maxLength) {
      const limits = `${MAX_BUFFER_EVENTS} events or ${maxLength / 2 ** 20} MiB`;
      throw new Rejection(`its buffer is full: one holds at most ${limits}. Shorten the window, or partition it`);
    }
  }
}

/** The buffers of a window's sessions. */
export class Buffers implements SlotStates {
  readonly layout = 'buffers';
  readonly savedLength = 1;
  bytes = 0;
  entries = 0;
  private readonly buffers: Array<EventBuffer | undefined> = [];

  at(slot: number): EventBuffer {
    let buffer = this.buffers[slot];
    if (!buffer) {
      buffer = this.buffers[slot] = new EventBuffer();
      this.bytes += buffer.bytes;
    }
    return buffer;
  }

  clear(slot: number): void {
    this.bytes -= this.bytesOf(slot);
    this.entries -= this.entriesOf(slot);
    this.buffers[slot] = undefined;
  }

  add(
    slot: number,
    { times, trails, scope }: TimedBatch,
    row: number,
    json: string,
    distinctValue: string | null
  ): void {
    const event = [
      detach(json),
      times.get(row),
      times.lateFrom[row] ?? null,
      distinctValue && detach(distinctValue),
    ] as const;
    const claims = trails.claims(row)?.map(([owner, key]): Claim => [owner, detach(key)]);
    const buffer = this.at(slot);
    this.put(buffer, buffer.events.length, claims || scope ? [...event, claims ?? [], scope ?? null] : event);
  }

  takeChanges(slots: Int32Array): { content: Logged; entries: number } {
    const content: Array<Logged[number]> = [];
    let entries = 0;
    for (const slot of slots) {
      const buffer = this.at(slot);
      const { releaseAtMs, loggedCount, events } = buffer;
      content.push(releaseAtMs, loggedCount, events.slice(loggedCount));
      entries += events.length - loggedCount;
      buffer.loggedCount = events.length;
    }
    return { content, entries };
  }

  entriesOf(slot: number): number {
    return this.buffers[slot]?.entries ?? 0;
  }

  bytesOf(slot: number): number {
    return this.buffers[slot]?.bytes ?? 0;
  }

  copy(slots: Int32Array, from: number, to: number): Logged {
    return Array.from(slots, (slot) => this.at(slot)).flatMap(({ releaseAtMs, events }) => [
      releaseAtMs,
      from,
      events.slice(from, to),
    ]);
  }

  replay(content: Stored, slots: Int32Array): number {
    let entries = 0;
    slots.forEach((slot, index) => {
      const [releaseAtMs, from, events] = (content as Logged).slice(3 * index, 3 * index + 3) as [
        number | null,
        number,
        Buffered[],
      ];
      entries += events.length;
      if (slot >= 0) {
        const buffer = this.at(slot);
        buffer.releaseAtMs = releaseAtMs;
        events.forEach((event, offset) => this.put(buffer, from + offset, event));
        buffer.loggedCount = buffer.events.length;
      }
    });
    return entries;
  }

  save(slot: number): readonly [Saved] {
    const { releaseAtMs, events } = this.at(slot);
    return [[releaseAtMs, events]];
  }

  load(slot: number, [saved]: readonly Stored[], chunks: readonly Stored[]): void {
    const buffer = this.at(slot);
    const [releaseAtMs, events] = (Array.isArray(saved) ? saved : [saved, chunks.flat()]) as [
      number | null,
      Buffered[],
    ];
    buffer.releaseAtMs = releaseAtMs;
    events.forEach((event, index) => this.put(buffer, index, event));
  }

  private put(buffer: EventBuffer, index: number, event: Buffered): void {
    if (buffer.events[index]) {
      return;
    }
    const bytes = bytesOf(event);
    buffer.events[index] = event;
    buffer.length += event[0].length;
    buffer.bytes += bytes;
    buffer.entries += 1;
    this.bytes += bytes;
    this.entries += 1;
    if (event[3] !== null) {
      (buffer.distinctValues ??= new Set()).add(event[3]);
    }
  }
}
