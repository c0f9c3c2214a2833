import type { TimedBatch } from '../../batch/batch';
import type { StreamContext } from '../../exchange/context';
import type { Stored } from '../../values/stored';

import type { Group } from './last-values';
import type { ReadingLevel } from './deadband';

const READING_BYTES = 150;

/** Where a reading stands among the others: by its time, and then by its number, which follows arrival. */
export interface Position {
  readonly ms: number;
  readonly nanos: number;
  readonly number: number;
}

/** The result that a reading has given. Its odd revisions pass it, and the even ones withdraw it. */
export type ReadingResult = readonly [key: string, revision: number, notes: readonly Stored[]];

/** An event that has a value. */
export interface ComparedReading extends Position {
  readonly group: Group;
  readonly level: ReadingLevel;
  readonly json: string;
  /** The last value that its group passed before it. */
  before: ReadingLevel | null;
  /** Null if it has never passed. */
  result: ReadingResult | null;
}

/** Decides in which order readings are judged, and when. */
export interface ReadingOrder {
  /** Takes a row, or returns why it cannot. */
  add(group: Group, level: ReadingLevel, batch: TimedBatch, row: number): string | void;
  /** Hands on those of the batch's rows that it has passed since the last call. */
  flush(batch: TimedBatch, context: StreamContext): void;
}

export function readingOf(
  group: Group,
  level: ReadingLevel,
  batch: TimedBatch,
  row: number,
  number: number
): ComparedReading {
  const { ms, nanos } = batch.times;
  const json = batch.events.json(row);
  return {
    ms: ms[row] as number,
    nanos: nanos[row] as number,
    number,
    group,
    level,
    json,
    before: null,
    result: null,
  };
}

export function comparePositions(one: Position, other: Position): number {
  return one.ms - other.ms || one.nanos - other.nanos || one.number - other.number;
}

/** After every reading of that millisecond. */
export function endOfMs(ms: number): Position {
  return { ms, nanos: 1e6, number: 0 };
}

export function hasPassed({ result }: ComparedReading): boolean {
  return result !== null && result[1] % 2 === 1;
}

export function bytesOfReading({ json }: ComparedReading): number {
  return READING_BYTES + 2 * json.length;
}
