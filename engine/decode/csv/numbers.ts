import { Problem } from '../../model/api/problem';
import type { FileDefinition } from '../../model/definition/file';
import { Rejection } from '../../values/errors';
import { numberText, parseNumeric } from '../../values/numbers';
import type { Scalar } from '../../values/value';
import { quoted } from '../text';

const BEGINS_AS_NUMBER = /^[+-]?[.,]?\d/;
const CANONICAL_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?$/;
const POINT_DECIMAL = /^[+-]?\d*\.\d+(?:e[+-]?\d+)?$/i;
/** A little over one, or more than a thousand, depending on where the file was saved. */
const POINT_OR_THOUSANDS = /^[+-]?[1-9]\d{0,2}\.\d{3}$/;
const COMMA_DECIMAL = /^[+-]?[\d.\s']*,(?:\d{1,2}|\d{4,})$/;
const MARKED_NUMBER = /^[+-]?\d+(?:,\d+|(?:[.,\s'’]\d{3})+(?:[.,]\d+)?)$/;

const THOUSANDS_PATTERNS = { '.': '\\.', ',': ',', ' ': '[ \\u00a0\\u202f]', "'": "['’]" } as const;

/** What JSON would hold. Only text that prints back unchanged is a number, so `007` and `1.10` stay as they are. */
function cellValue(cell: string): Scalar {
  if (CANONICAL_NUMBER.test(cell)) {
    const number = parseNumeric(cell);
    return number !== undefined && numberText(number) === cell ? number : cell;
  }
  if (cell === 'true' || cell === 'false') {
    return cell === 'true';
  }
  return cell === '' ? null : cell;
}

interface Sighting {
  column: string;
  cell: string;
  line: number;
}

function describe({ column, cell, line }: Sighting): string {
  return `"${column}" is ${quoted(cell)} on line ${line}`;
}

/** Reads numbers with the decimal and thousands marks that are set, and notices those that need a setting. */
export class NumberMarks {
  readonly decimalMark: number;
  private readonly written: RegExp | undefined;
  private readonly thousands: RegExp | undefined;
  private sawPointDecimal = false;
  private sawCommaDecimal = false;
  private ambiguous: Sighting | undefined;
  private marked: Sighting | undefined;

  constructor(
    private readonly file: FileDefinition,
    private readonly delimiter: string
  ) {
    const { decimal = '.', thousands } = file;
    this.decimalMark = decimal.charCodeAt(0);
    const mark = thousands && THOUSANDS_PATTERNS[thousands];
    if (mark || decimal === ',') {
      const whole = mark ? `(?:\\d*|[1-9]\\d{0,2}(?:${mark}\\d{3})+)` : '\\d*';
      this.written = new RegExp(`^[+-]?${whole}(?:[${decimal}]\\d+)?(?:[eE][+-]?\\d+)?$`);
      this.thousands = mark ? new RegExp(mark, 'g') : undefined;
    }
  }

  /** `column` is given if the stream reads it. Throws a Rejection if the cell would pass for another number. */
  read(cell: string, line: number, column: string | undefined): Scalar {
    if (this.written?.test(cell) && BEGINS_AS_NUMBER.test(cell)) {
      return cellValue((this.thousands ? cell.replace(this.thousands, '') : cell).replace(',', '.'));
    }
    const value = cellValue(cell);
    if (column !== undefined && !Number.isInteger(value) && BEGINS_AS_NUMBER.test(cell)) {
      this.notice({ column, cell, line });
    }
    return value;
  }

  /** Whether `read` would learn nothing from one more number with the decimal mark. */
  knowsEnoughOf(mayBeThousands: boolean): boolean {
    return this.written !== undefined || this.sawPointDecimal || (mayBeThousands && this.ambiguous !== undefined);
  }

  /** Semicolons are what spreadsheets use where the comma is the decimal mark. */
  check(): void {
    if (this.ambiguous && !this.sawPointDecimal && (this.delimiter === ';' || this.sawCommaDecimal)) {
      throw new Problem(
        400,
        `${describe(this.ambiguous)}, where the point may mark decimals or thousands. ` +
          'Set file: { decimal: "." } or file: { decimal: ",", thousands: "." } on the stream, or save the file with commas between cells'
      );
    }
  }

  warnings(): string[] {
    const remedy = 'If that is a number, set file.decimal and file.thousands on the stream to the marks that it uses';
    return this.marked ? [`${describe(this.marked)}. ${remedy}`] : [];
  }

  private notice(sighting: Sighting): void {
    const { cell, column } = sighting;
    if (!POINT_DECIMAL.test(cell)) {
      if (MARKED_NUMBER.test(cell)) {
        this.marked ??= sighting;
        this.sawCommaDecimal ||= COMMA_DECIMAL.test(cell);
      }
    } else if (this.file.decimal === ',') {
      throw new Rejection(
        `"${column}" is ${quoted(cell)}, but file.decimal is ","; set file.thousands, or list the column under file.text`
      );
    } else if (this.file.decimal === undefined && !this.written && POINT_OR_THOUSANDS.test(cell)) {
      this.ambiguous ??= sighting;
    } else {
      this.sawPointDecimal = true;
    }
  }
}
