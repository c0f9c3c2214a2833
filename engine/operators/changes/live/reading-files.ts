import { LINE_FEED, type Section, bytesOf, compressed } from '../../../results/block/layout';
import { type Archive, CHUNK_WEIGHT } from '../../../state/archive';
import type { Loading } from '../../../state/loading';
import type { Stored } from '../../../values/stored';
import type { Group, LastValues } from '../last-values';
import type { ReadingLevel } from '../deadband';
import type { ReadingResult, Position, ComparedReading } from '../compared-reading';

import type { ReadingExcerpt, Stretch } from './reading-excerpt';

const RUN_READINGS = 128;
const RUN_LENGTH = 32 * 1024;

/**
 * A reading is found by its group and a bucket of time, of 2 to the power of so many milliseconds. The last holds all
 * times. Pages that are written in order rule each other out by their times, so those need fewer widths.
 */
const BUCKET_BITS = { inOrder: [16, 51], outOfOrder: [10, 14, 18, 22, 26, 52] };
const MAX_BUCKETS = 16;

/** Held readings have no place among the others yet, and are found by their times alone. */
type Filing = keyof typeof BUCKET_BITS | 'held';

type Memo = readonly [lastNumber: number, hold: Stored];

/** What a run has of each reading: its position, with its millisecond and number counted from those before it. */
const FACTS = 3;

const enum Filed {
  run,
  stretch,
  held,
}

/** Readings of any groups, by the column. `levels` has two for each: its own, and the one before it. */
type Run = readonly [
  kind: Filed.run | Filed.held,
  groups: readonly string[],
  facts: readonly number[],
  levels: ReadonlyArray<ReadingLevel | null>,
  results: ReadonlyArray<ReadingResult | null>,
  lines: Section,
];

export type SavedPosition = readonly [ms: number, nanos: number, number: number];

type SavedStretch = readonly [
  kind: Filed.stretch,
  group: string,
  first: SavedPosition,
  last: SavedPosition,
  before: ReadingLevel | null,
];

function bucketOf(ms: number, bits: number): number {
  return Math.floor(ms / 2 ** bits);
}

function hashOfBucket({ hash }: Group, bits: number, bucket: number): number {
  return hash ^ Math.imul(Math.imul(bucket, 64) + bits, 0x9e3779b1);
}

function hashOfStretches({ hash }: Group): number {
  return ~hash;
}

/** Those of the narrowest buckets of which a few cover the excerpt. */
function hashesOf({ group, after, upTo }: ReadingExcerpt): number[] {
  const hashes = Object.values(BUCKET_BITS).flatMap((widths) => {
    const bits = widths.find((each) => upTo.ms - after.ms <= MAX_BUCKETS * 2 ** each) as number;
    const first = bucketOf(after.ms, bits);
    return Array.from({ length: bucketOf(upTo.ms, bits) - first + 1 }, (_, at) =>
      hashOfBucket(group, bits, first + at)
    );
  });
  return [...hashes, hashOfStretches(group)];
}

export function savePosition({ ms, nanos, number }: Position): SavedPosition {
  return [ms, nanos, number];
}

export function loadPosition([ms, nanos, number]: SavedPosition): Position {
  return { ms, nanos, number };
}

/** Keeps every reading in an archive. One that changes is filed again, and its last record stands. */
export class ReadingFiles {
  constructor(readonly archive: Archive) {}

  get lastNumber(): number {
    return (this.archive.memo as Memo | null)?.[0] ?? 0;
  }

  /** What `HeldReadings` remembers. */
  get hold(): Stored {
    return (this.archive.memo as Memo | null)?.[1] ?? null;
  }

  set hold(hold: Stored) {
    this.archive.memo = [this.lastNumber, hold];
  }

  /** For a reading or a revision. */
  newNumber(): number {
    this.archive.memo = [this.lastNumber + 1, this.hold];
    return this.lastNumber;
  }

  /** Whether readings from this time on may have expired. */
  mayHaveLost(ms: number): boolean {
    return ms <= this.archive.forgotten.toMs;
  }

  put(readings: readonly ComparedReading[], filing: Filing, atMs: number): void {
    for (let from = 0, to = 0; from < readings.length; from = to) {
      for (let length = 0; to < readings.length && to - from < RUN_READINGS && length < RUN_LENGTH; to++) {
        length += (readings[to] as ComparedReading).json.length;
      }
      this.putRun(readings.slice(from, to), filing, atMs);
    }
  }

  putStretch(group: Group, { first, last, before }: Stretch, atMs: number): void {
    const record: SavedStretch = [Filed.stretch, group.key, savePosition(first), savePosition(last), before];
    this.archive.alias(hashOfStretches(group));
    this.archive.put(record, { fromMs: first.ms, toMs: last.ms }, atMs);
  }

