import { type Claim, type TimedItem, timedItem, type Scope } from '../../batch/item';
import { MAX_BUFFER_EVENTS } from '../../model/definition/window';
import { Rejection } from '../../values/errors';
import type { Codec } from '../../sessions/session';
import { detach } from '../../values/grouping';
import { parseJson } from '../../values/json';
import type { Fields } from '../../values/value';

/** A buffer can leave as one result, whose JSON has to fit in a string. */
const MAX_BUFFER_LENGTH = 256 * 1024 * 1024;

/** Events are kept as JSON, which is smaller than objects and is what the store needs. */
type Buffered = readonly [
  json: string,
  time: bigint,
  lateFrom: bigint | null,
  distinctValue: string | null,
  ...retry: [] | [claims: readonly Claim[], scope: Scope | null],
];

/** The events of one window session. */
export class EventBuffer {
  /** When a full buffer's delay ends. */
  releaseAtMs: number | null = null;
  private readonly events: Buffered[] = [];
  private distinctValues: Set<string> | undefined;
  private length = 0;
  private storedCount = 0;

  static readonly codec: Codec<EventBuffer> = {
    slots: 1,
    save: (buffer) => [buffer.releaseAtMs],
    load([releaseAtMs], chunks) {
      const buffer = new EventBuffer();
      buffer.releaseAtMs = releaseAtMs as number | null;
      (chunks as Buffered[][]).forEach((chunk) => chunk.forEach((event) => buffer.append(event)));
      buffer.storedCount = buffer.events.length;
      return buffer;
    },
    growth: {
      reset: (buffer) => void (buffer.storedCount = 0),
      take(buffer) {
        const added = buffer.events.slice(buffer.storedCount);
        const whole = buffer.storedCount === 0;
        buffer.storedCount = buffer.events.length;
        return { content: added.length > 0 ? added : undefined, whole };
      },
    },
  };

  holds(distinctValue: string): boolean {
    return this.distinctValues?.has(distinctValue) ?? false;
  }

  checkRoom(json: string, maxResultLength = Infinity): void {
    const maxLength = Math.min(maxResultLength, MAX_BUFFER_LENGTH);
    if (this.events.length >= MAX_BUFFER_EVENTS || this.length + json.length > maxLength) {
      const limits = `${MAX_BUFFER_EVENTS} events or ${maxLength / 2 ** 20} MiB`;
      throw new Rejection(`its buffer is full: one holds at most ${limits}. Shorten the window, or partition it`);
    }
  }

  add(json: string, { time, lateFrom, claims, scope }: TimedItem, distinctValue: string | null): void {
    const event = [json, time, lateFrom ?? null, distinctValue && detach(distinctValue)] as const;
    const ids = claims?.map(([owner, key]): Claim => [owner, detach(key)]);
    this.append(ids || scope ? [...event, ids ?? [], scope ?? null] : event);
  }

  *data(from = 0, to = Infinity): Generator<Fields> {
    for (const [json] of this.events.slice(from, to)) {
      yield parseJson(json) as Fields;
    }
  }

  *items(): Generator<TimedItem> {
    for (const [json, time, lateFrom, , claims, scope] of this.events) {
      const item = timedItem(parseJson(json) as Fields, time, lateFrom ?? undefined);
      yield Object.assign(item, { claims, scope: scope ?? undefined });
    }
  }

  private append(event: Buffered): void {
    const [json, , , distinctValue] = event;
    this.events.push(event);
    this.length += json.length;
    if (distinctValue !== null) {
      (this.distinctValues ??= new Set()).add(distinctValue);
    }
  }
}
