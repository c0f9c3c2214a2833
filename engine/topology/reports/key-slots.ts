import { withRoom } from '../../state/growth';
import { KeyIndex, NO_KEY, hashOfRow } from '../../state/key-index';
import { Keys } from '../../state/keys';
import { Grouping } from '../../values/grouping';

export const NO_SLOT = -1;

/** Gives each key a small whole number, which is used again once the key has been deleted. */
export class KeySlots {
  /** Every slot is below this. */
  end = 0;
  readonly index = new KeyIndex();
  /** Holds one key at a time, in row 0. */
  readonly scratch: Keys;
  private handles = new Int32Array(0);
  private hashes = new Int32Array(0);
  private guesses = new Int32Array(0);
  private readonly free: number[] = [];

  constructor(readonly fields: readonly string[]) {
    this.scratch = new Keys(new Grouping(fields));
  }

  get bytes(): number {
    return this.index.bytes + 4 * this.end + 8 * this.free.length;
  }

  /** Hashes these rows' keys, and has memory fetch what finding them will need, all at once. Gives the hashes by row. */
  prefetch(keys: Keys, rows: Int32Array): Int32Array {
    const hashes = (this.hashes = withRoom(this.hashes, keys.starts.length));
    for (let at = 0; at < rows.length; at++) {
      hashes[rows[at] as number] = hashOfRow(keys, rows[at] as number);
    }
    this.index.guessValues(hashes, rows, (this.guesses = withRoom(this.guesses, rows.length)));
    return hashes;
  }

  find(keys: Keys, row: number, hash?: number): number {
    const handle = this.index.find(keys, row, hash);
    return handle === NO_KEY ? NO_SLOT : this.index.valueAt(handle);
  }

  /** Any text may be sought. */
  findText(key: string): number {
    return this.setScratch(key) ? this.find(this.scratch, 0) : NO_SLOT;
  }

  /** The key must be new. */
  add(keys: Keys, row: number, hash?: number): number {
    const slot = this.free.pop() ?? this.end++;
    this.handles = withRoom(this.handles, slot + 1);
    this.handles[slot] = this.index.add(keys, row, slot, hash);
    return slot;
  }

  delete(slot: number): void {
    this.index.delete(this.handleOf(slot));
    this.handles[slot] = NO_KEY;
    this.free.push(slot);
  }

  handleOf(slot: number): number {
    return this.handles[slot] as number;
  }

  /** As `Grouping.keyOf` gives it. */
  keyOf(slot: number): string {
    const texts = this.index.textsOf(this.handleOf(slot), this.fields.length);
    return texts.length > 1 ? JSON.stringify(texts) : (texts[0] ?? '');
  }

  /** Whether it is the key of this row. */
  holds(slot: number, { words, starts, ends }: Keys, row: number): boolean {
    const { index } = this;
    const own = index.startOf(this.handleOf(slot));
    const start = starts[row] as number;
    const length = (ends[row] as number) - start;
    let same = 0;
    while (same < length && index.words[own + same] === words[start + same]) {
      same++;
    }
    return same === length && own + length === index.endOf(this.handleOf(slot));
  }

  /** False if `Grouping.keyOf` never gives this text for these fields. */
  setScratch(key: string): boolean {
    const isKey = key.isWellFormed() && (this.fields.length === 1 || isListOfTexts(key, this.fields.length));
    if (isKey) {
      this.scratch.set(key);
    }
    return isKey;
  }
}

function isListOfTexts(json: string, length: number): boolean {
  try {
    const texts: unknown = JSON.parse(json);
    return (
      Array.isArray(texts) &&
      texts.length === length &&
      texts.every((text) => typeof text === 'string' && text.isWellFormed()) &&
      JSON.stringify(texts) === json
    );
  } catch {
    return false;
  }
}
