import { withRoom } from '../../state/growth';
import type { Row } from '../../state/journal';
import type { Stored } from '../../values/stored';

import { DIGEST_WORDS } from './chaskey';
import type { DigestIndex } from './digest-index';
import { type IdDigests, SEEN_BEFORE } from './id-digests';

const MAX_ROW_DIGESTS = 16_384;

/** The words of as many digests as are worth prefetching at once. */
export const PREFETCH_WORDS = 64 * DIGEST_WORDS;

/** A digest, and then an event time. */
export class TimedDigest {
  static readonly WORDS = 8;
  readonly words = new Int32Array(TimedDigest.WORDS);
  private readonly doubles = new Float64Array(this.words.buffer);

  get ms(): number {
    return this.doubles[2] as number;
  }

  get nanos(): number {
    return this.words[6] as number;
  }

  set(digests: Int32Array, at: number, ms: number, nanos: number): void {
    const { words } = this;
    words[0] = digests[at] as number;
    words[1] = digests[at + 1] as number;
    words[2] = digests[at + 2] as number;
    words[3] = digests[at + 3] as number;
    this.doubles[2] = ms;
    words[6] = nanos;
  }
}

/** What is forgotten goes first. Then come the digests, in runs that were each seen at one time. */
export type SightingsRow = readonly [
  key: Uint8Array,
  forgottenUpToMs: number | null,
  runTimesMs: readonly number[],
  runLengths: readonly number[],
  digests: Uint8Array,
  /** On event time, for each digest: the milliseconds as a double, and the nanoseconds unless all are 0. */
  ...times: [] | [ms: Uint8Array, nanos: Uint8Array],
];

/** The other rows are lists of entries. */
export function isSightingsRow(content: Stored): content is SightingsRow {
  return ArrayBuffer.isView((content as readonly Stored[])[0]);
}

/** A copy, since stored bytes lie at any offset. */
export function wordsOf(bytes: Uint8Array): Int32Array {
  return new Int32Array(new Uint8Array(bytes).buffer);
}

/** Call it for each digest of a row in turn. */
export function prefetchWords(index: DigestIndex, digests: Int32Array, at: number, areNew: boolean): void {
  if (at % PREFETCH_WORDS === 0) {
    index.prefetch(digests, at, Math.min(at + PREFETCH_WORDS, digests.length), areNew);
  }
}

export function eachSighting(
  [, , runTimesMs, runLengths, bytes]: SightingsRow,
  visit: (digests: Int32Array, at: number, atMs: number) => void
): void {
  const digests = wordsOf(bytes);
  for (let run = 0, at = 0; run < runTimesMs.length; run++) {
    for (const end = at + DIGEST_WORDS * (runLengths[run] as number); at < end; at += DIGEST_WORDS) {
      visit(digests, at, runTimesMs[run] as number);
    }
  }
}

export function eachTimed(
  row: SightingsRow,
  visit: (digests: Int32Array, at: number, ms: number, nanos: number, atMs: number) => void
): void {
  const [msWords, nanos] = (row.slice(5) as Uint8Array[]).map(wordsOf) as [Int32Array, Int32Array];
  const ms = new Float64Array(msWords.buffer);
  eachSighting(row, (digests, at, atMs) => {
    const place = at / DIGEST_WORDS;
    visit(digests, at, ms[place] as number, nanos.length > 0 ? (nanos[place] as number) : 0, atMs);
  });
}

/** Gathers sightings and expiries into rows of the log, in the order in which they happen. */
export class RowWriter {
  private readonly rows: Row[] = [];
  private forgottenUpToMs: number | null = null;
  private runTimesMs: number[] = [];
  private runLengths: number[] = [];
  private words = new Int32Array(0);
  private end = 0;
  private msWords = new Int32Array(0);
  private nanos = new Int32Array(0);

