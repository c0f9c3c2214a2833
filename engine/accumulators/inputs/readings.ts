import { Column, Kind } from '../../batch/column';
import { Decimal } from '../../values/decimal';
import { Rejection } from '../../values/errors';
import { excerptOfText } from '../../values/excerpt';
import { compareNumbers, numberText } from '../../values/numbers';
import type { Numeric } from '../../values/value';

import { numberReader } from './numbers';
import { conditionReader } from './presence';
import type { InputReader, InputSource } from './reader';
import { Scratch } from './scratch';

/** A number that no counter can show would pass for a reset or an overflow, and so for a large growth. */
export function counterReader(source: InputSource): InputReader<Numeric, Column> {
  const { field, wrap } = source;
  const numbers = numberReader(source);
  const modulus = wrap && new Decimal(1n << BigInt(wrap), 0);
  const unitsLimit = 2 ** (wrap ?? Infinity);
  const rule = modulus ? `a counter of ${wrap} bits is from 0 to ${modulus.units - 1n}` : 'a counter is never negative';

  function checked(value: Numeric): Numeric {
    const isNegative = typeof value === 'number' ? value < 0 : value.units < 0n;
    if (isNegative || (modulus && compareNumbers(value, modulus) >= 0)) {
      throw new Rejection(`${field.subject} is ${excerptOfText(numberText(value))}, but ${rule}`);
    }
    return value;
  }

  return {
    readEvent(event) {
      const value = numbers.readEvent(event);
      return value === undefined ? undefined : checked(value);
    },
    read(batch, faults) {
      const input = numbers.read(batch, faults);
      const { rows, values } = input;
      const { kinds, units } = values;
      for (let at = 0; at < rows.length; at++) {
        const row = rows[at] as number;
        const isPlain =
          kinds[row] === Kind.number && (units[row] as number) >= 0 && (units[row] as number) < unitsLimit;
        try {
          // A row that is no number has its fault already, and may hold an earlier batch's value.
          if (!isPlain && faults.reasonFor(row) === undefined) {
            checked(values.value(row) as Numeric);
          }
        } catch (error) {
          faults.add(row, error);
        }
      }
      return input;
    },
  };
}

/** Takes every event that has the field, as 1 if it passes `where` and otherwise as 0. */
export function switchReader(source: InputSource): InputReader<Numeric, Column> {
  const condition = conditionReader(source);
  const levels = new Scratch((length) => new Column(length));
  return {
    readEvent(event) {
      const passes = condition.readEvent(event);
      return passes === undefined ? undefined : Number(passes);
    },
    read(batch, faults) {
      const { rows, values: flags } = condition.read(batch, faults);
      const values = levels.atLeast(batch.events.length);
      for (let at = 0; at < rows.length; at++) {
        const row = rows[at] as number;
        values.kinds[row] = Kind.number;
        values.units[row] = flags[row] as number;
      }
      return { rows, values };
    },
  };
}
