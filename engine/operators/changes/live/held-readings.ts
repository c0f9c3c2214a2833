import type { Loading } from '../../../state/loading';
import { type ComparedReading, comparePositions, endOfMs } from '../compared-reading';
import type { Judge } from '../judge';

import { ReadingExcerpt } from './reading-excerpt';
import { type ReadingFiles, type SavedPosition, loadPosition, savePosition } from './reading-files';

/** One commit takes about this much of them. */
const SLICE_BYTES = 4 * 1024 * 1024;

/** A pass, in order of time, over the held readings with numbers up to `lastNumber`. */
type Round = readonly [lastNumber: number, after: SavedPosition, toMs: number, widthMs: number];

/** Those with numbers up to `releasedUpTo` have left. `waiting` has the times of those that no round covers. */
type Hold = readonly [releasedUpTo: number, waiting: readonly [fromMs: number, toMs: number] | null, Round | null];

const NO_HOLD: Hold = [0, null, null];

/**
 * The late readings of backfills wait in the archive, and count as filtered meanwhile. They leave in order of time, since
 * requests that are scattered over the same times would each read all that the others have filed.
 */
export class HeldReadings {
  constructor(
    private readonly files: ReadingFiles,
    private readonly judge: Judge
  ) {}

  /** Whether any may wait that came no later than the reading with this number. */
  hasAnyUpTo(number: number): boolean {
    const [releasedUpTo, waiting, round] = this.hold;
    return round !== null || (waiting !== null && releasedUpTo < number);
  }

  add(readings: ComparedReading[], atMs: number): void {
    const [releasedUpTo, waiting, round] = this.hold;
    const [fromMs, toMs] = waiting ?? [Infinity, -Infinity];
    readings.sort(comparePositions);
    const [first, last] = [readings[0], readings.at(-1)] as [ComparedReading, ComparedReading];
    this.files.put(readings, 'held', atMs);
    this.hold = [releasedUpTo, [Math.min(fromMs, first.ms), Math.max(toMs, last.ms)], round];
    this.judge.tally.filtered += readings.length;
  }

  /** The earliest that wait, which must be judged in the same commit. A gap in their times may give none. */
  *takeSlice(): Loading<ComparedReading[]> {
    const { files, judge } = this;
    const [lastNumber, position, toMs, widthMs] = this.hold[2] ?? this.beginRound();
    const [releasedUpTo, waiting] = this.hold;
    const after = loadPosition(position);
    const end = endOfMs(Math.min(after.ms + widthMs, toMs));
    const slice = new ReadingExcerpt(undefined, after, end, SLICE_BYTES);
    yield* files.readHeld(slice, (number) => number > releasedUpTo && number <= lastNumber, judge.groups);

    const { upTo, bytes } = slice;
    // At this density, the next slice is about full.
    const nextWidthMs = Math.ceil(Math.max(1, upTo.ms - after.ms) * Math.min(8, SLICE_BYTES / Math.max(1, bytes)));
    this.hold =
      comparePositions(upTo, endOfMs(toMs)) >= 0
        ? [lastNumber, waiting, null]
        : [releasedUpTo, waiting, [lastNumber, savePosition(upTo), toMs, nextWidthMs]];
    const readings = slice.readings();
    judge.tally.filtered -= readings.length;
    return readings;
  }

  private beginRound(): Round {
    const [releasedUpTo, waiting] = this.hold;
    const [fromMs, toMs] = waiting as NonNullable<Hold[1]>;
    const round: Round = [this.files.lastNumber, savePosition(endOfMs(fromMs - 1)), toMs, toMs - fromMs + 1];
    this.hold = [releasedUpTo, null, round];
    return round;
  }

  private get hold(): Hold {
    return (this.files.hold as Hold | null) ?? NO_HOLD;
  }

  private set hold(hold: Hold) {
    this.files.hold = hold;
  }
}