  /** Fills them all in one search. */
  *read(excerpts: readonly ReadingExcerpt[]): Loading {
    const byGroup = new Map<string, ReadingExcerpt[]>();
    const span = { fromMs: Infinity, toMs: -Infinity };
    for (const excerpt of excerpts) {
      byGroup.set(excerpt.group.key, [...(byGroup.get(excerpt.group.key) ?? []), excerpt]);
      span.fromMs = Math.min(span.fromMs, excerpt.after.ms);
      span.toMs = Math.max(span.toMs, excerpt.upTo.ms);
    }
    yield* this.archive.search(new Set(excerpts.flatMap(hashesOf)), span, (stored) => {
      const record = stored as Run | SavedStretch;
      if (record[0] !== Filed.stretch) {
        return record[0] === Filed.run ? shareOut(record, byGroup) : undefined;
      }
      const [, group, first, last, before] = record;
      byGroup
        .get(group)
        ?.forEach((each) => each.addStretch({ first: loadPosition(first), last: loadPosition(last), before }));
    });
  }

  /** Fills it with the held readings whose numbers pass the test. */
  *readHeld(excerpt: ReadingExcerpt<undefined>, takes: (number: number) => boolean, groups: LastValues): Loading {
    yield* this.archive.search(undefined, { fromMs: excerpt.after.ms, toMs: excerpt.upTo.ms }, (stored) => {
      const record = stored as Run | SavedStretch;
      if (record[0] === Filed.held) {
        walk(record, (key, position, readingIn) => {
          if (takes(position.number) && excerpt.wants(position)) {
            excerpt.add(readingIn(groups.named(key)));
          }
        });
      }
    });
  }

  private putRun(readings: readonly ComparedReading[], filing: Filing, atMs: number): void {
    const { archive } = this;
    const [kind, widths] =
      filing === 'held' ? ([Filed.held, []] as const) : ([Filed.run, BUCKET_BITS[filing]] as const);
    const [groups, facts, levels]: [string[], number[], Array<ReadingLevel | null>] = [[], [], []];
    const span = { fromMs: Infinity, toMs: -Infinity };
    let [lines, last]: [string, ComparedReading | undefined] = ['', undefined];
    for (const reading of readings) {
      const { group, ms } = reading;
      groups.push(group.key);
      facts.push(ms - (last?.ms ?? 0), reading.nanos, reading.number - (last?.number ?? 0));
      levels.push(reading.level, reading.before);
      lines += `${reading.json}\n`;
      span.fromMs = Math.min(span.fromMs, ms);
      span.toMs = Math.max(span.toMs, ms);
      for (const bits of widths) {
        const bucket = bucketOf(ms, bits);
        if (group !== last?.group || bucket !== bucketOf(last.ms, bits)) {
          archive.alias(hashOfBucket(group, bits, bucket));
        }
      }
      last = reading;
    }
    const results = readings.map(({ result }) => result);
    const run: Run = [kind, groups, facts, levels, results, compressed(Buffer.from(lines))];
    archive.put(run, span, atMs, Math.min(CHUNK_WEIGHT, readings.length));
  }
}

/** Gives each reading of a run to the excerpts that want it. */
function shareOut(run: Run, byGroup: ReadonlyMap<string, ReadingExcerpt[]>): void {
  walk(run, (key, position, readingIn) => {
    for (const excerpt of byGroup.get(key) ?? []) {
      if (excerpt.wants(position)) {
        excerpt.add(readingIn(excerpt.group));
      }
    }
  });
}

/** Visits each reading of a run. Its events are decompressed only if `readingIn` is called, which must be at once. */
function walk(
  [, groups, facts, levels, results, section]: Run,
  visit: (key: string, position: Position, readingIn: (group: Group) => ComparedReading) => void
): void {
  let lines: Buffer | undefined;
  let [ms, nanos, number, row, line, start] = [0, 0, 0, 0, 0, 0];
  const readingIn = (group: Group): ComparedReading => {
    lines ??= bytesOf(section);
    for (; line < row; line++) {
      start = lines.indexOf(LINE_FEED, start) + 1;
    }
    const json = lines.toString('utf8', start, lines.indexOf(LINE_FEED, start));
    const [level, before] = [levels[2 * row] as ReadingLevel, levels[2 * row + 1] as ReadingLevel | null];
    return { ms, nanos, number, group, level, json, before, result: results[row] as ReadingResult | null };
  };
  for (; row < groups.length; row++) {
    ms += facts[FACTS * row] as number;
    nanos = facts[FACTS * row + 1] as number;
    number += facts[FACTS * row + 2] as number;
    visit(groups[row] as string, { ms, nanos, number }, readingIn);
  }
}
