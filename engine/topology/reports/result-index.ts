import type { Report } from './report';

const ENTRY_BYTES = 120;

/** Under which key each result that can be revised is held, since its next revision may name another. */
export class ResultIndex {
  /** A report that moves may be put in its new place before it leaves the old one, so there is a count. */
  private readonly places = new Map<string, { key: string; count: number }>();

  get bytes(): number {
    return ENTRY_BYTES * this.places.size;
  }

  keyOf(result: string): string | undefined {
    return this.places.get(result)?.key;
  }

  add(revision: Report['revision'], key: string): void {
    if (revision) {
      this.places.set(revision.key, { key, count: (this.places.get(revision.key)?.count ?? 0) + 1 });
    }
  }

  delete(revision: Report['revision']): void {
    const place = revision && this.places.get(revision.key);
    if (place && --place.count === 0) {
      this.places.delete(revision.key);
    }
  }
}
