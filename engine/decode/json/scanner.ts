import { LRUCache } from 'lru-cache';

import { Kind } from '../../batch/column';
import type { Utf8 } from '../../batch/utf8';
import { parseNumeric } from '../../values/numbers';
import { MAX_UNITS, POWERS } from '../../values/scaled';
import type { BlockWriter } from '../block';
import { Bit, Byte, Word } from '../bytes';
import { MAX_EVENT_DEPTH } from '../limits';

import { type Key, KnownKeys, NO_COLUMN, type KeyScope } from './keys';
import { closingQuote, endOfPlainText, INVALID } from './strings';

const keysByFields = new LRUCache<string, KnownKeys>({ max: 64 });

/**
 * Checks JSON objects in one text, and writes the wanted fields into columns. It gives up on what is not valid, and on
 * the rare record in which a wanted field is given twice: `parseEvent` then has the last word.
 * Each method takes where something begins, and gives where it ends, or INVALID.
 */
export class JsonScanner {
  /** How many the latest record holds. */
  lineEnds = 0;
  private readonly keys: KnownKeys;
  private readonly source: Utf8;
  /** After the last closing brace. Numbers, words and spaces stop at that, so they need not watch for the end. */
  private end: number;
  /** Where `findKey` stopped. */
  private stoppedAt = 0;

  constructor(
    private readonly writer: BlockWriter,
    private readonly spansLines: boolean
  ) {
    const name = JSON.stringify([spansLines, writer.fields]);
    this.keys = keysByFields.get(name) ?? new KnownKeys(writer.fields);
    keysByFields.set(name, this.keys);
    this.source = writer.source;
    this.end = this.source.bytes.lastIndexOf(Byte.closeCurly) + 1;
  }

  /** Fills the record that the writer has begun. */
  scan(start: number): number {
    const { view } = this.source;
    const { keys } = this;
    this.lineEnds = 0;
    keys.record = (keys.record + 1) & 0x3fffffff;
    return start < this.end && view.getUint8(start) === Byte.openCurly
      ? this.object(view, start, keys.root, 1)
      : INVALID;
  }

  /** For records that stand side by side, each with a closing brace as its last byte. */
  scanUpTo(start: number, end: number): number {
    this.end = end;
    return this.scan(start);
  }

  private object(view: DataView, start: number, parent: Key, depth: number): number {
    const { end, writer } = this;
    let previous: Key | undefined;
    let key = parent.first;
    for (let at = start; ; previous = key, key = key.next) {
      if (key === undefined || !key.leadsToValue(view, at, end)) {
        key = this.findKey(view, at, parent.inner, previous === undefined);
        if (key === undefined) {
          return this.stoppedAt;
        }
        if (previous === undefined) {
          parent.first = key;
        } else {
          previous.next = key;
        }
      }
      at += key.size;
      this.lineEnds += key.lineEnds;
      const { column, inner } = key;
      if (column !== NO_COLUMN && writer.has(column)) {
        return INVALID;
      }
      if (inner !== undefined) {
        if (inner.seenIn === this.keys.record) {
          return INVALID;
        }
        inner.seenIn = this.keys.record;
      }
      at = view.getUint8(at) === Byte.quote ? this.string(view, at, column) : this.value(view, at, key, depth);
      if (at === INVALID || at === end) {
        return INVALID;
      }
      if (view.getUint8(at) === Byte.closeCurly) {
        return at + 1;
      }
    }
  }

  /** Reads from a brace or the end of a value up to the next value. Undefined if the object ends there, or is invalid. */
  private findKey(view: DataView, start: number, scope: KeyScope | undefined, isFirst: boolean): Key | undefined {
    const { lineEnds, keys } = this;
    const guess = keys.guess(view, scope, start, this.end);
    // A brace where a comma should be would pass for the beginning of a first key.
    if (guess?.leadsToValue(view, start, this.end) && isFirst === (view.getUint8(start) === Byte.openCurly)) {
      return guess;
    }
    let opening = this.spaces(view, start + Number(isFirst));
    const byte = view.getUint8(opening);
    this.stoppedAt = byte === Byte.closeCurly ? opening + 1 : INVALID;
    if (byte !== (isFirst ? Byte.quote : Byte.comma)) {
      return undefined;
    }
    opening = isFirst ? opening : this.spaces(view, opening + 1);
    const closing = view.getUint8(opening) === Byte.quote ? closingQuote(view, opening + 1, this.end) : INVALID;
    const colon = closing === INVALID ? INVALID : this.spaces(view, closing + 1);
    if (colon === INVALID || view.getUint8(colon) !== Byte.colon) {
      return undefined;
    }
    const end = this.spaces(view, colon + 1);
    const spanned = this.lineEnds - lineEnds;
    this.lineEnds = lineEnds;
    const key =
      keys.find(view, scope, start, end) ?? keys.learn(this.source, scope, start, end, [opening, closing + 1], spanned);
    keys.noteAt(view, start, key);
    return key;
  }

