import fc from 'fast-check';

import { decode, encode } from '../../store/encoding';
import type { Stored } from '../../values/stored';
import { Rig, type Source } from '../testing/rig';

const KPIS: Source['kpis'] = [{ name: 'sum', op: 'sum', field: 'v' }];
const rigOf = (key: string | string[] = 'id') =>
  new Rig({ stream: 's', levels: [{ name: 'leaf', key }, { name: 'all' }], kpis: KPIS });

test('the rows of format 1 replay, also those from before an edit of the key', () => {
  const entry = (key: string, data: object): Stored => [`/${key}`, [JSON.stringify(data), 5n, 7, null]];
  const rig = rigOf(['a', 'b']);
  rig.log.push(
    [entry('x', { id: 'x', v: 100 }), ['gone/k', ['{}', 0n, 0, null]]],
    [['/x', null], entry('["1","2"]', { a: 1, b: 2, v: 1 }), entry('["1","3"]', { a: 1, b: 3, v: 2 })],
    [entry('["1","2"]', { a: 1, b: 2, v: 4 }), entry('["9","9"]', { a: 9, b: 9, v: 8 })],
    [['/["9","9"]', null]]
  );
  rig.restart();
  expect(rig.values('leaf')).toEqual({ '["1","2"]': 4, '["1","3"]': 2 });
  expect(rig.node('all')?.updatedAt).toBe('1970-01-01T00:00:00.000000005Z');
  expect([...rig.topology.takeChanges()]).toEqual([]);
});

test('a snapshot that is taken amid changes and passes replays to the same leaves', () => {
  const id = fc.constantFrom(...'abcdefghijklmnopqrstuvwxyzé漢');
  const step = fc.oneof(
    { arbitrary: fc.record({ id, v: fc.nat(99), pad: fc.constantFrom(0, 5, 300, 3000) }), weight: 6 },
    fc.record({ remove: id }),
    fc.constantFrom('slice' as const, 'commit' as const, 'edit' as const)
  );
  const steps = fc.array(step, { maxLength: 150, size: 'max' });
  fc.assert(
    fc.property(steps, steps, (before, during) => {
      const rig = rigOf();
      const expected: Record<string, number> = {};
      let snapshot: Iterator<{ content: Stored }> | undefined;
      const extend = () => {
        rig.commit();
        const next = snapshot?.next();
        return next && !next.done && rig.log.push(next.value.content);
      };
      const play = (each: (typeof before)[number]) => {
        if (each === 'slice') {
          rig.topology.settle(rig.nowMs, 3);
        } else if (each === 'commit') {
          extend();
        } else if (each === 'edit') {
          rig.edit({});
          snapshot &&= rig.topology.snapshot();
        } else if ('remove' in each) {
          rig.topology.remove([{ key: each.remove }]);
          delete expected[each.remove];
        } else {
          rig.send({ ...each, pad: 'ü'.repeat(each.pad) });
          expected[each.id] = each.v;
        }
      };
      before.forEach(play);
      rig.commit();
      rig.log.length = 0;
      snapshot = rig.topology.snapshot();
      during.forEach(play);
      while (extend()) {
        continue;
      }
      expect(rig.values('leaf')).toEqual(expected);
      rig.log.forEach((content, at) => (rig.log[at] = decode(encode(content))));
      rig.restart();
      expect(rig.values('leaf')).toEqual(expected);
    }),
    { seed: 1, numRuns: 60 }
  );
});
