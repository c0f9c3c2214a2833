import { encode } from '../../batch/platform';
import { Utf8 } from '../../batch/utf8';
import { MAX_HEADER_LINE } from '../../model/definition/file';
import type { BlockWriter } from '../block';
import { Byte, endOfLine, holdsAt, trimmedEnd, trimmedStart } from '../bytes';
import { MAX_EVENT_BYTES } from '../limits';
import type { ReadOptions } from '../reading';
import type { Syntax } from '../syntax';
import { NO_BYTES } from '../text';

import { findHeader, type Header } from './header';
import { Table } from './table';

/** The lines that can hold the header, and one more to compare it with. Undefined until they have all come. */
function topOf(text: Uint8Array, last: boolean): Utf8 | undefined {
  const bytes = text.subarray(0, MAX_EVENT_BYTES);
  let end = -1;
  for (let lines = 0; lines <= MAX_HEADER_LINE && end < bytes.length; lines++) {
    end = endOfLine(bytes, end + 1);
  }
  return last || end < bytes.length || end === MAX_EVENT_BYTES ? new Utf8(bytes.subarray(0, end)) : undefined;
}

/** Rows of cells under a header, with any delimiter. */
export class CsvSyntax implements Syntax {
  private table: Table | undefined;
  private headerBytes: Uint8Array = NO_BYTES;
  private rowsAboveHeader = 0;

  constructor(private readonly reading: ReadOptions) {}

  get line(): number {
    return this.table?.scanner.line ?? 1;
  }

  get header(): Header | undefined {
    return this.table?.header;
  }

  scan(writer: BlockWriter, last: boolean): number {
    const { source } = writer;
    const { bytes } = source;
    const table = (this.table ??= this.findTable(bytes, last));
    if (table === undefined) {
      return 0;
    }
    const { header, scanner } = table;
    const whole = last ? bytes.length : bytes.lastIndexOf(Byte.lineEnd) + 1;
    let start = 0;
    for (let end = 0; start < whole; start = end + 1) {
      const { line } = scanner;
      end = scanner.next(source, start, whole, last);
      if (end < 0) {
        break;
      }
      if (scanner.isBlank(bytes, start, end)) {
        continue;
      }
      if (line <= header.line) {
        this.rowsAboveHeader += Number(line < header.line);
      } else if (!this.isHeader(bytes, start, end)) {
        writer.begin(start);
        if (end - start > MAX_EVENT_BYTES) {
          writer.addOversized(start, end, line);
        } else {
          table.write(writer, start, end, line);
        }
      }
    }
    return Math.min(start, whole);
  }

  check(): void {
    this.table?.numbers.check();
  }

  warnings(): string[] {
    const skipped = `The header is on line ${this.header?.line}; what is above it is not read`;
    const guessed = this.rowsAboveHeader > 0 && this.reading.file?.headerLine === undefined;
    return [...(guessed ? [skipped] : []), ...(this.table?.numbers.warnings() ?? [])];
  }

  private findTable(bytes: Uint8Array, last: boolean): Table | undefined {
    const top = topOf(bytes, last);
    if (top === undefined || trimmedStart(bytes, 0, bytes.length) === bytes.length) {
      return undefined;
    }
    const header = findHeader(top, this.reading.file ?? {}, this.reading.fields);
    this.headerBytes = encode(header.text.trim());
    return new Table(header, this.reading);
  }

  /** Files that were joined repeat their header. */
  private isHeader(bytes: Uint8Array, start: number, end: number): boolean {
    const { headerBytes } = this;
    const from = trimmedStart(bytes, start, end);
    return holdsAt(bytes, from, headerBytes) && trimmedEnd(bytes, from, end) === from + headerBytes.length;
  }
}
