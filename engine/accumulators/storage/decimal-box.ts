import { Decimal } from '../../values/decimal';

import type { BoxCodec } from './boxes';

const SHORT = 2n ** 160n;
const NEGATIVE_SHORT = -SHORT;

export const DECIMAL_BOX: BoxCodec<Decimal> = {
  save: ({ units, scale }) => [units, scale],
  load(stored) {
    const [units, scale] = stored as [bigint | number, number];
    return new Decimal(BigInt(units), scale);
  },
  // Two objects and the digits, which are counted only where they are many.
  bytesOf: ({ units }) => 64 + (units < SHORT && units > NEGATIVE_SHORT ? 16 : units.toString(16).length >> 1),
};
