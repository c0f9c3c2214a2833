import { Problem } from '../../model/api/problem';
import { MAX_COLUMNS, MAX_EVENT_BYTES } from '../limits';
import { countLineEnds, type TakeRecord } from '../syntax';

/** The quotes of a row do not pair up. */
const BROKEN = -1;
/** The row goes on past the text. */
const UNFINISHED = -2;

/** Text that broken quotes made the scan read twice, beyond the file's own length. */
const MAX_RESCANNED = 16 * MAX_EVENT_BYTES;

function endOfLine(text: string, start: number): number {
  const end = text.indexOf('\n', start);
  return end < 0 ? text.length : end;
}

/**
 * Finds the rows and cells of RFC 4180, with spaces around a cell ignored. General CSV parsers run on past a stray
 * quote, or stop; here it costs one line, and every row keeps its text and its line number.
 */
export class RowScanner {
  line = 1;
  private rescanned = 0;
  private readonly blank: RegExp;

  constructor(readonly delimiter: string) {
    this.blank = new RegExp(`^[\\s"\\u${delimiter.charCodeAt(0).toString(16).padStart(4, '0')}]*$`);
  }

  /** As `Syntax.cut`. Rows with nothing in any cell are left out. */
  cut(text: string, last: boolean, take: TakeRecord): number {
    const whole = last ? text : text.slice(0, text.lastIndexOf('\n') + 1);
    let start = 0;
    while (start < whole.length) {
      let row = whole.slice(start, endOfLine(whole, start));
      let lineCount = 1;
      if (row.includes('"')) {
        const end = this.scan(whole, start);
        if (end === UNFINISHED && !last && whole.length - start <= MAX_EVENT_BYTES) {
          break;
        }
        if (end > start + row.length && end - start <= MAX_EVENT_BYTES) {
          row = whole.slice(start, end);
          lineCount += countLineEnds(row);
        }
      }
      if (!this.blank.test(row)) {
        take(row, this.line);
      }
      this.line += lineCount;
      this.rescanned -= row.length;
      start += row.length + 1;
      if (this.rescanned > MAX_RESCANNED) {
        throw new Problem(400, `The quotes do not pair up in a great many rows, up to line ${this.line}`);
      }
    }
    return Math.min(start, whole.length);
  }

  /** Undefined if the row's quotes do not pair up. */
  cellsOf(row: string): string[] | undefined {
    if (!row.includes('"')) {
      return row.split(this.delimiter, MAX_COLUMNS + 1).map((cell) => cell.trim());
    }
    const cells: string[] = [];
    return this.scan(row, 0, cells) < 0 ? undefined : cells;
  }

  /** Says where the row that begins at `start` ends, and collects its cells if asked to. */
  private scan(text: string, start: number, cells?: string[]): number {
    let lineEnd = endOfLine(text, start);
    for (let at = start; ; at++) {
      let end = this.endOfCell(text, at, lineEnd);
      let cell = text.slice(at, end).trim();
      if (cell.startsWith('"')) {
        const opening = text.indexOf('"', at);
        const closing = closingQuote(text, opening);
        if (closing < 0) {
          return UNFINISHED;
        }
        if (closing > lineEnd) {
          const firstLineEnd = lineEnd;
          lineEnd = endOfLine(text, closing);
          this.rescanned += lineEnd - firstLineEnd;
        }
        end = this.endOfCell(text, closing + 1, lineEnd);
        if (text.slice(closing + 1, end).trim() !== '') {
          return BROKEN;
        }
        cell = text.slice(opening + 1, closing).replaceAll('""', '"');
      }
      cells?.push(cell);
      if (end === lineEnd) {
        return end;
      }
      at = end;
    }
  }

  private endOfCell(text: string, start: number, lineEnd: number): number {
    const delimiter = this.delimiter.charCodeAt(0);
    let end = start;
    while (end < lineEnd && text.charCodeAt(end) !== delimiter) {
      end++;
    }
    return end;
  }
}

function closingQuote(text: string, opening: number): number {
  let at = text.indexOf('"', opening + 1);
  while (at >= 0 && text[at + 1] === '"') {
    at = text.indexOf('"', at + 2);
  }
  return at;
}
