import { SESSION_SORT_KEYS } from '../model/api/sessions';
import { RequestFault } from '../values/errors';
import { groupValue } from '../values/grouping';
import { compareValues } from '../values/numbers';
import { Top } from '../values/top';
import type { Value } from '../values/value';

import type { Aggregator } from './aggregator';
import { type SessionFilter, sessionTest } from './selection';
import type { Session } from './table/session';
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

/** The value of an aggregate that a `sort` names, if any. */
export function valueSortedBy({ recipe }: Aggregator, sort: string): string | undefined {
  const key = sort.replace(/^-/, '');
  const name = key.slice(VALUES_PREFIX.length);
  return key.startsWith(VALUES_PREFIX) && Object.hasOwn(recipe?.values ?? {}, name) ? name : undefined;
}

function sortValueOf(aggregator: Aggregator, key: string, nowMs: number): SortValue {
  const { rules } = aggregator.settings;
  const sortValues: Record<(typeof SESSION_SORT_KEYS)[number], SortValue> = {
    createdAt: ({ createdAtMs }) => createdAtMs,
    updatedAt: ({ updatedAtMs }) => updatedAtMs,
    timeoutAt: (session) => Math.min(shownTimeoutMs(aggregator, session, nowMs), Number.MAX_SAFE_INTEGER),
    start: (session) => {
      const period = rules.periodOf(session);
      return period ? period.startMs + period.startNanos / 1e6 : session.firstMs + session.firstNanos / 1e6;
    },
    end: (session) => {
      const period = rules.periodOf(session);
      return period ? period.endMs + period.endNanos / 1e6 : session.lastMs + session.lastNanos / 1e6;
    },
    count: ({ count }) => count,
    group: ({ key: groupKey }) => groupValue(groupKey),
  };
  const name = valueSortedBy(aggregator, key);
  if (name !== undefined) {
    return (session) => aggregator.valueIn(session, name);
  }
  const known = SESSION_SORT_KEYS.find((candidate) => candidate === key);
  if (!known) {
    throw new RequestFault(
      'invalid',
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

/** One pass over the sessions, keeping only those that could be on the page. `sortValues` are by id. */
export function listSessions(
  aggregator: Aggregator,
  { filter, sort, limit, after }: ListRequest,
  nowMs: number,
  sortValues?: ReadonlyMap<number, Value>
): Listing {
  const direction = sort.startsWith('-') ? -1 : 1;
  const sortValue: SortValue = sortValues
    ? ({ id }) => sortValues.get(id) ?? null
    : sortValueOf(aggregator, direction < 0 ? sort.slice(1) : sort, nowMs);
  const matches = sessionTest(aggregator, filter);
  const order = (value: Value, id: number, position: ListPosition): number =>
    direction * (compare(value, position[0]) || id - position[1]);

  const best = new Top<Listing['entries'][number]>(limit + 1, (one, other) => order(...one.position, other.position));
  const { table } = aggregator;
  const slots = table.allSlots();
  let total = 0;
  // Most keys rise with the id, so going its way leaves few sessions that beat the cutoff.
  for (let at = 0; at < slots.length; at++) {
    const session = table.at(slots[direction < 0 ? slots.length - 1 - at : at] as number);
    if (matches(session)) {
      const [value, { cutoff }] = [sortValue(session), best];
      total += 1;
      if (
        (!cutoff || order(value, session.id, cutoff.position) < 0) &&
        (!after || order(value, session.id, after) > 0)
      ) {
        best.offer({ position: [value, session.id], session });
      }
    }
  }
  const entries = best.items();
  return { entries: entries.slice(0, limit), total, hasMore: entries.length > limit };
}