  private value(view: DataView, start: number, key: Key, depth: number): number {
    const { column } = key;
    const byte = view.getUint8(start);
    if (byte <= Byte.nine) {
      return byte === Byte.quote ? this.string(view, start, column) : this.number(view, start, column);
    }
    let kind = Kind.boxed;
    let end = INVALID;
    if (byte === Byte.openCurly || byte === Byte.openSquare) {
      if (depth < MAX_EVENT_DEPTH) {
        end =
          byte === Byte.openCurly ? this.object(view, start, key, depth + 1) : this.array(view, start, key, depth + 1);
      }
    } else if (start + 4 < this.end) {
      const wordAt = byte === Byte.f ? start + 1 : start;
      const word = view.getInt32(wordAt, true);
      kind = byte === Byte.f ? Kind.false : byte === Byte.t ? Kind.true : Kind.null;
      end = word === (byte === Byte.f ? Word.alse : byte === Byte.t ? Word.true : Word.null) ? wordAt + 4 : INVALID;
    }
    if (column !== NO_COLUMN) {
      this.writer.setKind(column, kind);
    }
    return end;
  }

  private array(view: DataView, start: number, parent: Key, depth: number): number {
    const item = (parent.item ??= this.keys.newItem());
    let at = this.spaces(view, start + 1);
    if (view.getUint8(at) === Byte.closeSquare) {
      return at + 1;
    }
    for (;;) {
      at = this.value(view, at, item, depth);
      if (at === INVALID || at === this.end) {
        return INVALID;
      }
      at = this.spaces(view, at);
      const byte = view.getUint8(at);
      if (byte !== Byte.comma) {
        return byte === Byte.closeSquare ? at + 1 : INVALID;
      }
      at = this.spaces(view, at + 1);
    }
  }

  private string(view: DataView, start: number, column: number): number {
    const { end } = this;
    const plainEnd = endOfPlainText(view, start + 1, end);
    if (plainEnd === end || view.getUint8(plainEnd) !== Byte.quote) {
      return this.escapedString(view, start, plainEnd, column);
    }
    if (column !== NO_COLUMN) {
      this.writer.setText(column, start + 1, plainEnd);
    }
    return plainEnd + 1;
  }

  private escapedString(view: DataView, start: number, plainEnd: number, column: number): number {
    const closing = closingQuote(view, plainEnd, this.end);
    if (closing === INVALID) {
      return INVALID;
    }
    if (column !== NO_COLUMN) {
      this.writer.setValue(column, JSON.parse(this.source.text(start, closing + 1)) as string);
    }
    return closing + 1;
  }

  private number(view: DataView, start: number, column: number): number {
    const isNegative = view.getUint8(start) === Byte.minus;
    const first = isNegative ? start + 1 : start;
    let at = first;
    let units = 0;
    let byte = view.getUint8(at);
    for (; byte >= Byte.zero && byte <= Byte.nine; byte = view.getUint8(++at)) {
      units = units * 10 + (byte - Byte.zero);
    }
    if (at === first || (at > first + 1 && view.getUint8(first) === Byte.zero)) {
      return INVALID;
    }
    let scale = 0;
    if (byte === Byte.point) {
      for (byte = view.getUint8(++at); byte >= Byte.zero && byte <= Byte.nine; byte = view.getUint8(++at)) {
        units = units * 10 + (byte - Byte.zero);
        scale++;
      }
      if (scale === 0) {
        return INVALID;
      }
    }
    if ((byte | Bit.case) === Byte.e || (column !== NO_COLUMN && (units >= MAX_UNITS || scale >= POWERS.length))) {
      return this.longNumber(view, start, at, column);
    }
    if (column !== NO_COLUMN) {
      this.writer.setNumber(column, isNegative ? -units : units, scale);
    }
    return at;
  }

  private longNumber(view: DataView, start: number, endOfDigits: number, column: number): number {
    let at = endOfDigits;
    if ((view.getUint8(at) | Bit.case) === Byte.e) {
      const sign = view.getUint8(at + 1);
      const first = (at += sign === Byte.plus || sign === Byte.minus ? 2 : 1);
      while (view.getUint8(at) >= Byte.zero && view.getUint8(at) <= Byte.nine) {
        at++;
      }
      if (at === first) {
        return INVALID;
      }
    }
    if (column !== NO_COLUMN) {
      const digits = this.source.text(start, at);
      this.writer.setValue(column, parseNumeric(digits) ?? digits);
    }
    return at;
  }

  private spaces(view: DataView, start: number): number {
    for (let at = start; ; at++) {
      const byte = view.getUint8(at);
      if ((byte === Byte.lineEnd || byte === Byte.return) && this.spansLines) {
        this.lineEnds++;
      } else if (byte !== Byte.space && byte !== Byte.tab) {
        return at;
      }
    }
  }
}
