import type { WholeEvents } from '../batch/unreadable';
import { Utf8 } from '../batch/utf8';

import { AbsentFields } from './absent-fields';
import { BlockEvents, type RecordParser } from './block-events';
import type { Header } from './csv/header';
import { Table } from './csv/table';
import type { EventFormat } from './format';
import { JSON_RECORDS } from './json/event';
import type { Scan } from './reader';
import type { ReadOptions } from './reading';

/** Rows, lines or array items as they were written. Two arrays cost less than an object for each. */
export interface Records {
  texts: string[];
  /** The line on which each begins, from 1. */
  lines: number[];
}

/** The events of a body, or of a piece of a file, in batches. */
export class Decoded implements Iterable<BlockEvents> {
  readonly length: number;
  readonly endsInRecord: boolean;
  private readonly source: Utf8;
  /** Only this one is kept, since a batch holds on to the events that were made whole. */
  private first: BlockEvents | undefined;

  constructor(
    private readonly scan: Pick<Scan, 'text' | 'blocks' | 'endsInRecord'>,
    private readonly fields: readonly string[],
    private readonly parser: RecordParser
  ) {
    this.length = scan.blocks.reduce((sum, { length }) => sum + length, 0);
    this.endsInRecord = scan.endsInRecord;
    this.source = new Utf8(scan.text);
  }

  *[Symbol.iterator](): Iterator<BlockEvents> {
    for (const [index, block] of this.scan.blocks.entries()) {
      const events = (index === 0 && this.first) || new BlockEvents(block, this.source, this.fields, this.parser);
      this.first ??= events;
      yield events;
    }
  }

  /** The line on which an event begins. */
  lineOf(index: number): number | undefined {
    let row = index;
    for (const { length, buffer } of this.scan.blocks) {
      if (row < length) {
        return new Float64Array(buffer, 0, length)[row];
      }
      row -= length;
    }
    return undefined;
  }

  /** The first so many events, each made whole. */
  whole(count = Infinity): WholeEvents {
    const whole: Array<WholeEvents[number]> = [];
    for (const events of this) {
      for (let row = 0; row < events.length && whole.length < count; row++) {
        whole.push(events.unreadable.get(row) ?? events.data(row));
      }
    }
    return whole;
  }

  records(): Records {
    const records: Records = { texts: [], lines: [] };
    for (const events of this) {
      for (let row = 0; row < events.length; row++) {
        records.texts.push(events.record(row));
        records.lines.push(events.lines[row] as number);
      }
    }
    return records;
  }
}

/** Makes events of the scans of one file, on whichever thread those were made. */
export class DecodedFile {
  private readonly absent: AbsentFields;
  private table: Table | undefined;
  private scanWarnings: string[] = [];

  constructor(
    readonly format: EventFormat,
    private readonly reading: ReadOptions
  ) {
    this.absent = new AbsentFields(reading.fields.filter((field) => !reading.optional?.includes(field)));
  }

  take(scan: Scan): Decoded {
    this.table ??= scan.header && new Table(scan.header, this.reading);
    this.scanWarnings = scan.warnings;
    const decoded = new Decoded(scan, this.reading.fields, this.table ?? JSON_RECORDS);
    this.absent.watch([...decoded], scan.absent);
    return decoded;
  }

  /** What the user should know of all that was read so far. */
  warnings(): string[] {
    return [...this.scanWarnings, ...this.absent.warnings()];
  }

  /** A file like this one that holds just these records. */
  assemble(records: readonly string[]): string {
    return ASSEMBLERS[this.format](records, this.table?.header);
  }
}

const ASSEMBLERS: Record<EventFormat, (records: readonly string[], header: Header | undefined) => string> = {
  // The header stays on its line, since a setting may name it.
  csv: (records, header) => `${'\n'.repeat((header?.line ?? 1) - 1)}${header?.text ?? ''}\n${records.join('\n')}`,
  json: (records) => `[${records.join(',')}]`,
  ndjson: (records) => records.join('\n'),
};
