import fc from 'fast-check';

import { Top } from './top';

test('it keeps what a stable sort puts first', () => {
  const byValue = (one: { value: number }, other: { value: number }) => one.value - other.value;
  fc.assert(
    fc.property(fc.array(fc.nat(20), { size: 'medium' }), fc.integer({ min: 1, max: 10 }), (values, limit) => {
      const items = values.map((value, index) => ({ value, index }));
      const top = new Top(limit, byValue);
      items.forEach((item) => top.offer(item));
      expect([top.items(), top.total]).toEqual([items.toSorted(byValue).slice(0, limit), items.length]);
    }),
    { seed: 1 }
  );
});
