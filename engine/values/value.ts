import type { Decimal } from './decimal';

/** A double stands for the shortest decimal that prints it; a number with more digits is a Decimal. */
export type Numeric = number | Decimal;

export type Scalar = null | boolean | string | Numeric;

export type Value = Scalar | Value[] | Fields;

/** An event or a result. */
export interface Fields {
  [name: string]: Value;
}
