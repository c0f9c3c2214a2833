import { type Batch, withRows } from '../../batch/batch';
import { Column, Kind } from '../../batch/column';
import type { Faults } from '../../batch/faults';
import { expectNumber } from '../../values/expect';
import { ScaledNumber } from '../../values/scaled-number';
import type { Fields, Numeric, Value } from '../../values/value';

import { areNumbers, type FieldSource } from './field-source';
import type { InputReader, InputSource } from './reader';
import { Scratch } from './scratch';

const parsed = new ScaledNumber();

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
    const { kinds, spans, source } = column;
    if (areNumbers(column, rows)) {
      return column;
    }
    const into = this.converted.atLeast(batch.events.length);
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      if (kinds[row] === Kind.number) {
        into.kinds[row] = Kind.number;
        into.units[row] = column.units[row] as number;
        into.scales[row] = column.scales[row] as number;
      } else if (
        kinds[row] === Kind.text &&
        parsed.parse(source.bytes, spans[2 * row] as number, spans[2 * row + 1] as number)
      ) {
        // CSV has many of its numbers as text, such as 12.50.
        into.kinds[row] = Kind.number;
        into.units[row] = parsed.units;
        into.scales[row] = parsed.scale;
      } else {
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

export function numberReader({ field, where }: InputSource): InputReader<Numeric, Column> {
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
export function weightedReader(source: InputSource): InputReader<Weighted<Numeric>, Weighted<Column>> {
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
