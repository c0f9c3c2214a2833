import { type Report, type Revision, dataOf, groupIdOf, groupNameOf, isOfSession, metaTime } from './report';
import type { TableRules } from './rules';
import type { ReportTable } from './table';

/** Whether two reports are results of one period, or sessions of one aggregate, and can share a key. */
export function belongTogether({ checkGroups }: TableRules, held: Report, report: Report): boolean {
  if (!held.source || !report.source || held.source.isSealed !== report.source.isSealed) {
    return false;
  }
  if (isOfSession(held) !== isOfSession(report) || (!checkGroups && groupNameOf(held) !== groupNameOf(report))) {
    return false;
  }
  return isOfSession(report)
    ? String(held.source.part.recipe.groupBy) === String(report.source.part.recipe.groupBy)
    : held.source.time === report.source.time && held.source.end === report.source.end;
}

export function reportOfGroup(table: ReportTable, key: string, group: string): Report | undefined {
  const leading = table.get(key);
  return leading && groupIdOf(leading) === group ? leading : table.further.of(key)?.get(group);
}

/** The report that holds a revision of this result, among those of its key. */
export function reportOfResult(table: ReportTable, key: string, result: Revision['key']): Report | undefined {
  return table.reportsOf(key).find(({ revision }) => revision?.key === result);
}

/** Puts a group's report beside those that the key has. The group with the newest event leads. */
export function join(table: ReportTable, key: string, report: Report, lastEventAt = lastEventOf(report)): void {
  const leading = table.get(key) as Report;
  const group = groupIdOf(report);
  const isOlder = lastEventAt < lastEventOf(leading);
  if (group !== groupIdOf(leading)) {
    return isOlder ? table.setFurther(key, group, report) : promote(table, key, report, leading);
  }
  // The leading group has gone back in time, so another may have the newest event now.
  const best = isOlder ? newestOf([...(table.further.of(key)?.values() ?? []), report]) : report;
  return best === report ? table.setLeading(key, report) : promote(table, key, best as Report, report);
}

/** Takes one of a key's reports away. */
export function leave(table: ReportTable, key: string, report: Report): void {
  const further = table.further.of(key);
  if (further?.has(groupIdOf(report))) {
    return table.setFurther(key, groupIdOf(report), undefined);
  }
  const successor = further && newestOf(further.values());
  if (successor) {
    table.setFurther(key, groupIdOf(successor), undefined);
  }
  table.setLeading(key, successor);
}

/** Gives the key these reports, which belong together, in place of all that it has. */
export function setAll(table: ReportTable, key: string, reports: readonly Report[]): void {
  const leading = reports.length === 1 ? reports[0] : newestOf(reports.toReversed());
  table.set(key, leading);
  // Stale sessions are dropped from the front.
  for (const report of reports.toSorted((one, other) => one.seenAtMs - other.seenAtMs)) {
    if (report !== leading) {
      table.setFurther(key, groupIdOf(report), report);
    }
  }
}

function promote(table: ReportTable, key: string, leader: Report, follower: Report): void {
  if (table.further.of(key)?.has(groupIdOf(leader))) {
    table.setFurther(key, groupIdOf(leader), undefined);
  }
  table.setFurther(key, groupIdOf(follower), follower);
  table.setLeading(key, leader);
}

/** The one with the newest event; among equals, the last. */
function newestOf(reports: Iterable<Report>): Report | undefined {
  let best: { report: Report; at: bigint } | undefined;
  for (const report of reports) {
    const at = lastEventOf(report);
    best = best && best.at > at ? best : { report, at };
  }
  return best?.report;
}

function lastEventOf(report: Report): bigint {
  return metaTime(dataOf(report), 'lastEventAt');
}
