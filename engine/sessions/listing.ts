import { Problem } from '../model/api/problem';
import { SESSION_SORT_KEYS } from '../model/api/sessions';
import { Aggregate } from '../operators/aggregate/aggregate';
import type { States } from '../accumulators/measures';
import { groupValue } from '../values/grouping';
import { compareValues } from '../values/numbers';
import type { Value } from '../values/value';

import type { Aggregator } from './aggregator';
import { type SessionFilter, sessionTest } from './selection';
import type { Session } from './session';
import { shownTimeoutMs } from './views';

/** Where a session stands in a sorted list. A page starts after one, so sessions that close meanwhile shift nothing. */
export type ListPosition = readonly [value: Value, id: number];

export interface Listing<Shown = Session> {
  entries: Array<{ position: ListPosition; session: Shown }>;
  total: number;
  hasMore: boolean;
}

export interface ListRequest {
  filter: SessionFilter;
  sort: string;
  limit: number;
  after: ListPosition | undefined;
}

type SortValue = (session: Session) => Value;

const VALUES_PREFIX = 'values.';

function sortValueOf(aggregator: Aggregator, key: string, nowMs: number): SortValue {
  const { periods } = aggregator.settings.rules;
  const sortValues: Record<(typeof SESSION_SORT_KEYS)[number], SortValue> = {
    createdAt: ({ createdAtMs }) => createdAtMs,
    updatedAt: ({ updatedAtMs }) => updatedAtMs,
    timeoutAt: (session) => Math.min(shownTimeoutMs(aggregator, session, nowMs), Number.MAX_SAFE_INTEGER),
    start: ({ first }) => Number(periods ? periods(first).start : first) / 1e6,
    end: ({ first, last }) => Number(periods ? periods(first).end : last) / 1e6,
    count: ({ count }) => count,
    group: ({ key: groupKey }) => groupValue(groupKey),
  };
  const name = key.startsWith(VALUES_PREFIX) ? key.slice(VALUES_PREFIX.length) : undefined;
  if (name !== undefined && aggregator instanceof Aggregate && aggregator.measures.names.includes(name)) {
    return (session) => aggregator.measures.result(session.state as States, name);
  }
  const known = SESSION_SORT_KEYS.find((candidate) => candidate === key);
  if (!known) {
    throw new Problem(
      400,
      `Cannot sort by "${key}": use ${SESSION_SORT_KEYS.join(', ')}, or values.NAME of an aggregate`
    );
  }
  return sortValues[known];
}

function compare(one: Value, other: Value): number {
  return typeof one === 'number' && typeof other === 'number' ? one - other : compareValues(one, other);
}

/** Joins the same page of several tables into one. */
export function joinListings<Shown>(
  listings: ReadonlyArray<Listing<Shown>>,
  { sort, limit }: ListRequest
): Listing<Shown> {
  const direction = sort.startsWith('-') ? -1 : 1;
  const entries = listings
    .flatMap((listing) => listing.entries)
    .sort(({ position: one }, { position: other }) => direction * (compare(one[0], other[0]) || one[1] - other[1]));
  return {
    entries: entries.slice(0, limit),
    total: listings.reduce((sum, { total }) => sum + total, 0),
    hasMore: entries.length > limit || listings.some(({ hasMore }) => hasMore),
  };
}

/** One pass over the sessions, keeping only those that could be on the page. */
export function listSessions(
  aggregator: Aggregator,
  { filter, sort, limit, after }: ListRequest,
  nowMs: number
): Listing {
  const direction = sort.startsWith('-') ? -1 : 1;
  const sortValue = sortValueOf(aggregator, direction < 0 ? sort.slice(1) : sort, nowMs);
  const matches = sessionTest(aggregator, filter);
  const order = (value: Value, id: number, position: ListPosition): number =>
    direction * (compare(value, position[0]) || id - position[1]);

  let best: Listing['entries'] = [];
  let cutoff: ListPosition | undefined;
  let total = 0;
  const keepBest = (): void => {
    best = best.sort((one, other) => order(...one.position, other.position)).slice(0, limit + 1);
    cutoff = best[limit]?.position;
  };

  // Most keys rise with the id, so going its way leaves few sessions that beat the cutoff.
  aggregator.table.scan(direction < 0, (session) => {
    if (!matches(session)) {
      return;
    }
    total += 1;
    const value = sortValue(session);
    if ((!cutoff || order(value, session.id, cutoff) < 0) && (!after || order(value, session.id, after) > 0)) {
      if (best.push({ position: [value, session.id], session }) > 2 * limit + 1) {
        keepBest();
      }
    }
  });
  keepBest();
  return { entries: best.slice(0, limit), total, hasMore: cutoff !== undefined };
}
