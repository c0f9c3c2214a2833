import fc from 'fast-check';

import { packRows, unpackRows } from './packed-rows';

const cell = fc.oneof(
  fc.double(),
  fc.constantFrom(0, 127, 128, -128, -129, 32_767, 32_768, -32_769, 2 ** 31 - 1, 2 ** 31, -(2 ** 31), 2 ** 53),
  fc.integer().map((offset) => 1_717_243_200_000 + offset)
);

it('gives back every cell of the chosen rows', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(cell, cell), { maxLength: 4 }), (rows) => {
      const numbers = Float64Array.from(rows.flat());
      const slots = Int32Array.from(rows.keys()).reverse();
      const copy = new Float64Array(numbers.length);
      unpackRows({ numbers: copy, width: 2 }, packRows({ numbers, width: 2 }, slots), slots);
      expect([...copy].map((each) => each + 0)).toEqual([...numbers].map((each) => each + 0));
    }),
    { seed: 1, numRuns: 3000 }
  );
});

it('takes two bytes for times within half a minute, and none for a column of one value', () => {
  const numbers = Float64Array.from({ length: 2000 }, (_, at) => (at % 2 ? 0.1 : 1_717_243_200_000 + 10 * at));
  const slots = Int32Array.from({ length: 1000 }, (_, at) => at);
  expect(packRows({ numbers, width: 2 }, slots)).toHaveLength(18 + 2 * 1000);
});
