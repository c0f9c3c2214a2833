import { stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';

import type { Feed } from '../plan/feed';
import { Groups, withoutMoved } from './groups';
import { dataOf, isOfSession, resultOf, type Row } from './row';

/** All that is known of one leaf or node. */
export interface Combined {
  row: Row;
  data: Fields;
  groups?: Groups;
}

/** Combines the groups of a row. Sessions last seen up to `staleUpToMs` are left out, unless that leaves none. */
export function combineGroups(feed: Feed, row: Row, staleUpToMs = -Infinity): Combined {
  if (!row.groups) {
    return { row, data: dataOf(row) };
  }
  const fresh = isOfSession(row) ? row.groups.filter(({ seenAtMs }) => seenAtMs > staleUpToMs) : [];
  const candidates = (fresh.length > 0 ? fresh : row.groups).map((each) => ({ ...resultOf(each), row: each }));
  const results = withoutMoved(feed, candidates);
  const rows = results.map((result) => result.row);
  const newest = rows.reduce((best, each) => (each.seenAtMs > best.seenAtMs ? each : best));
  const time = rows.reduce((latest, each) => (each.time > latest ? each.time : latest), newest.time);
  const groups = new Groups(feed, results);
  const data = groups.combine(rows.indexOf(newest));
  return { row: { ...newest, json: stringifyJson(data), time, groups: rows }, data, groups };
}

/** When the first of the results that can turn stale by themselves was last seen. */
export function oldestSeenAtMs(row: Row): number {
  const sessions = row.groups && isOfSession(row) ? row.groups : undefined;
  return sessions?.reduce((oldest, { seenAtMs }) => Math.min(oldest, seenAtMs), Infinity) ?? row.seenAtMs;
}
