import { Unreadable } from '../../batch/unreadable';
import { Rejection } from '../../values/errors';
import type { Fields } from '../../values/value';
import type { Reading } from '../reading';

import { columnNames, type Header } from './header';
import { NumberMarks } from './numbers';
import { RowScanner } from './rows';

const TOTAL_LABEL = /^(?:grand |sub-?)?totals?:?$/i;
const FIGURE_OR_NOTHING = /^[\d\s.,'+-]*$/;

interface Column {
  name: string;
  isText: boolean;
  isRead: boolean;
}

/** Turns the rows below a header into events. */
export class Table {
  readonly scanner: RowScanner;
  readonly numbers: NumberMarks;
  private readonly columns: Column[];
  /** Copied for each row, so that all events have one shape and a column called `__proto__` is a plain field. */
  private readonly blankEvent: Fields;
  private readonly mayCountTotals: boolean;

  constructor(
    readonly header: Header,
    { file = {}, fields, timeField, isTable = false }: Reading
  ) {
    const texts = file.text ?? [];
    const names = columnNames(header, [...new Set([...fields, ...texts])]);
    this.columns = names.map((name) => ({
      name,
      isText: texts.includes(name),
      isRead: isTable || (name !== timeField && fields.includes(name)),
    }));
    this.blankEvent = Object.fromEntries(names.map((name) => [name, null]));
    this.scanner = new RowScanner(header.delimiter);
    this.numbers = new NumberMarks(file, header.delimiter);
    // Where events need a time, a row of totals is rejected for having none.
    this.mayCountTotals = !isTable && timeField === undefined && names.length > 1 && !this.columns[0]?.isText;
  }

  read(row: string, line: number): Fields | Unreadable {
    try {
      const cells = this.cellsOf(row);
      const event = { ...this.blankEvent };
      this.columns.forEach(({ name, isText, isRead }, at) => {
        const cell = cells[at];
        if (cell) {
          event[name] = isText ? cell : this.numbers.read(cell, line, isRead ? name : undefined);
        }
      });
      return event;
    } catch (error) {
      if (error instanceof Rejection) {
        return new Unreadable(row, error.message);
      }
      throw error;
    }
  }

  private cellsOf(row: string): string[] {
    const cells = this.scanner.cellsOf(row);
    if (cells === undefined) {
      throw new Rejection('the quotes of the row do not pair up; a quote inside a quoted cell is written twice');
    }
    // A cell too many or too few may have moved the others under the wrong names.
    const named = this.columns.length;
    if (cells.length < named || cells.length > this.header.cells.length || cells.findLastIndex(Boolean) >= named) {
      throw new Rejection(
        `the header on line ${this.header.line} has ${named} columns, but the row has ${cells.length}; ` +
          'if that is not the header, set file.headerLine or file.delimiter'
      );
    }
    if (this.mayCountTotals && isTotals(cells)) {
      const column = this.columns[0]?.name;
      throw new Rejection(
        `the row looks like the totals of the others; if it is data, list "${column}" under file.text`
      );
    }
    return cells;
  }
}

function isTotals(cells: readonly string[]): boolean {
  return TOTAL_LABEL.test(cells[0] ?? '') && cells.slice(1).every((cell) => FIGURE_OR_NOTHING.test(cell));
}
