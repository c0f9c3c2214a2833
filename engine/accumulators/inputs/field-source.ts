import { type Batch, withRows } from '../../batch/batch';
import { type Column, Kind } from '../../batch/column';
import { type FieldReader, fieldReader } from '../../values/fields';
import { isAlwaysMissing, type IsMissing } from '../../values/missing';
import type { Fields, Value } from '../../values/value';

import { newRows, Scratch } from './scratch';

const LETTER_N = 0x4e;

/** True for most values that `isAlwaysMissing` lets through, with no string made. */
function isPlainlyPresent({ kinds, spans, source }: Column, row: number): boolean {
  if (kinds[row] !== Kind.text) {
    return kinds[row] === Kind.number;
  }
  const start = spans[2 * row] as number;
  const length = (spans[2 * row + 1] as number) - start;
  return length > 'NULL'.length || (length > 0 && source.bytes[start] !== LETTER_N);
}

/** A field that a value reads. With no name, every event has it. */
export class FieldSource {
  /** What a message calls it. */
  readonly subject: string;
  private readonly read: FieldReader;
  private readonly kept = new Scratch(newRows);

  constructor(
    readonly name: string | undefined,
    private readonly isMissing: IsMissing
  ) {
    this.subject = `"${name}"`;
    this.read = name === undefined ? () => true : fieldReader(name);
  }

  /** Undefined if it is missing. */
  valueIn(event: Fields): Value | undefined {
    const value = this.read(event);
    return this.name !== undefined && this.isMissing(value) ? undefined : value;
  }

  columnIn({ events }: Batch): Column {
    return events.column(this.name as string);
  }

  /** The rows in which it is not missing. */
  select(batch: Batch): Batch {
    if (this.name === undefined) {
      return batch;
    }
    const { rows } = batch;
    const column = this.columnIn(batch);
    const hasNoSpellings = this.isMissing === isAlwaysMissing;
    const kept = this.kept.atLeast(rows.length);
    let count = 0;
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      if ((hasNoSpellings && isPlainlyPresent(column, row)) || !this.isMissing(column.value(row))) {
        kept[count++] = row;
      }
    }
    return count === rows.length ? batch : withRows(batch, kept.subarray(0, count));
  }
}
