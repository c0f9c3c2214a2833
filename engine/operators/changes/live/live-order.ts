import type { TimedBatch } from '../../../batch/batch';
import type { StreamContext } from '../../../exchange/context';
import { type ArchiveBacklog, type Loading, chanceToPause } from '../../../state/loading';
import type { Recall, Setup } from '../../operator';
import type { Group } from '../last-values';
import type { Judge } from '../judge';
import type { ReadingLevel } from '../deadband';
import {
  type ReadingOrder,
  type ComparedReading,
  bytesOfReading,
  comparePositions,
  endOfMs,
  readingOf,
} from '../compared-reading';

import { HeldReadings } from './held-readings';
import { ReadingExcerpt } from './reading-excerpt';
import type { ReadingEmitter } from './reading-emitter';
import type { ReadingFiles } from './reading-files';
import { Insertion, type Findings } from './insertion';

/** One search serves so many groups or re-sent events, and keeps about this much of what it finds. */
const AT_ONCE = 1024;
const SEARCH_BYTES = 4 * 1024 * 1024;

/** A backfill's request with fewer late readings has them judged at once. */
const LEAST_HELD = 500;

const TOO_LATE =
  'it is older than other readings of its group, and retention may have dropped those that it must be compared with';

function byGroup(readings: readonly ComparedReading[]): Map<Group, ComparedReading[]> {
  const groups = new Map<Group, ComparedReading[]>();
  for (const reading of readings) {
    const own = groups.get(reading.group) ?? [];
    groups.set(reading.group, own);
    own.push(reading);
  }
  return groups;
}

/** Judges a reading at once if it is its group's newest. A late one waits for `settle`, since it needs the archive. */
export class LiveOrder implements ReadingOrder, ArchiveBacklog {
  private taken: ComparedReading[] = [];
  private passing: ComparedReading[] = [];
  private arriving: ComparedReading[] = [];
  /** By the command that has brought them. */
  private readonly late = new Map<StreamContext, ComparedReading[]>();
  private readonly recalls: Recall[] = [];
  private readonly held: HeldReadings;
  /** Set while a slice of those is asked for. */
  private releasing: StreamContext | undefined;

  constructor(
    private readonly judge: Judge,
    private readonly files: ReadingFiles,
    private readonly emitter: ReadingEmitter,
    private readonly setup: Setup
  ) {
    this.held = new HeldReadings(files, judge);
  }

  get isSettled(): boolean {
    return this.late.size + this.recalls.length === 0 && !this.releasing;
  }

  get holdsAny(): boolean {
    return this.held.hasAnyUpTo(Infinity);
  }

  add(group: Group, level: ReadingLevel, batch: TimedBatch, row: number): string | void {
    const { judge, files } = this;
    const reading = readingOf(group, level, batch, row, files.newNumber());
    const { ms, nanos } = reading;
    if ((ms - group.ms || nanos - group.nanos) < 0) {
      return files.mayHaveLost(ms) ? TOO_LATE : void this.arriving.push(reading);
    }
    reading.before = group.level;
    judge.groups.setTime(group, ms, nanos);
    this.taken.push(reading);
    if (judge.passes(group, level)) {
      this.passing.push(reading);
    }
  }

  flush(_batch: TimedBatch, context: StreamContext): void {
    const { taken, passing, arriving } = this;
    [this.taken, this.passing, this.arriving] = [[], [], []];
    this.emitter.pass(passing, context);
    this.files.put(taken, 'inOrder', context.steadyMs);
    for (const reading of arriving) {
      const late = this.late.get(context) ?? [];
      this.late.set(context, late);
      late.push(reading);
      this.judge.groups.waitingBytes += bytesOfReading(reading);
    }
  }

  addRecall(recall: Recall): void {
    this.recalls.push(recall);
  }

  *releaseHeld(contextOf: () => StreamContext): Generator<void> {
    for (const { lastNumber } = this.files; this.held.hasAnyUpTo(lastNumber);) {
      this.releasing = contextOf();
      yield;
    }
  }

  *settle(): Loading {
    const { late, recalls, releasing, setup } = this;
    while (recalls.length > 0) {
      const run = recalls.splice(0, AT_ONCE);
      yield* this.resume(run);
      setup.endBatch((run[0] as Recall).context);
    }
    for (const [context, readings] of late) {
      if (context.mayHoldReadings && readings.length >= LEAST_HELD) {
        this.held.add(readings, context.steadyMs);
      } else {
        yield* this.insert(readings, context);
      }
    }
    late.clear();
    if (releasing) {
      this.releasing = undefined;
      yield* this.insert(yield* this.held.takeSlice(), releasing);
    }
    this.judge.groups.waitingBytes = 0;
  }

  private *insert(late: readonly ComparedReading[], context: StreamContext): Loading {
    const { files, judge } = this;
    const insertions = Array.from(byGroup(late), ([group, readings]) => new Insertion(group, readings, judge));
    // Those of about the same time share their searches.
    insertions.sort((one, other) => comparePositions(one.after, other.after));
    for (let from = 0; from < insertions.length; from += AT_ONCE) {
      for (
        let run = insertions.slice(from, from + AT_ONCE);
        run.length > 0;
        run = run.filter(({ isDone }) => !isDone)
      ) {
        const excerpts = run.map((insertion) => insertion.excerpt(SEARCH_BYTES / run.length));
        const findings: Findings = { reversed: [], amended: [], stretches: [] };
        yield* files.read(excerpts);
        run.forEach((insertion, at) => insertion.take(excerpts[at] as ReadingExcerpt, findings));
        this.emitter.reverse(findings.reversed, context);
        files.put([...findings.reversed, ...findings.amended].sort(comparePositions), 'outOfOrder', context.steadyMs);
        findings.stretches.forEach(([group, stretch]) => files.putStretch(group, stretch, context.steadyMs));
        context.betweenEvents?.();
        yield chanceToPause(files.archive.stateId);
      }
    }
    this.setup.endBatch(context);
  }

  private *resume(recalls: readonly Recall[]): Loading {
    const { files, judge } = this;
    const excerpts = recalls.map(
      ({ id: [, key, ms, number] }) =>
        new ReadingExcerpt(judge.groups.named(key), endOfMs(ms - 1), endOfMs(ms), Infinity, number)
    );
    yield* files.read(excerpts);
    // One may have been rejected in several branches.
    const resumed = new Map<number, ComparedReading>();
    recalls.forEach((recall, at) => {
      const [, , , number, revision] = recall.id;
      const reading = resumed.get(number) ?? excerpts[at]?.readings()[0];
      if (!reading?.result) {
        recall.resume(undefined);
      } else if (reading.result[1] > revision) {
        recall.drop();
      } else {
        this.emitter.resume(reading, recall);
        resumed.set(number, reading);
      }
    });
    files.put([...resumed.values()], 'outOfOrder', (recalls[0] as Recall).context.steadyMs);
  }
}
