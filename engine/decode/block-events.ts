import { Column, COLUMN_BYTES_PER_ROW, Kind } from '../batch/column';
import { columnOf, type DecodedEvents } from '../batch/events';
import type { Unreadable } from '../batch/unreadable';
import type { Utf8 } from '../batch/utf8';
import { fieldReader } from '../values/fields';
import { stringifyJson } from '../values/json';
import type { Fields, Value } from '../values/value';

import { type Block, RECORD_BYTES } from './block';
import type { Header } from './csv/header';

/** Makes an event of a record that a scan has found readable. */
export interface RecordParser {
  /** The records are JSON as they stand. */
  readonly isJson: boolean;
  /** Of CSV rows. */
  readonly header?: Header;
  parse(source: Utf8, start: number, end: number): Fields;
}

interface JsonSpans {
  bytes: Uint8Array;
  spans: Int32Array;
}

/** The events of a block. One is made whole only when it is asked for. */
export class BlockEvents implements DecodedEvents {
  readonly length: number;
  readonly unreadable: ReadonlyMap<number, Unreadable>;
  /** The line on which each begins, from 1. */
  readonly lines: Float64Array;
  private readonly spans: Int32Array;
  private readonly columns = new Map<string, Column>();
  private ownJson: JsonSpans | undefined;
  private objects: Array<Fields | undefined> | undefined;

  constructor(
    private readonly block: Block,
    private readonly source: Utf8,
    private readonly fields: readonly string[],
    private readonly parser: RecordParser
  ) {
    const { length, capacity, buffer } = block;
    this.length = length;
    this.unreadable = block.unreadable;
    this.lines = new Float64Array(buffer, 0, length);
    this.spans = new Int32Array(buffer, 8 * capacity, 2 * length);
  }

  /** Where its records lie, as they were written. */
  get written(): JsonSpans & { header: Header | undefined } {
    return { bytes: this.source.bytes, spans: this.spans, header: this.parser.header };
  }

  column(field: string): Column {
    let column = this.columns.get(field);
    if (column === undefined) {
      column = this.scanned(field) ?? columnOf(field, this, this.lines.keys());
      this.columns.set(field, column);
    }
    return column;
  }

  data(row: number): Fields {
    const { spans } = this;
    return ((this.objects ??= new Array(this.length))[row] ??= this.unreadable.has(row)
      ? {}
      : this.parser.parse(this.source, spans[2 * row] as number, spans[2 * row + 1] as number));
  }

  json(row: number): string {
    const start = this.jsonSpans().spans[2 * row] as number;
    return start < 0 ? stringifyJson(this.data(row)) : this.record(row);
  }

  jsonSpans(): JsonSpans {
    if (this.ownJson === undefined) {
      const { indented } = this.block;
      const spans = this.parser.isJson && indented.length === 0 ? this.spans : this.spans.slice();
      indented.forEach((row) => (spans[2 * row] = -1));
      this.ownJson = { bytes: this.source.bytes, spans: this.parser.isJson ? spans : spans.fill(-1) };
    }
    return this.ownJson;
  }

  /** The row, line or item as it was written. */
  record(row: number): string {
    return this.source.text(this.spans[2 * row] as number, this.spans[2 * row + 1] as number);
  }

  private scanned(field: string): Column | undefined {
    const { capacity, buffer, boxes } = this.block;
    const index = this.fields.indexOf(field);
    const offset = capacity * (RECORD_BYTES + index * COLUMN_BYTES_PER_ROW);
    if (index < 0 || offset >= buffer.byteLength) {
      return undefined;
    }
    const column = new Column(capacity, this.source, buffer, offset);
    const { kinds } = column;
    const first = kinds.indexOf(Kind.boxed);
    if (first >= 0) {
      const read = fieldReader(field);
      column.boxes = (boxes[index]?.slice() ?? []) as Value[];
      for (let row = first; row < this.length; row++) {
        if (kinds[row] === Kind.boxed) {
          column.boxes[row] ??= read(this.data(row)) as Value;
        }
      }
    }
    return column;
  }
}
