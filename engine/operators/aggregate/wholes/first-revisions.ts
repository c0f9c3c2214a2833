import { Notes } from '../../../results/notes';
import type { Revision, RevisionId } from '../../../results/revision';
import { CHUNK_WEIGHT } from '../../../state/archive';
import type { Stored } from '../../../values/stored';
import { Fact, type ReleasedRows } from '../released-rows';

import type { FirstRun } from './first-run';
import type { SessionHost } from './holders';
import { Filed, WholeFlag, textOf } from './whole';
import { type WholeFiles, weightOf } from './whole-files';

const NO_NOTES: readonly Stored[] = [];

class FirstRevision implements Revision {
  readonly revising = undefined;

  constructor(
    readonly notes: Notes,
    private readonly stateId: string,
    private readonly rows: ReleasedRows,
    private readonly row: number
  ) {}

  get id(): RevisionId {
    const { rows, row } = this;
    return [this.stateId, rows.keys[row] as string, rows.startMs(row), rows.fact(row, Fact.id), 1];
  }
}

/** Files released sessions straight from their rows, with no Whole made of each. */
export class FirstRevisions {
  constructor(
    private readonly host: SessionHost,
    private readonly files: WholeFiles
  ) {}

  revisionsOf(rows: ReleasedRows): FirstRevision[] {
    const { dictionary } = this.files.archive;
    return rows.keys.map((_, row) => new FirstRevision(new Notes(dictionary), this.host.source.stateId, rows, row));
  }

  /** Follows their way downstream, which has filled in their notes. Steps go nowhere, and have none. */
  file(rows: ReleasedRows, revisions: readonly FirstRevision[], atMs: number): void {
    const { periods, idStarts, states } = rows;
    const hasPeriod = periods.length > 0;
    for (let from = 0, to = 0; from < rows.length; from = to) {
      let weight = 0;
      do {
        weight += weightOf(states[to++] ?? null);
      } while (
        to < rows.length &&
        weight < CHUNK_WEIGHT &&
        idStarts[to] === idStarts[from] &&
        (!hasPeriod || periods[to] === periods[from])
      );
      this.fileRun(rows, revisions, from, to, atMs, weight);
    }
  }

  private fileRun(
    rows: ReleasedRows,
    revisions: readonly FirstRevision[],
    from: number,
    to: number,
    atMs: number,
    weight: number
  ): void {
    const { files, host } = this;
    const { dictionary } = files.archive;
    const period = rows.periods.length > 0 ? rows.periods[from] : undefined;
    const startMs = rows.startMs(from);
    const span = { fromMs: startMs, toMs: period ? period.endMs - Number(period.endNanos === 0) : startMs };
    const facts: number[] = [];
    const notes: Array<readonly Stored[] | null> = [];
    const notesAt = (row: number): readonly Stored[] => revisions[row]?.notes.entries ?? NO_NOTES;
    for (let row = from; row < to; row++) {
      const [id, firstMs, lastMs] = [
        rows.fact(row, Fact.id),
        rows.fact(row, Fact.firstMs),
        rows.fact(row, Fact.lastMs),
      ];
      const entries = notesAt(row);
      facts.push(
        id,
        rows.fact(row, Fact.count),
        firstMs - startMs,
        rows.fact(row, Fact.firstNanos),
        lastMs - startMs,
        rows.fact(row, Fact.lastNanos)
      );
      notes.push(row > from && areSame(entries, notesAt(row - 1)) ? null : entries);
      if (!period) {
        span.fromMs = Math.min(span.fromMs, firstMs);
        span.toMs = Math.max(span.toMs, lastMs);
      }
      files.index(rows.keys[row] as string, rows.startMs(row), id);
    }
    const run: FirstRun = [
      Filed.firstRun,
      (period ? WholeFlag.hasPeriod : 0) | (host.takesLateEvents ? WholeFlag.takesLateEvents : 0),
      dictionary.numberOf(textOf(host.recipe)),
      dictionary.numberOf(rows.idStarts[from] as string),
      startMs,
      period ? [period.startNanos, period.endMs - startMs, period.endNanos, period.interval.anchor ?? 0] : null,
      rows.keys.slice(from, to),
      facts,
      rows.states.slice(from, to),
      notes,
    ];
    files.archive.put(run, span, atMs, weight);
  }
}

function areSame(one: readonly Stored[], other: readonly Stored[]): boolean {
  let at = 0;
  while (at < one.length && one[at] === other[at]) {
    at++;
  }
  return at === one.length && at === other.length;
}
