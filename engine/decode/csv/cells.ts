import { Kind } from '../../batch/column';
import { MAX_UNITS, POWERS } from '../../values/scaled';
import type { BlockWriter } from '../block';
import { Bit, Byte, Word } from '../bytes';

import type { NumberMarks } from './numbers';

/**
 * Writes a cell that is not empty, if it is plainly text, a word or a short number. False if only `NumberMarks.read`
 * can tell what it is, or has to see it. `isRead`: the stream reads the column as more than its time.
 */
export function writePlainCell(
  writer: BlockWriter,
  column: number,
  start: number,
  end: number,
  marks: NumberMarks,
  isRead: boolean
): boolean {
  const { view } = writer.source;
  const sign = view.getUint8(start);
  if (sign > Byte.nine) {
    const word = end - start === 4 + Number(sign === Byte.f) ? view.getInt32(end - 4, true) : 0;
    if (word === (sign === Byte.f ? Word.alse : Word.true)) {
      writer.setKind(column, sign === Byte.f ? Kind.false : Kind.true);
    } else {
      writer.setText(column, start, end);
    }
    return true;
  }

  const first = sign === Byte.minus ? start + 1 : start;
  let at = first;
  let units = 0;
  let byte = 0;
  for (; at < end && (byte = view.getUint8(at)) >= Byte.zero && byte <= Byte.nine; at++) {
    units = units * 10 + (byte - Byte.zero);
  }
  const whole = at - first;
  let scale = 0;
  if (at < end && whole > 0 && byte === marks.decimalMark) {
    for (at++; at < end && (byte = view.getUint8(at)) >= Byte.zero && byte <= Byte.nine; at++) {
      units = units * 10 + (byte - Byte.zero);
      scale++;
    }
    // An exponent may follow, or these may be thousands. Anything else makes it text, such as an address.
    if (scale === 0 || (at < end && (scale === 3 || (byte | Bit.case) === Byte.e))) {
      return false;
    }
  } else if (whole === 0 ? byte >= Byte.plus && byte <= Byte.point : at < end && mayBeMark(byte)) {
    return false;
  }
  if (at < end || whole === 0) {
    writer.setText(column, start, end);
    return true;
  }

  const leadsWithZero = view.getUint8(first) === Byte.zero;
  if (scale > 0 && isRead && !marks.knowsEnoughOf(scale === 3 && whole <= 3 && !leadsWithZero)) {
    return false;
  }
  const isZero = scale === 0 && units === 0;
  if ((leadsWithZero && whole > 1) || (scale > 0 && byte === Byte.zero) || (isZero && first > start)) {
    // It would not print back unchanged, so it stays text, in which a decimal comma becomes a point.
    writer.setText(column, start, end);
    return scale === 0 || marks.decimalMark === Byte.point;
  }
  writer.setNumber(column, first > start ? -units : units, scale);
  return units < MAX_UNITS && scale < POWERS.length;
}

function mayBeMark(byte: number): boolean {
  const isSpace = byte <= Byte.space || byte >= Byte.firstNonAscii;
  return isSpace || byte === Byte.point || byte === Byte.comma || byte === Byte.apostrophe;
}
