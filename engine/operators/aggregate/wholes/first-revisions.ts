import { Notes } from '../../../results/notes';
import type { Revision, RevisionId } from '../../../results/revision';
import { Fact, type ReleasedRows } from '../released-rows';

import type { SessionHost } from './holders';
import { Filed, WholeFlag, type WholeRecord, textOf } from './whole';
import { type WholeFiles, weightOf } from './whole-files';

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

  /** Follows their way downstream, which has filled in their notes. */
  file(rows: ReleasedRows, revisions: readonly FirstRevision[], atMs: number): void {
    const { files, host } = this;
    const { dictionary } = files.archive;
    const hasPeriod = rows.periods.length > 0;
    const flags = (hasPeriod ? WholeFlag.hasPeriod : 0) | (host.takesLateEvents ? WholeFlag.takesLateEvents : 0);
    const recipe = dictionary.numberOf(textOf(host.recipe));
    for (let row = 0; row < rows.length; row++) {
      const period = hasPeriod ? rows.periods[row] : undefined;
      const startMs = rows.startMs(row);
      const firstNanos = rows.fact(row, Fact.firstNanos);
      const lastMs = rows.fact(row, Fact.lastMs);
      const lastNanos = rows.fact(row, Fact.lastNanos);
      const endMs = period ? period.endMs : lastMs;
      const states = rows.states[row] ?? null;
      const record: WholeRecord = [
        Filed.whole,
        rows.keys[row] as string,
        startMs,
        rows.fact(row, Fact.id),
        dictionary.numberOf(rows.idStarts[row] as string),
        1,
        flags,
        recipe,
        rows.fact(row, Fact.count),
        [
          period ? period.startNanos : firstNanos,
          endMs - startMs,
          period ? period.endNanos : lastNanos,
          rows.fact(row, Fact.firstMs) - startMs,
          firstNanos,
          lastMs - startMs,
          lastNanos,
        ],
        states,
        (revisions[row] as FirstRevision).notes.entries,
      ];
      const toMs = period?.endNanos === 0 ? endMs - 1 : endMs;
      files.putRecord(record, { fromMs: startMs, toMs }, atMs, weightOf(states));
    }
  }
}
