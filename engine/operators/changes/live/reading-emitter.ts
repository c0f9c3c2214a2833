import { batchesOf } from '../../../batch/batch';
import { type TimedItem, timedItem } from '../../../batch/item';
import { joinTime } from '../../../batch/times';
import type { StreamContext } from '../../../exchange/context';
import { Notes } from '../../../results/notes';
import type { Revising, Revision } from '../../../results/revision';
import type { Fields } from '../../../values/value';
import type { Recall, Setup } from '../../operator';
import { settleWaiting } from '../../waiting-revisions';
import type { ReadingResults } from '../reading-results';
import { type ReadingResult, type ComparedReading, hasPassed } from '../compared-reading';

import type { ReadingFiles } from './reading-files';

/** As many as a slow function downstream may get at once. */
const BATCH_ROWS = 256;

/** Hands readings on as results, and withdraws them. Each has its notes when a call returns, and must then be filed. */
export class ReadingEmitter {
  /** `keptFields` are those that a withdrawal still shows. */
  constructor(
    private readonly events: ReadingResults,
    private readonly files: ReadingFiles,
    private readonly keptFields: readonly string[],
    private readonly setup: Setup
  ) {}

  /** For readings that have just come, in order. */
  pass(readings: readonly ComparedReading[], context: StreamContext): void {
    const items = readings.map((reading) => {
      const { fields, meta, key, time } = this.events.next(reading, context.runTag ?? '', reading.number, 'condition');
      const revision = this.revisionOf(reading, key, 1, this.notesOf(reading));
      return Object.assign(timedItem(Object.assign(fields, { meta }), time), { revision });
    });
    this.emit(items, context);
  }

  /** Withdraws those that have passed, and passes the others. */
  reverse(readings: readonly ComparedReading[], context: StreamContext): void {
    for (let from = 0; from < readings.length; from += BATCH_ROWS) {
      const items: TimedItem[] = [];
      const revisions = readings.slice(from, from + BATCH_ROWS).map((reading) => {
        const next = this.events.next(reading, context.runTag ?? '', this.files.newNumber(), 'revision');
        const { fields, meta, key, time } = next;
        const notes = this.notesOf(reading, fields);
        settleWaiting(notes, this.setup.host, context);
        const revision = this.revisionOf(reading, key, meta.revision as number, notes, this.revising(meta, false));
        if (hasPassed(reading)) {
          items.push(Object.assign(timedItem({ ...fields, meta }, time), { revision }));
        }
        return revision;
      });
      this.emit(items, context);
      this.setup.withdrawUnreached(revisions, context);
      context.betweenEvents?.();
    }
  }

  /** Lets one go on that was rejected on its way. */
  resume(reading: ComparedReading, { isAfresh, sites, resume }: Recall): void {
    const [key, revision, earlier] = reading.result as ReadingResult;
    const notes = this.notesOf(reading, this.events.next(reading, '', 0, 'revision').fields);
    if (isAfresh) {
      notes.unpin();
    }
    resume(this.revisionOf(reading, key, revision, notes, this.revising({ key }, true)));
    notes.repin(earlier, sites);
  }

  private emit(items: readonly TimedItem[], context: StreamContext): void {
    for (const batch of batchesOf(items)) {
      this.setup.emit(batch, context);
    }
  }

  private notesOf({ result, ms, nanos }: ComparedReading, fields: Fields = {}): Notes {
    const notes = new Notes(this.files.archive.dictionary, result ? [...result[2]] : []);
    if (result) {
      notes.keepOwn(() => fields, joinTime(ms, nanos), 1);
    }
    return notes;
  }

  private revising(meta: Fields, isResent: boolean): Revising {
    const reached = new Set<never>();
    return { meta, groupBy: this.keptFields, emptyPart: () => undefined, isSame: false, isResent, reached };
  }

  /** Makes it the reading's latest. */
  private revisionOf(
    reading: ComparedReading,
    key: string,
    revision: number,
    notes: Notes,
    revising?: Revising
  ): Revision {
    reading.result = [key, revision, notes.entries];
    return {
      id: [this.events.source.stateId, reading.group.key, reading.ms, reading.number, revision],
      notes,
      revising,
    };
  }
}
