import { Kind } from '../../batch/column';
import { Unreadable } from '../../batch/unreadable';
import type { Utf8 } from '../../batch/utf8';
import { asRejection, Rejection } from '../../values/errors';
import type { Fields, Scalar } from '../../values/value';
import type { BlockWriter } from '../block';
import type { RecordParser } from '../block-events';
import { Bit } from '../bytes';
import type { ReadOptions } from '../reading';

import { writePlainCell } from './cells';
import type { Header } from './header';
import { NumberMarks } from './numbers';
import { RowScanner } from './rows';

const TOTAL_LABEL = /^(?:grand |sub-?)?totals?:?$/i;
const FIGURE_OR_NOTHING = /^[\d\s.,'+-]*$/;
/** Such a label has these two within its last four bytes, which rules nearly every row out at once. */
const LETTER_L = 0x6c;
const LETTER_A = 0x61;

interface FileColumn {
  name: string;
  index: number;
  /** Its place among the wanted fields, or -1. */
  field: number;
  isText: boolean;
  isRead: boolean;
}

/** Turns the rows below a header into events. */
export class Table implements RecordParser {
  readonly isJson = false;
  readonly scanner: RowScanner;
  readonly numbers: NumberMarks;
  private readonly columns: FileColumn[];
  /** Those that a scan has to look at. */
  private readonly scanned: FileColumn[];
  /** Copied for each row, so that all events have one shape and a column called `__proto__` is a plain field. */
  private readonly blankEvent: Fields;
  private readonly mayCountTotals: boolean;

  constructor(
    readonly header: Header,
    { file = {}, fields, timeField, isTable = false }: ReadOptions
  ) {
    const texts = file.text ?? [];
    const { names } = header;
    this.columns = names.map((name, index) => ({
      name,
      index,
      field: fields.indexOf(name),
      isText: texts.includes(name),
      isRead: isTable || (name !== timeField && fields.includes(name)),
    }));
    this.scanned = this.columns.filter(({ field, isRead }) => field >= 0 || isRead);
    this.blankEvent = Object.fromEntries(names.map((name) => [name, null]));
    this.scanner = new RowScanner(header.delimiter);
    this.numbers = new NumberMarks(file, header.delimiter);
    // Where events need a time, a row of totals is rejected for having none.
    this.mayCountTotals = !isTable && timeField === undefined && names.length > 1 && !this.columns[0]?.isText;
  }

  /** Adds the row that the scanner has just taken. */
  write(writer: BlockWriter, start: number, end: number, line: number): void {
    const { scanner, scanned, numbers } = this;
    const { source } = writer;
    try {
      if (scanner.width !== this.columns.length || this.mayCountTotals) {
        this.checkRow(source);
      }
      for (let at = 0; at < scanned.length; at++) {
        const column = scanned[at] as FileColumn;
        const { index, field } = column;
        const from = scanner.starts[index] as number;
        const to = scanner.ends[index] as number;
        if (field < 0) {
          this.valueOf(source, column, line);
        } else if (from === to) {
          writer.setKind(field, Kind.null);
        } else if (column.isText && scanner.isVerbatim(index)) {
          writer.setText(field, from, to);
        } else if (!scanner.isVerbatim(index) || !writePlainCell(writer, field, from, to, numbers, column.isRead)) {
          writer.setValue(field, this.valueOf(source, column, line));
        }
      }
      writer.add(start, end, line);
    } catch (error) {
      writer.addWhole(start, end, line, new Unreadable(source.text(start, end), asRejection(error).message));
    }
  }

  parse(source: Utf8, start: number, end: number): Fields {
    const { scanner, numbers } = this;
    scanner.split(source, start, end);
    const event = { ...this.blankEvent };
    for (const { name, index, isText } of this.columns) {
      const cell = scanner.cell(source, index);
      if (cell) {
        event[name] = isText ? cell : numbers.read(cell, 0, undefined);
      }
    }
    return event;
  }

  private valueOf(source: Utf8, { name, index, isText, isRead }: FileColumn, line: number): Scalar {
    const cell = this.scanner.cell(source, index);
    return isText ? cell : this.numbers.read(cell, line, isRead ? name : undefined);
  }

  private checkRow(source: Utf8): void {
    const { width, starts, ends } = this.scanner;
    if (width === 0) {
      throw new Rejection('the quotes of the row do not pair up; a quote inside a quoted cell is written twice');
    }
    // A cell too many or too few may have moved the others under the wrong names.
    const named = this.columns.length;
    let fits = width >= named && width <= this.header.cells.length;
    for (let index = named; fits && index < width; index++) {
      fits = starts[index] === ends[index];
    }
    if (!fits) {
      throw new Rejection(
        `the header on line ${this.header.line} has ${named} columns, but the row has ${width}; ` +
          'if that is not the header, set file.headerLine or file.delimiter'
      );
    }
    if (this.mayCountTotals && this.isTotals(source)) {
      const column = this.columns[0]?.name;
      throw new Rejection(
        `the row looks like the totals of the others; if it is data, list "${column}" under file.text`
      );
    }
  }

  private isTotals(source: Utf8): boolean {
    const { scanner } = this;
    const { bytes } = source;
    const end = scanner.ends[0] as number;
    for (let at = Math.max(end - 3, (scanner.starts[0] as number) + 4); at < end; at++) {
      if (((bytes[at] as number) | Bit.case) === LETTER_L && ((bytes[at - 1] as number) | Bit.case) === LETTER_A) {
        const isLabel = TOTAL_LABEL.test(scanner.cell(source, 0));
        return isLabel && scanner.cells(source).every((cell, index) => index === 0 || FIGURE_OR_NOTHING.test(cell));
      }
    }
    return false;
  }
}