  /** `isTimed`: each digest is that of a TimedDigest. */
  constructor(
    private readonly digests: Pick<IdDigests, 'key'>,
    private readonly isTimed = false
  ) {}

  get bytes(): number {
    const words = this.rows.reduce((sum, { entries }) => sum + DIGEST_WORDS * entries, this.words.length);
    return (this.isTimed ? 7 : 4) * words;
  }

  add(digests: Int32Array, at: number, atMs: number, isNew: boolean): void {
    const { runTimesMs, runLengths, end } = this;
    const last = runTimesMs.length - 1;
    if (last >= 0 && runTimesMs[last] === atMs) {
      runLengths[last] = (runLengths[last] as number) + 1;
    } else {
      runTimesMs.push(atMs);
      runLengths.push(1);
    }
    if (end === this.words.length) {
      this.words = withRoom(this.words, end + DIGEST_WORDS);
    }
    const { words } = this;
    words[end] = digests[at] as number;
    words[end + 1] = digests[at + 1] as number;
    words[end + 2] = digests[at + 2] as number;
    words[end + 3] = (digests[at + 3] as number) | (isNew ? 0 : SEEN_BEFORE);
    if (this.isTimed) {
      this.addTime(digests, at + DIGEST_WORDS, end / DIGEST_WORDS);
    }
    this.end += DIGEST_WORDS;
    if (this.end === MAX_ROW_DIGESTS * DIGEST_WORDS) {
      this.endRow();
    }
  }

  forgetUpTo(limitMs: number): void {
    this.endRow();
    this.forgottenUpToMs = limitMs;
  }

  takeAll(): Row[] {
    this.endRow();
    return this.rows.splice(0);
  }

  /** For a snapshot: as one row, since what waited for a later commit might have been forgotten by then. */
  takeIfHalfFull(): Row[] {
    return this.rows.length > 0 || 2 * this.end >= MAX_ROW_DIGESTS * DIGEST_WORDS ? this.takeAll() : [];
  }

  *snapshotOf(index: DigestIndex): Generator<Row> {
    const pages = index.visitAll((digests, at, atMs) => this.add(digests, at, atMs, false));
    while (!pages.next().done) {
      yield* this.takeIfHalfFull();
    }
    yield* this.takeAll();
  }

  private addTime(words: Int32Array, at: number, place: number): void {
    if (place === this.nanos.length) {
      this.nanos = withRoom(this.nanos, place + 1);
      this.msWords = withRoom(this.msWords, 2 * this.nanos.length);
    }
    this.msWords[2 * place] = words[at] as number;
    this.msWords[2 * place + 1] = words[at + 1] as number;
    this.nanos[place] = words[at + 2] as number;
  }

  private timesOf(count: number): [ms: Uint8Array, nanos: Uint8Array] {
    const hasNanos = this.nanos.subarray(0, count).some((nanos) => nanos !== 0);
    return [
      new Uint8Array(this.msWords.buffer.slice(0, 8 * count)),
      new Uint8Array(this.nanos.buffer.slice(0, hasNanos ? 4 * count : 0)),
    ];
  }

  private endRow(): void {
    const { forgottenUpToMs, runTimesMs, runLengths, end } = this;
    if (end > 0 || forgottenUpToMs !== null) {
      const key = new Uint8Array(this.digests.key.buffer);
      const digests = new Uint8Array(this.words.buffer.slice(0, 4 * end));
      const untimed = [key, forgottenUpToMs, runTimesMs, runLengths, digests] as const;
      const content: SightingsRow = this.isTimed ? [...untimed, ...this.timesOf(end / DIGEST_WORDS)] : untimed;
      this.rows.push({ content, entries: entriesIn(content) });
      this.forgottenUpToMs = null;
      this.runTimesMs = [];
      this.runLengths = [];
      this.end = 0;
    }
  }
}

export function entriesIn([, , , , digests]: SightingsRow): number {
  return Math.max(1, digests.length / (4 * DIGEST_WORDS));
}
