import { Unreadable } from '../../batch/unreadable';
import type { Fields } from '../../values/value';
import { MAX_HEADER_LINE } from '../../model/definition/file';
import { MAX_EVENT_BYTES } from '../limits';
import type { Reading } from '../reading';
import type { Syntax, TakeRecord } from '../syntax';

import { findHeader } from './header';
import { Table } from './table';

/** The lines that can hold the header, and one more to compare it with. Undefined until they have all come. */
function topOf(text: string, last: boolean): string | undefined {
  const lines = text.slice(0, MAX_EVENT_BYTES).split('\n', MAX_HEADER_LINE + 2);
  const isWhole = last || lines.length > MAX_HEADER_LINE + 1 || text.length >= MAX_EVENT_BYTES;
  return isWhole ? lines.slice(0, MAX_HEADER_LINE + 1).join('\n') : undefined;
}

/** Rows of cells under a header, with any delimiter. */
export class CsvSyntax implements Syntax {
  private table: Table | undefined;
  private rowsAboveHeader = 0;

  constructor(private readonly reading: Reading) {}

  get line(): number {
    return this.table?.scanner.line ?? 1;
  }

  cut(text: string, last: boolean, take: TakeRecord): number {
    if (this.table === undefined) {
      const top = topOf(text, last);
      if (top === undefined || text.trim() === '') {
        return 0;
      }
      const header = findHeader(top, this.reading.file ?? {}, this.reading.fields);
      this.table = new Table(header, this.reading);
    }
    const { header, scanner } = this.table;
    return scanner.cut(text, last, (row, line) => {
      this.rowsAboveHeader += Number(line < header.line);
      // Files that were joined repeat their header.
      if (line > header.line && row.trim() !== header.text.trim()) {
        take(row, line);
      }
    });
  }

  read(record: string, line: number): Fields | Unreadable {
    return this.table?.read(record, line) ?? new Unreadable(record, 'the file has no header');
  }

  check(): void {
    this.table?.numbers.check();
  }

  warnings(): string[] {
    const skipped = `The header is on line ${this.table?.header.line}; what is above it is not read`;
    const guessed = this.rowsAboveHeader > 0 && this.reading.file?.headerLine === undefined;
    return [...(guessed ? [skipped] : []), ...(this.table?.numbers.warnings() ?? [])];
  }

  /** The header stays on its line, since a setting may name it. */
  assemble(records: readonly string[]): string {
    const { line = 1, text = '' } = this.table?.header ?? {};
    return `${'\n'.repeat(line - 1)}${text}\n${records.join('\n')}`;
  }
}
