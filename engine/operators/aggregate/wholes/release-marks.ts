import type { Archive } from '../../../state/archive';

const MAX_MARKS = 16;

/** No period after the mark before, and up to this start, had been released when the session with this id opened. */
type Mark = readonly [startMs: number, lastId: number];

/** Tells without a search that a session is the first of its group and period, as nearly all are. */
export class ReleaseMarks {
  constructor(private readonly archive: Archive) {}

  private get marks(): readonly Mark[] {
    return (this.archive.memo as Mark[] | null) ?? [];
  }

  get newestMs(): number {
    return this.marks.at(-1)?.[0] ?? -Infinity;
  }

  isFirst(id: number, startMs: number): boolean {
    const { marks } = this;
    let at = marks.length;
    while (at > 0 && (marks[at - 1] as Mark)[0] >= startMs) {
      at--;
    }
    return at === marks.length || id <= (marks[at] as Mark)[1];
  }

  /** Precedes each release. `lastId` is that of the newest session. */
  noteRelease(startMs: number, lastId: number): void {
    const newest = this.marks.at(-1);
    if (newest && newest[0] >= startMs) {
      return;
    }
    const marks: Mark[] = [...this.marks.slice(0, newest?.[1] === lastId ? -1 : undefined), [startMs, lastId]];
    if (marks.length > MAX_MARKS) {
      marks.splice(0, 2, [(marks[1] as Mark)[0], (marks[0] as Mark)[1]]);
    }
    this.archive.memo = marks;
  }

  /** Any session of a period up to this may follow another. */
  doubtUpTo(startMs: number): void {
    const [oldest] = this.marks;
    if (!oldest || oldest[0] < startMs || oldest[1] > 0) {
      this.archive.memo = [[startMs, 0], ...this.marks.filter((mark) => mark[0] > startMs)];
    }
  }
}
