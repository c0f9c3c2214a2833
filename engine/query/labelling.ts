import type { Events } from '../batch/events';

import { textOf } from './filters';
import type { Labels } from './frames/series';

/** Names groups by one string, and gives their labels back. */
export class Labelling {
  constructor(readonly fields: readonly string[]) {}

  /** Gives the key of any row. */
  keysOf(events: Events): (row: number) => string {
    const columns = this.fields.map((field) => events.column(field));
    const [only] = columns;
    if (only && columns.length === 1) {
      return (row) => textOf(only.value(row));
    }
    return only ? (row) => JSON.stringify(columns.map((column) => textOf(column.value(row)))) : () => '[]';
  }

  labelsOf(key: string): Labels {
    const texts: string[] = this.fields.length === 1 ? [key] : JSON.parse(key);
    return Object.fromEntries(this.fields.map((field, index) => [field, texts[index] ?? '']));
  }
}
