import { withRoom } from '../../state/growth';
import type { Row } from '../../state/journal';
import type { Stored } from '../../values/stored';

import { DIGEST_WORDS } from './chaskey';
import { type IdDigests, SEEN_BEFORE } from './id-digests';

const MAX_ROW_DIGESTS = 16_384;

/** What is forgotten goes first. Then come the digests, in runs that were each seen at one time. */
export type SightingsRow = readonly [
  key: Uint8Array,
  forgottenUpToMs: number | null,
  runTimesMs: readonly number[],
  runLengths: readonly number[],
  digests: Uint8Array,
];

/** The other rows are lists of entries. */
export function isSightingsRow(content: Stored): content is SightingsRow {
  return ArrayBuffer.isView((content as readonly Stored[])[0]);
}

/** A copy, since stored bytes lie at any offset. */
export function wordsOf(bytes: Uint8Array): Int32Array {
  return new Int32Array(new Uint8Array(bytes).buffer);
}

/** Gathers sightings and expiries into rows of the log, in the order in which they happen. */
export class RowWriter {
  private readonly rows: Row[] = [];
  private forgottenUpToMs: number | null = null;
  private runTimesMs: number[] = [];
  private runLengths: number[] = [];
  private words = new Int32Array(0);
  private end = 0;

  constructor(private readonly digests: Pick<IdDigests, 'key'>) {}

  get bytes(): number {
    return this.words.byteLength + this.rows.reduce((sum, { entries }) => sum + 4 * DIGEST_WORDS * entries, 0);
  }

  get isHalfFull(): boolean {
    return 2 * this.end >= MAX_ROW_DIGESTS * DIGEST_WORDS;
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

  private endRow(): void {
    const { forgottenUpToMs, runTimesMs, runLengths, end } = this;
    if (end > 0 || forgottenUpToMs !== null) {
      const key = new Uint8Array(this.digests.key.buffer);
      const digests = new Uint8Array(this.words.buffer.slice(0, 4 * end));
      const content: SightingsRow = [key, forgottenUpToMs, runTimesMs, runLengths, digests];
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
