import type { ReleaseReason } from '../model/api/results';
import type { Interval } from '../periods/periods';
import { keyEndOf } from '../results/result-key';
import { formatEventTime, nanosToMs } from '../time/instant';
import type { MarksEnd } from '../time/marks';
import type { Fields, Value } from '../values/value';

import type { Session } from './table/session';
import { type SessionIds, digestOf } from './table/session-ids';

/** The aggregator whose results these are. */
export interface SessionSource {
  readonly stateId: string;
  readonly stream: string;
  readonly function: string;
  readonly onEventTime: boolean;
  /** Of its events' times. */
  readonly marksEnd?: MarksEnd;
  /** Of its sessions' bounds, and so of its results' times. With no period, those are the times of events. */
  readonly boundsMarkEnd?: MarksEnd;
}

export interface Release {
  reason: ReleaseReason;
  bounds: Interval;
  /** What the result holds. */
  content(): Value;
  /** Numbers a session's results before its last. */
  serial?: number;
}

/** What an id has before the session's number. */
export function idStartOf({ stateId }: SessionSource, tag: string): string {
  return tag === '' ? `${stateId}-` : `${stateId}-${tag}-`;
}

/** What the ids of a session's results end in, if a copy of the store has that session too. */
export function idEndOf(
  source: SessionSource,
  { count }: Pick<Session, 'count'>,
  bounds: Interval,
  content: Value
): string {
  // Times of arrival are left out, since they differ when the same events are sent again.
  const times = source.onEventTime ? [String(bounds.start), String(bounds.end)] : null;
  return `.${digestOf([content, count, times])}`;
}

export function idOf(source: SessionSource, ids: SessionIds, id: number, tag = ids.tagOf(id)): string {
  return idStartOf(source, tag) + id;
}

/** What `meta` says of every result. */
export interface Description {
  id: string;
  key: string;
  revision: number;
  reason: ReleaseReason;
  count: number;
  bounds: Interval;
  first: bigint;
  last: bigint;
  late: boolean;
  /** It still shows the times that it had. */
  isWithdrawn?: boolean;
}

export function describeResult(source: SessionSource, result: Description): Fields {
  const { id, key, revision, reason, count, bounds } = result;
  const hasEvents = count > 0 || result.isWithdrawn;
  const meta: Fields = {
    id,
    key,
    revision,
    stream: source.stream,
    function: source.function,
    reason,
    count,
    start: formatEventTime(bounds.start, source.boundsMarkEnd),
    end: formatEventTime(bounds.end, source.boundsMarkEnd),
    firstEventAt: hasEvents ? formatEventTime(result.first, source.marksEnd) : null,
    lastEventAt: hasEvents ? formatEventTime(result.last, source.marksEnd) : null,
  };
  if (result.late) {
    meta.late = true;
  }
  return meta;
}

/** For the first revision. */
export function metaOf(source: SessionSource, ids: SessionIds, session: Session, release: Release): Fields {
  const { reason, bounds, serial = 0 } = release;
  const { count, first, last, late } = session;
  const end = ids.isCopied(session.id) ? idEndOf(source, session, bounds, release.content()) : '';
  const id = idOf(source, ids, session.id, session.tag) + (serial === 0 ? '' : `-${serial}`);
  const key = id + keyEndOf(nanosToMs(bounds.start));
  return describeResult(source, { id: id + end, key, revision: 1, reason, count, bounds, first, last, late });
}
