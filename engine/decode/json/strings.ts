import { Bit, Byte, firstMarked } from '../bytes';

export const INVALID = -1;

const SIMPLE_ESCAPES = new Set(new TextEncoder().encode('"\\/bfnrt'));

/** Where the first quote, backslash or control character from `start` on is, or else `end`. */
export function endOfPlainText(view: DataView, start: number, end: number): number {
  let at = start;
  for (; at + 4 <= end; at += 4) {
    // A byte below what is taken from it borrows its top bit. With bit 1 flipped, a quote joins the control characters.
    const word = view.getInt32(at, true);
    const marks = (((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & ~word & 0x80808080;
    if (marks !== 0) {
      return at + firstMarked(marks);
    }
  }
  for (; at < end; at++) {
    const byte = view.getUint8(at);
    if (byte < Byte.space || byte === Byte.quote || byte === Byte.backslash) {
      break;
    }
  }
  return at;
}

/** Where the string that goes on at `start` has its closing quote. */
export function closingQuote(view: DataView, start: number, end: number): number {
  for (let at = endOfPlainText(view, start, end); at + 1 < end; at = endOfPlainText(view, at, end)) {
    const byte = view.getUint8(at);
    if (byte !== Byte.backslash) {
      return byte === Byte.quote ? at : INVALID;
    }
    const escaped = view.getUint8(at + 1);
    if (escaped === Byte.u ? !areHexDigits(view, at + 2, end) : !SIMPLE_ESCAPES.has(escaped)) {
      return INVALID;
    }
    at += escaped === Byte.u ? 6 : 2;
  }
  return INVALID;
}

function areHexDigits(view: DataView, start: number, end: number): boolean {
  for (let at = start; at < start + 4; at++) {
    const byte = at < end ? view.getUint8(at) : 0;
    const letter = byte | Bit.case;
    if ((byte < Byte.zero || byte > Byte.nine) && (letter < 0x61 || letter > Byte.f)) {
      return false;
    }
  }
  return true;
}
