import fc from 'fast-check';

import { Timers } from './timers';

test('after any settings and cancellations, timers fire by time and then id', () => {
  const setting = fc.tuple(fc.nat(15), fc.oneof(fc.nat(8), fc.constant(Infinity)));
  fc.assert(
    fc.property(fc.array(setting, { size: 'large' }), (settings) => {
      const items = Array.from({ length: 16 }, (_, id) => ({ id, timerIndex: -1 }));
      const timers = new Timers();
      settings.forEach(([id, atMs]) => timers.set(items[id], atMs));
      const fired = [];
      for (let item = timers.next; item; item = timers.next) {
        fired.push([item.id, timers.nextMs]);
        timers.set(item, Infinity);
      }
      const expected = [...new Map(settings)].filter(([, atMs]) => atMs !== Infinity);
      expect(fired).toEqual(expected.sort((one, other) => one[1] - other[1] || one[0] - other[0]));
    }),
    { seed: 1 }
  );
});
