import { nodeQuerySchema } from '../model/api/topologies';

import { partialsOf } from './merge/partials';
import { listNodes } from './read/listing';
import { reportsToRemove } from './read/removal';
import type { Views } from './read/views';
import type { Allowance, Sliced } from './sliced';
import { Rig } from './testing/rig';

const LEAVES = 3000;
const PADDING = 1000;

const emptyRig = () =>
  new Rig({
    stream: 's',
    levels: [{ name: 'leaf', key: 'id' }, { name: 'sub', key: 'sub' }, { name: 'all' }],
    kpis: [{ name: 'sum', op: 'sum', field: 'v' }],
  });

function fill(rig: Rig, subOf: (id: number) => number, { from = 0, padding = 0 } = {}) {
  const pad = 'x'.repeat(padding);
  const results = Array.from({ length: LEAVES }, (_, at) => ({ id: from + at, sub: subOf(from + at), v: 1, pad }));
  rig.take(
    's',
    results.map((data) => ({ data, time: 0n }))
  );
  rig.commit();
  return rig;
}

function settledBytes(rig: Rig) {
  rig.settle();
  return rig.topology.bytes;
}

test('memory follows the leaves that are held, however often they change', async () => {
  const rig = emptyRig();
  const once = settledBytes(fill(rig, () => 0, { padding: PADDING }));
  expect(once).toBeGreaterThan(LEAVES * PADDING);
  for (let round = 0; round < 5; round++) {
    expect(settledBytes(fill(rig, () => round, { padding: PADDING }))).toBeLessThan(1.3 * once);
  }
  await rig.remove('sub', '4', true);
  expect(settledBytes(rig)).toBeLessThan(once / 4);
});

test('nodes are counted, and those of new leaves before a pass has made them', () => {
  const rig = emptyRig();
  const withOwnParents = settledBytes(fill(rig, (id) => id));
  expect(withOwnParents - settledBytes(fill(emptyRig(), () => 0))).toBeGreaterThan(LEAVES * 1000);
  expect(fill(rig, (id) => id, { from: LEAVES }).topology.bytes).toBeGreaterThan(0.9 * settledBytes(rig));
});

test.each<[string, (views: Views, memory: Allowance) => Sliced<unknown>]>([
  ['a list', (views, memory) => listNodes(views, nodeQuerySchema.parse({ level: 'leaf' }), memory)],
  ['an answer', ({ rollup }, memory) => partialsOf(rollup, { levels: ['leaf'], kpis: ['sum'] }, 0n, memory)],
  ['a removal', (views, memory) => reportsToRemove(views, { level: 'sub', id: '0', below: true }, memory)],
])('%s that has no room is refused, and the topology goes on', async (_, read) => {
  const rig = fill(emptyRig(), () => 0);
  let left = 10_000;
  const grow = (bytes: number) => {
    if ((left -= bytes) < 0) {
      throw new Error('No room');
    }
  };
  await expect(rig.ask((views) => read(views, { grow }))).rejects.toThrow('No room');
  expect(rig.values('all')).toEqual({ '': LEAVES });
});
