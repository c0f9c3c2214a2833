import { joinTime } from '../../batch/times';
import type { Span } from '../../periods/span-rules';
import { holdsAscii } from '../../state/keys';
import type { SlotStates } from '../../state/slot-states';

import { Cell, RowLength, Flag, type SessionRows, Word } from './rows';

/** Which events a session takes. */
export const enum Intake {
  /** Those that fit it by time and, if it is pinned, those that fit no session. */
  byTime,
  /** Only those that fit no session: its pin has stretched it, so its span no longer says what fits. */
  leftovers,
  none,
}

/** Reads one row. Once its session has closed, the slot is another's, so what must outlast a pause keeps the id. */
export class Session<States extends SlotStates = SlotStates> implements Span {
  /** Only a copy of another partition's session has it; otherwise its table knows the tag in its id. */
  tag: string | undefined = undefined;

  constructor(
    readonly rows: SessionRows<States>,
    public slot: number,
    readonly id = rows.idAt(slot)
  ) {}

  get isOpen(): boolean {
    return this.rows.idAt(this.slot) === this.id;
  }

  get states(): States {
    return this.rows.states;
  }

  /** The canonical text of each of its group's fields. */
  get keyTexts(): string[] {
    return this.rows.keys.textsOf(this.rows.keyAt(this.slot), this.rows.keyFields);
  }

  /** Whether its key holds this lower-case ASCII text, in either case. */
  keyHolds(wanted: Uint8Array): boolean {
    const { keys } = this.rows;
    const key = this.rows.keyAt(this.slot);
    return holdsAscii(keys.wordBytes, keys.startOf(key), keys.endOf(key) - this.rows.markWords, wanted);
  }

  /** As `Grouping.keyOf` gives it. */
  get key(): string {
    const texts = this.keyTexts;
    return texts.length > 1 ? JSON.stringify(texts) : (texts[0] ?? '');
  }

  get count(): number {
    return this.cell(Cell.count);
  }

  get first(): bigint {
    return joinTime(this.firstMs, this.firstNanos);
  }

  get last(): bigint {
    return joinTime(this.lastMs, this.lastNanos);
  }

  get firstMs(): number {
    return this.cell(Cell.firstMs);
  }

  get firstNanos(): number {
    return this.word(Word.firstNanos);
  }

  get lastMs(): number {
    return this.cell(Cell.lastMs);
  }

  get lastNanos(): number {
    return this.word(Word.lastNanos);
  }

  get anchor(): number {
    return this.rows.anchorAt(this.slot);
  }

  get limitMs(): number {
    return this.cell(Cell.limitMs);
  }

  get limitNanos(): number {
    return this.word(Word.limitNanos);
  }

  get lagMs(): number {
    return this.cell(Cell.lagMs);
  }

  get createdAtMs(): number {
    return this.cell(Cell.createdAtMs);
  }

  get updatedAtMs(): number {
    return this.cell(Cell.updatedAtMs);
  }

  get pinnedMs(): number | null {
    return this.word(Word.flags) & Flag.pinned ? (this.rows.pinsMs[this.slot] as number) : null;
  }

  get backfill(): string | null {
    return this.rows.backfillAt(this.slot);
  }

  get late(): boolean {
    return (this.word(Word.flags) & Flag.late) !== 0;
  }

  get hasStart(): boolean {
    return (this.word(Word.flags) & Flag.hasStart) !== 0;
  }

  get intake(): Intake {
    return this.word(Word.flags) & Flag.intake;
  }

  private cell(cell: Cell): number {
    return this.rows.cells[this.slot * RowLength.whole + cell] as number;
  }

  private word(word: Word): number {
    return this.rows.words[this.slot * Word.width + word] as number;
  }
}
