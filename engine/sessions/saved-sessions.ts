import type { Stored } from '../values/stored';

import { PREFETCHED_AT_ONCE, prefetch } from './prefetch';
import { type Codec, type Intake, Session } from './session';

/** Where each number lies within a session's record. All are little-endian. */
const AT = { id: 0, count: 8, first: 16, last: 24, lagMs: 32, createdAtMs: 40, updatedAtMs: 48, flags: 56 } as const;
const RECORD_BYTES = 57;

/** The two bits below it hold the intake. */
const LATE = 4;

/** Null for most sessions. */
type Hold = readonly [pinnedMs: number | null, backfill: string | null] | null;

/**
 * Every event saves its session, so sessions are saved together, with no object for any. Each has one record of its
 * numbers, and equally many values: its key, its hold, and the slots of its state.
 */
export type SavedSessions = readonly [records: Uint8Array, values: readonly Stored[]];

export function saveSessions<State>(sessions: ReadonlyArray<Session<State>>, codec: Codec<State>): SavedSessions {
  const records = new Uint8Array(sessions.length * RECORD_BYTES);
  const view = new DataView(records.buffer);
  const values = new Array<Stored>(sessions.length * (2 + codec.slots));
  let end = 0;
  sessions.forEach((session, index) => {
    if (index % PREFETCHED_AT_ONCE === 0) {
      prefetch(sessions.slice(index, index + PREFETCHED_AT_ONCE));
    }
    const { key, pinnedMs, backfill, state } = session;
    writeRecord(view, index * RECORD_BYTES, session);
    values[end++] = key;
    values[end++] = pinnedMs === null && backfill === null ? null : [pinnedMs, backfill];
    for (const slot of codec.save(state)) {
      values[end++] = slot;
    }
  });
  return [records, values];
}

function writeRecord(view: DataView, at: number, session: Session): void {
  view.setFloat64(at + AT.id, session.id, true);
  view.setFloat64(at + AT.count, session.count, true);
  view.setBigInt64(at + AT.first, session.first, true);
  view.setBigInt64(at + AT.last, session.last, true);
  view.setFloat64(at + AT.lagMs, session.lagMs, true);
  view.setFloat64(at + AT.createdAtMs, session.createdAtMs, true);
  view.setFloat64(at + AT.updatedAtMs, session.updatedAtMs, true);
  view.setUint8(at + AT.flags, session.intake + (session.late ? LATE : 0));
}

function viewOf(records: Uint8Array): DataView {
  return new DataView(records.buffer, records.byteOffset, records.length);
}

/** Rounding makes it a small integer to V8. One double in such a field would cost every session another object. */
function wholeAt(view: DataView, at: number): number {
  return Math.round(view.getFloat64(at, true));
}

export function idsOf([records]: SavedSessions): number[] {
  const view = viewOf(records);
  return Array.from({ length: records.length / RECORD_BYTES }, (_, index) =>
    wholeAt(view, index * RECORD_BYTES + AT.id)
  );
}

export function loadSession<State>(
  [records, values]: SavedSessions,
  index: number,
  chunks: readonly Stored[],
  codec: Codec<State>
): Session<State> {
  const view = viewOf(records);
  const at = index * RECORD_BYTES;
  const start = index * (2 + codec.slots);
  const hold = values[start + 1] as Hold;
  const flags = view.getUint8(at + AT.flags);
  const session = new Session(
    wholeAt(view, at + AT.id),
    values[start] as string,
    view.getBigInt64(at + AT.first, true),
    view.getFloat64(at + AT.createdAtMs, true),
    codec.load(values.slice(start + 2, start + 2 + codec.slots), chunks)
  );
  session.count = wholeAt(view, at + AT.count);
  session.last = view.getBigInt64(at + AT.last, true);
  session.lagMs = view.getFloat64(at + AT.lagMs, true);
  session.updatedAtMs = view.getFloat64(at + AT.updatedAtMs, true);
  session.pinnedMs = hold?.[0] ?? null;
  session.backfill = hold?.[1] ?? null;
  session.intake = (flags % LATE) as Intake;
  session.late = flags >= LATE;
  return session;
}
