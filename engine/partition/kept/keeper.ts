import type { Stream } from '../../streams/stream';
import type { Hosted } from '../hosted';
import type { LedgerWriter } from '../ledgers';

import { Arrival, type Incoming } from './arrival';
import { type Extent, type Segment, type StoredSegment, joinedSegment, storedSegment } from './segment';
import { keptLedger, keyOfSetting, settingOf } from './setting';

/** The requests of a commit share a segment, until it has enough to compress well. */
const ENOUGH = { events: 16_384, bytes: 64 * 1024 };

interface Pending {
  settingKey: string;
  parts: Segment[];
  events: number;
  bytes: number;
}

/** How a partition keeps events. */
export interface Keeping {
  /** Whether it hears all that becomes of them, and whether it gives them their numbers. */
  readonly hasFates: boolean;
  readonly givesNumbers: boolean;
  store(root: Stream, segment: StoredSegment): void;
}

/** The head of a segment in which no event has a time has a range that nothing lies in. */
export function headOf({ count, fromMs, toMs }: Extent): Pick<Extent, 'count' | 'fromMs' | 'toMs'> {
  return { count, fromMs: Math.min(fromMs, Number.MAX_SAFE_INTEGER), toMs: Math.max(toMs, Number.MIN_SAFE_INTEGER) };
}

export function appendSegment(
  writer: LedgerWriter<Hosted>,
  hosted: Hosted,
  root: Stream,
  segment: StoredSegment
): void {
  const { kept } = root.record;
  const { timings, lastSetting } = kept.facts;
  if (timings.at(-1)?.[1] !== segment.timing) {
    kept.change({ timings: [...timings, [hosted.ledgerEnd(keptLedger(root)), segment.timing]] });
  }
  if (!lastSetting || keyOfSetting(lastSetting) !== keyOfSetting(segment.setting)) {
    kept.change({ lastSetting: segment.setting });
  }
  writer.append(hosted, keptLedger(root), segment, headOf(segment));
  kept.backlog.segments += 1;
  kept.backlog.events += segment.count;
  kept.backlog.bytes += segment.bytes;
}

/** Gathers the events that one transaction keeps. */
export class Keeper {
  private readonly pending = new Map<Stream, Pending>();

  constructor(
    private readonly hosted: Hosted,
    private readonly keeping: Keeping
  ) {}

  begin(incoming: Incoming, nowMs: number): Arrival {
    const { hosted } = this;
    const { hasFates, givesNumbers } = this.keeping;
    const before = hosted.ledgerEnd(keptLedger(incoming.root)) + (this.pending.get(incoming.root)?.events ?? 0);
    return new Arrival(incoming, {
      setting: settingOf(hosted),
      hasFates,
      nowMs,
      first: givesNumbers ? before + 1 : undefined,
    });
  }

  /** Each step takes one piece of the events. */
  *end(arrival: Arrival): Generator<void> {
    const { settingKey } = arrival;
    const { root } = arrival.incoming;
    if (this.pending.get(root)?.settingKey !== settingKey) {
      this.write(root);
    }
    for (const part of arrival.segments()) {
      const pending = this.pending.get(root) ?? { settingKey, parts: [], events: 0, bytes: 0 };
      this.pending.set(root, pending);
      pending.parts.push(part);
      pending.events += part.count;
      pending.bytes += part.bytes;
      if (pending.events >= ENOUGH.events || pending.bytes >= ENOUGH.bytes) {
        this.write(root);
      }
      yield;
    }
  }

  flush(): void {
    this.pending.forEach((_, root) => this.write(root));
  }

  private write(root: Stream): void {
    const pending = this.pending.get(root);
    this.pending.delete(root);
    if (pending) {
      this.keeping.store(root, storedSegment(joinedSegment(pending.parts)));
    }
  }
}
