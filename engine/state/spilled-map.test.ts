import { tmpdir } from 'node:os';

import fc from 'fast-check';

import { spillSpaceIn } from '../partition/spill-files';

import { SpilledMap } from './spilled-map';

const space = spillSpaceIn(tmpdir(), { spillAboveKb: 0 }, (message) => {
  throw new Error(message);
});

const step = fc.tuple(
  fc.constantFrom('put', 'put', 'take', 'go on', 'begin'),
  fc.nat(599),
  fc.integer({ min: 1, max: 300 })
);

it('holds what a Map holds, and a rewrite gives each entry that stays throughout, and no outdated one', () => {
  fc.assert(
    fc.property(fc.array(step, { minLength: 30, maxLength: 60 }), (steps) => {
      const [map, model] = [new SpilledMap(space), new Map<string, number>()];
      let [rewrite, unseen] = [map.rewrite(), new Set<string>()];
      steps.forEach(([action, first, count], value) => {
        const keys = Array.from({ length: count }, (_, index) => `key ${(first + index) % 600}`);
        if (action === 'begin') {
          [rewrite, unseen] = [map.rewrite(), new Set(model.keys())];
        } else if (action === 'go on') {
          for (let left = count; left > 0; left--) {
            const { done, value: [key, given] = [] } = rewrite.next();
            expect(done ? unseen.size : given).toBe(done ? 0 : model.get(key));
            unseen.delete(key);
          }
        } else {
          expect(keys.map((key) => map.take(key))).toEqual(keys.map((key) => model.get(key)));
          keys.forEach((key) => [model.delete(key), unseen.delete(key)]);
        }
        if (action === 'put') {
          map.add(keys.map((key) => [key, value]));
          keys.forEach((key) => model.set(key, value));
        }
      });
      expect(map.size).toBe(model.size);
      expect(new Map(map.rewrite())).toEqual(model);
    }),
    { seed: 1, numRuns: 15 }
  );
});
