import { type Batch, withRows } from '../../batch/batch';
import { Column, Kind } from '../../batch/column';
import type { Faults } from '../../batch/faults';
import { expectNumber } from '../../values/expect';
import type { Fields, Numeric, Value } from '../../values/value';

import type { FieldSource } from './field-source';
import type { Reader, Source } from './reader';
import { Scratch } from './scratch';

const MAX_DIGITS = 15;

/** Reads text such as `-12.50`, which is how CSV has its numbers. False for any other form. */
function readPlainNumber({ spans, source: { bytes } }: Column, row: number, into: Column): boolean {
  const end = spans[2 * row + 1] as number;
  const isNegative = bytes[spans[2 * row] as number] === 0x2d;
  const start = (spans[2 * row] as number) + (isNegative ? 1 : 0);
  let units = 0;
  let pointAt = -1;
  for (let at = start; at < end; at++) {
    const digit = (bytes[at] as number) - 0x30;
    if (digit >= 0 && digit <= 9) {
      units = units * 10 + digit;
    } else if (bytes[at] === 0x2e && pointAt < 0) {
      pointAt = at;
    } else {
      return false;
    }
  }
  const digits = end - start - (pointAt < 0 ? 0 : 1);
  into.kinds[row] = Kind.number;
  into.units[row] = isNegative ? 0 - units : units;
  into.scales[row] = pointAt < 0 ? 0 : end - pointAt - 1;
  return digits > 0 && digits <= MAX_DIGITS;
}

/** A field as numbers. In its columns a row is a scaled number, or a boxed Numeric. */
class NumberField {
  private readonly converted = new Scratch((length) => new Column(length));

  constructor(private readonly field: FieldSource) {}

  readEvent(event: Fields): Numeric | undefined {
    const value = this.field.valueIn(event);
    return value === undefined ? undefined : this.convert(value);
  }

  /** No row of the batch is missing the field. */
  read(batch: Batch, faults: Faults): Column {
    const { rows } = batch;
    const column = this.field.columnIn(batch);
    const { kinds } = column;
    let plain = 0;
    while (plain < rows.length && kinds[rows[plain] as number] === Kind.number) {
      plain++;
    }
    if (plain === rows.length) {
      return column;
    }
    const into = this.converted.atLeast(batch.events.length);
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      if (kinds[row] === Kind.number) {
        into.kinds[row] = Kind.number;
        into.units[row] = column.units[row] as number;
        into.scales[row] = column.scales[row] as number;
      } else if (kinds[row] !== Kind.text || !readPlainNumber(column, row, into)) {
        try {
          into.set(row, this.convert(column.value(row) as Value));
        } catch (error) {
          faults.add(row, error);
        }
      }
    }
    return into;
  }

  private convert(value: Value): Numeric {
    return typeof value === 'number' ? value : expectNumber(value, this.field.subject);
  }
}

export function numberReader({ field, where }: Source): Reader<Numeric, Column> {
  const numbers = new NumberField(field);
  return {
    readEvent: (event) => (where.passes(event) ? numbers.readEvent(event) : undefined),
    read(batch, faults) {
      const taken = field.select(where.select(batch, faults));
      return { rows: taken.rows, values: numbers.read(taken, faults) };
    },
  };
}

export type Weighted<Part> = readonly [value: Part, weight: Part];

/** A value with no weight is skipped, but must be a number all the same. */
export function weightedReader(source: Source): Reader<Weighted<Numeric>, Weighted<Column>> {
  const numbers = numberReader(source);
  const weight = source.weight as FieldSource;
  const weights = new NumberField(weight);
  return {
    readEvent(event) {
      const value = numbers.readEvent(event);
      const weighing = value === undefined ? undefined : weights.readEvent(event);
      return weighing === undefined ? undefined : [value as Numeric, weighing];
    },
    read(batch, faults) {
      const { rows, values } = numbers.read(batch, faults);
      const taken = weight.select(withRows(batch, rows));
      return { rows: taken.rows, values: [values, weights.read(taken, faults)] };
    },
  };
}
