import { stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';
import type { Feed } from '../plan/feed';

import { Groups, withoutMoved } from './groups';
import { isOfSession, resultOf, type Report } from './report';

/** The reports of several groups as one. */
export interface CombinedReport {
  report: Report;
  data: Fields;
  /** Those that went into it. */
  reports: readonly Report[];
  groups: Groups;
}

/** Sessions last seen up to `staleUpToMs` are left out, unless that leaves none. */
export function combineGroups(feed: Feed, all: readonly Report[], staleUpToMs = -Infinity): CombinedReport {
  const fresh = all.filter((report) => isOfSession(report) && report.seenAtMs > staleUpToMs);
  const candidates = (fresh.length > 0 ? fresh : all).map((report) => ({ ...resultOf(report), report }));
  const results = withoutMoved(feed, candidates);
  const reports = results.map(({ report }) => report);
  const newest = reports.reduce((best, each) => (each.seenAtMs > best.seenAtMs ? each : best));
  const time = reports.reduce((latest, each) => (each.time > latest ? each.time : latest), newest.time);
  const groups = new Groups(feed, results);
  const data = groups.combine(reports.indexOf(newest));
  return { report: { ...newest, json: stringifyJson(data), time }, data, reports, groups };
}

/** When the first of the results that can turn stale by themselves was last seen. */
export function oldestSeenAtMs({ report, reports }: Pick<CombinedReport, 'report' | 'reports'>): number {
  const sessions = isOfSession(report) ? reports : [report];
  return sessions.reduce((oldest, { seenAtMs }) => Math.min(oldest, seenAtMs), Infinity);
}
