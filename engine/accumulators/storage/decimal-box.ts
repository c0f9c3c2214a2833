import { Decimal } from '../../values/decimal';

import type { BoxCodec } from './boxes';

export const DECIMAL_BOX: BoxCodec<Decimal> = {
  save: ({ units, scale }) => [units, scale],
  load(stored) {
    const [units, scale] = stored as [bigint | number, number];
    return new Decimal(BigInt(units), scale);
  },
  // Two objects, and the digits. Past the range of a double, those of the longest square are assumed.
  bytesOf: ({ units }) => 64 + Math.min(600, Math.ceil(Math.log2(Math.abs(Number(units)) + 1) / 8)),
};
