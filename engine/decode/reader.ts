import { Unreadable, type WholeEvents } from '../batch/unreadable';
import { withoutStacks } from '../values/errors';
import type { Fields } from '../values/value';
import { MAX_BODY_BYTES } from '../model/api/events';
import { Problem } from '../model/api/problem';

import { AbsentFields } from './absent-fields';
import { CsvSyntax } from './csv/syntax';
import type { EventFormat } from './format';
import { JsonSyntax } from './json';
import { MAX_EVENT_BYTES } from './limits';
import { NdjsonSyntax } from './ndjson';
import type { Reading } from './reading';
import type { Records, Syntax, TakeRecord } from './syntax';
import { exceedsBytes, TextReader } from './text';

const SYNTAXES: Record<EventFormat, (reading: Reading) => Syntax> = {
  csv: (reading) => new CsvSyntax(reading),
  json: () => new JsonSyntax(),
  ndjson: () => new NdjsonSyntax(),
};

const CSV_ENCODING_REMEDY = 'save it as CSV in UTF-8, or set file.encoding on the stream (such as windows-1252)';
const KEPT_OF_OVERSIZED = 1000;
const LONG_REMAINDER = 64 * 1024;

function endsIn(text: string, record: string | undefined): boolean {
  const written = text.trimEnd();
  return record !== undefined && !text.includes('\n', written.length) && written.endsWith(record.trimEnd());
}

/** The one reader of events, for files and requests. It takes bytes in pieces of any size, and holds on to few. */
export class EventReader {
  /** The file has ended, and its last record had nothing after it: whoever writes it may not have finished. */
  endsInRecord = false;
  private readonly text: TextReader;
  private readonly syntax: Syntax;
  private readonly absent: AbsentFields;
  private remainder = '';
  private lengthWorthCutting = 0;

  constructor(format: EventFormat, reading: Reading) {
    this.text = format === 'csv' ? new TextReader(reading.file?.encoding, CSV_ENCODING_REMEDY) : new TextReader();
    this.syntax = SYNTAXES[format](reading);
    this.absent = new AbsentFields(reading.fields);
  }

  /** The records that these bytes complete. Throws a Problem if the file as a whole cannot be read. */
  cut(bytes: Uint8Array, last: boolean, maxRecords = Infinity): Records {
    const records: Records = { texts: [], lines: [] };
    const take: TakeRecord = (text, line) => {
      records.lines.push(line);
      if (records.texts.push(text) > maxRecords) {
        throw new Problem(413, `A request holds at most ${maxRecords} events or rows`);
      }
    };
    this.remainder += this.text.read(bytes, last);
    if (last || this.remainder.length >= this.lengthWorthCutting) {
      const text = this.remainder;
      this.remainder = text.slice(this.syntax.cut(text, last, take));
      this.endsInRecord = last && endsIn(text, records.texts.at(-1));
      const { length } = this.remainder;
      if (length > MAX_BODY_BYTES) {
        const limit = `${MAX_BODY_BYTES / 2 ** 20} MiB`;
        throw new Problem(400, `What begins on line ${this.syntax.line} does not end within ${limit}`);
      }
      // A long record is not scanned again for every piece.
      this.lengthWorthCutting = length > LONG_REMAINDER ? Math.min(2 * length, MAX_BODY_BYTES + 1) : 0;
    }
    return records;
  }

  /** One entry for each record. */
  read({ texts, lines }: Records): WholeEvents {
    const batch = withoutStacks(() => texts.map((text, index) => this.readRecord(text, lines[index] ?? 0)));
    this.syntax.check?.();
    this.absent.watch(batch);
    return batch;
  }

  /** A file like this one that holds just these records. */
  assemble(records: readonly string[]): string {
    return this.syntax.assemble(records);
  }

  /** What the user should know of all that was read so far. */
  warnings(): string[] {
    return [...(this.syntax.warnings?.() ?? []), ...this.absent.warnings()];
  }

  private readRecord(text: string, line: number): Fields | Unreadable {
    if (exceedsBytes(text, MAX_EVENT_BYTES)) {
      return new Unreadable(
        `${text.slice(0, KEPT_OF_OVERSIZED)}…`,
        `an event is at most ${MAX_EVENT_BYTES / 2 ** 20} MiB`
      );
    }
    return this.syntax.read(text, line);
  }
}
