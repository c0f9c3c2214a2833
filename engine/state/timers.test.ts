import fc from 'fast-check';

import { Timers } from './timers';

test('after any settings and cancellations, pruned or not, timers fire by time and then id', () => {
  const setting = fc.tuple(fc.nat(15), fc.oneof(fc.nat(8), fc.constant(Infinity)));
  fc.assert(
    fc.property(fc.array(setting, { size: 'large' }), fc.boolean(), (settings, isPruned) => {
      const times = new Map();
      const timers = new Timers({ isSet: (slot, _id, atMs) => times.get(slot) === atMs });
      for (const [id, atMs] of settings) {
        times.set(id, atMs);
        if (atMs !== Infinity) {
          timers.add(id, id, atMs);
        }
      }
      timers.prune(isPruned ? -Infinity : 16);
      const expected = [...times].filter(([, atMs]) => atMs !== Infinity);
      const fired = [];
      for (let atMs = timers.nextMs; atMs < Infinity; atMs = timers.nextMs) {
        const slot = timers.takeNext();
        if (times.delete(slot)) {
          fired.push([slot, atMs]);
        }
      }
      expect(fired).toEqual(expected.sort((one, other) => one[1] - other[1] || one[0] - other[0]));
    }),
    { seed: 1 }
  );
});
