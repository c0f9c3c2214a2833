import { firstRows } from '../../batch/batch';
import { Column } from '../../batch/column';
import { type Events, columnOf } from '../../batch/events';
import { eventsFromLines } from '../../decode/json/kept';
import { keyEndOf } from '../../results/result-key';
import { remembered } from '../../time/remembered';
import { setField } from '../../values/fields';
import type { Fields, Value } from '../../values/value';

import { Fact, type ReleasedRows } from './released-rows';
import { type Lines, META, type ResultLayout, textsOf } from './result-layout';

/** Released sessions as results. Their columns, their JSON and their objects are each made only for one who asks. */
export class ReleasedEvents implements Events {
  readonly length: number;
  private readonly columns = new Map<string, Column>();
  private lines: Lines | undefined;
  private whole: { row: number; data: Fields } | undefined;

  constructor(
    private readonly layout: ResultLayout,
    private readonly rows: ReleasedRows
  ) {
    this.length = rows.length;
  }

  column(field: string): Column {
    const column = this.columns.get(field) ?? this.columnOf(field);
    this.columns.set(field, column);
    return column;
  }

  data(row: number): Fields {
    if (this.whole?.row !== row) {
      const { fields, width } = this.layout;
      const { bytes, metaSpans } = this.jsonSpans();
      const meta = JSON.parse(bytes.toString('utf8', metaSpans[2 * row], metaSpans[2 * row + 1])) as Fields;
      const data: Fields = {};
      for (const { name, cell } of fields) {
        setField(data, name, cell === META ? meta : (this.rows.cells[row * width + cell] as Value));
      }
      this.whole = { row, data };
    }
    return this.whole.data;
  }

  json(row: number): string {
    const { bytes, spans } = this.jsonSpans();
    return bytes.toString('utf8', spans[2 * row], spans[2 * row + 1]);
  }

  jsonSpans(): Lines {
    return (this.lines ??= this.layout.linesOf(this.rows));
  }

  private columnOf(field: string): Column {
    const { rows, layout, length } = this;
    const cell = layout.fields.find(({ name }) => name === field)?.cell ?? META;
    if (cell !== META) {
      return this.filled((row) => rows.cells[row * layout.width + cell]);
    }
    if (field === 'meta.count') {
      return this.filled((row) => rows.fact(row, Fact.count));
    }
    if (field === 'meta.revision') {
      return this.filled(() => 1);
    }
    if (field === 'meta.key') {
      const keyEnd = remembered(keyEndOf);
      return this.filled((row) => `${rows.idStarts[row]}${rows.fact(row, Fact.id)}${keyEnd(rows.startMs(row))}`);
    }
    if (field === 'meta.end' && rows.periods.length > 0) {
      const ends = rows.periods.map((period) => textsOf(period).end);
      return this.filled((row) => ends[row]);
    }
    if (field.startsWith('meta.')) {
      return eventsFromLines(this.jsonSpans().bytes, length, [field]).column(field);
    }
    const isWithin = layout.fields.some(({ name }) => field === name || field.startsWith(`${name}.`));
    return isWithin ? columnOf(field, this, firstRows(length)) : new Column(length);
  }

  private filled(valueAt: (row: number) => Value | undefined): Column {
    const column = new Column(this.length);
    for (let row = 0; row < this.length; row++) {
      column.set(row, valueAt(row));
    }
    return column;
  }
}
