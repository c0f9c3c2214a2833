import { fieldReader } from '../values/fields';
import { stringifyJson } from '../values/json';
import type { Fields } from '../values/value';

import { Column } from './column';
import { Unreadable, type WholeEvents } from './unreadable';

/** Few enough that a batch's columns stay in the processor's cache, and that limits are checked often. */
export const MAX_ROWS = 2048;

/** Events or results, by row. They can be read by the column, which is quick, or whole. */
export interface Events {
  /** At most MAX_ROWS. */
  readonly length: number;
  /** What `fieldReader(field)` finds in each. Any field can be asked for; one that the plan did not name is only slower. */
  column(field: string): Column;
  /** Shared, so never changed. Asking for the same row twice running gives the same object. */
  data(row: number): Fields;
  /** One line of JSON that `parseJson` reads as `data(row)`. It may be a slice of a longer text. */
  json(row: number): string;
  /** Where the text of `json(row)` lies as UTF-8: from `spans[2 * row]` up to `spans[2 * row + 1]`; a negative start if it lies nowhere. */
  jsonSpans?(): { readonly bytes: Uint8Array; readonly spans: Int32Array };
}

/** Events as they come from outside. Nothing may be read of a row that is unreadable. */
export interface DecodedEvents extends Events {
  /** In order of row. */
  readonly unreadable: ReadonlyMap<number, Unreadable>;
}

/** A column that is read from whole events. */
export function columnOf(field: string, events: Events, rows: Iterable<number>): Column {
  const column = new Column(events.length);
  const read = fieldReader(field);
  for (const row of rows) {
    column.set(row, read(events.data(row)));
  }
  return column;
}

/** Events that are objects already. */
export class ObjectEvents implements Events {
  readonly length: number;
  private columns: Map<string, Column> | undefined;

  constructor(private readonly objects: readonly Fields[]) {
    this.length = objects.length;
  }

  column(field: string): Column {
    const column = (this.columns ??= new Map()).get(field) ?? columnOf(field, this, this.objects.keys());
    this.columns.set(field, column);
    return column;
  }

  data(row: number): Fields {
    return this.objects[row] as Fields;
  }

  json(row: number): string {
    return stringifyJson(this.data(row));
  }
}

export function* asDecoded(whole: WholeEvents): Generator<DecodedEvents> {
  for (let from = 0; from < whole.length; from += MAX_ROWS) {
    const unreadable = new Map<number, Unreadable>();
    const objects = whole.slice(from, from + MAX_ROWS).map((event, row) => {
      if (event instanceof Unreadable) {
        unreadable.set(row, event);
        return {};
      }
      return event;
    });
    yield Object.assign(new ObjectEvents(objects), { unreadable });
  }
}
