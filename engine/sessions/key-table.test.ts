import fc from 'fast-check';

import { KeyTable } from './key-table';

test('after any puts and deletions, through growing and shrinking, it holds what a Map holds', () => {
  const keys = Array.from({ length: 300 }, (_, index) =>
    index === 0 ? '' : `k${index}\u6c34`.repeat(1 + (index % 3))
  );
  const run = fc.record({ isPut: fc.boolean(), from: fc.nat(299), length: fc.nat(300) });
  fc.assert(
    fc.property(fc.array(run), (runs) => {
      const table = new KeyTable();
      const model = new Map();
      for (const { isPut, from, length } of runs) {
        for (const key of keys.slice(from, from + length)) {
          if (isPut) {
            table.put(model.set(key, { key, from }).get(key));
          } else {
            table.delete(key);
            model.delete(key);
          }
        }
        expect(table.size).toBe(model.size);
        expect(keys.filter((key) => table.get(key) !== model.get(key))).toEqual([]);
      }
    }),
    { seed: 1 }
  );
});

// About 30 pairs of these share all 32 bits of a hash, whatever the seed.
test('tells keys with equal hashes apart, and guesses nearly all of them', () => {
  const items = Array.from({ length: 500_000 }, (_, index) => ({ key: `${Math.imul(index, 2654435761)}/${index}` }));
  const table = new KeyTable();
  items.forEach((item) => table.put(item));
  const wronglyGuessed = table.guess(items.map(({ key }) => key)).filter((item, index) => item !== items[index]);
  expect(wronglyGuessed.length).toBeGreaterThan(0);
  expect(wronglyGuessed.length).toBeLessThan(200);
  expect(items.filter((item) => table.get(item.key) !== item)).toEqual([]);

  items.forEach(({ key }, index) => index % 2 === 0 && table.delete(key));
  expect(items.filter((item, index) => table.get(item.key) !== (index % 2 === 0 ? undefined : item))).toEqual([]);
});
