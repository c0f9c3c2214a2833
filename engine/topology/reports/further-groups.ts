import { type Report, bytesOfReport } from './report';

const ENTRY_BYTES = 300;

/** The reports of a key's groups besides the leading one, by key and group id, in the order in which they were put. */
export class FurtherGroups {
  size = 0;
  bytes = 0;
  private readonly byKey = new Map<string, Map<string, Report>>();

  of(key: string): ReadonlyMap<string, Report> | undefined {
    return this.byKey.get(key);
  }

  set(key: string, group: string, report: Report | undefined): void {
    const reports = this.byKey.get(key) ?? new Map<string, Report>();
    this.count(reports.get(group), -1);
    this.count(report, 1);
    reports.delete(group);
    if (report) {
      reports.set(group, report);
    }
    if (reports.size > 0) {
      this.byKey.set(key, reports);
    } else {
      this.byKey.delete(key);
    }
  }

  *entries(): Generator<[key: string, group: string, report: Report]> {
    for (const [key, reports] of this.byKey) {
      for (const [group, report] of reports) {
        yield [key, group, report];
      }
    }
  }

  private count(report: Report | undefined, sign: number): void {
    if (report) {
      this.size += sign;
      this.bytes += sign * (ENTRY_BYTES + bytesOfReport(report));
    }
  }
}
