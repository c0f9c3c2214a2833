import { msToNanos } from '../time/instant';
import { Rejection } from '../values/errors';
import type { Fields } from '../values/value';

import { Leaves } from './rollup/leaves';
import { Rig, type Source } from './testing/rig';

const KPIS: Source['kpis'] = [{ name: 'sum', op: 'sum', field: 'v' }];
const LEAF = { name: 'endpoint', key: 'id' };
const SUB = { name: 'sub', key: 'sub' };
const REGION = { name: 'region', key: 'region' };
const ALL = { name: 'all' };

const rigOf = (...levels: Source['levels']) => new Rig({ stream: 's', levels, kpis: KPIS });

describe('a leaf', () => {
  const sendAt = (rig: Rig, offsetMs: number, data: Fields) =>
    rig.take('s', [{ data, time: msToNanos(rig.nowMs + offsetMs) }]);

  test('holds its newest values by event time', () => {
    const rig = rigOf(LEAF, ALL);
    sendAt(rig, -10, { id: 1, v: 2 });
    sendAt(rig, -20, { id: '1', v: 1 });
    expect(rig.values('endpoint')).toEqual({ 1: 2 });
  });

  test('is not frozen by a time in the future, nor by a clock that was put back', () => {
    const rig = rigOf(LEAF, ALL);
    sendAt(rig, 86_400_000, { id: 1, v: 1 });
    rig.nowMs += 1000;
    sendAt(rig, -500, { id: 1, v: 2 });
    expect(rig.values('all')).toEqual({ '': 2 });
    rig.nowMs -= 3_600_000;
    sendAt(rig, 0, { id: 1, v: 3 });
    expect(rig.values('all')).toEqual({ '': 3 });
  });

  test('needs its key, but goes under "(none)" if it names no parent', () => {
    const rig = rigOf(LEAF, SUB, ALL);
    expect(() => rig.send({ v: 1 })).toThrow(new Rejection('the result has no "id" to name its endpoint'));
    expect(rig.send({ id: 1, v: 4 }).node('sub', '')).toMatchObject({ label: '(none)', kpis: { sum: 4 } });
  });

  test('moves, and the node that it leaves empty goes', () => {
    const rig = rigOf(LEAF, SUB, ALL).send({ id: 1, sub: 'A', v: 1 });
    rig.settle();
    expect(rig.send({ id: 1, sub: 'B', v: 1 }).values('sub')).toEqual({ B: 1 });
  });

  test('is removed by a result that passes removeWhen, and an older one does not bring it back', () => {
    const rig = rigOf({ ...LEAF, removeWhen: 'gone' }, ALL);
    sendAt(rig, -30, { id: 1, v: 1 });
    sendAt(rig, -10, { id: 1, gone: true });
    sendAt(rig, -20, { id: 1, v: 2 });
    expect(rig.nodes).toMatchObject([{ level: 'all', leaves: 0, kpis: { sum: null } }]);
  });
});

test('compound keys are shown joined by dots, and never collide', () => {
  const rig = rigOf({ name: 'leaf', key: ['a', 'b'], label: 'title' }, ALL);
  rig.send({ a: '1.2', b: '3', v: 1, title: 'One' }, { a: 1, b: '2.3', v: 2 });
  expect(rig.nodes.slice(1).map(({ key, label, kpis }) => [key, label, kpis.sum])).toEqual([
    ['1.2.3', '1.2.3', 2],
    ['1.2.3', 'One', 1],
  ]);
});

test('a name that two regions both use gives each only its own leaves', () => {
  const rig = rigOf(LEAF, SUB, REGION).send(
    { id: 1, sub: 'north', region: 'A', v: 1 },
    { id: 2, sub: 'north', region: 'B', v: 2 }
  );
  expect(rig.values('region')).toEqual({ A: 1, B: 2 });
  expect(rig.values('sub')).toEqual({ north: 3 });
});

test('a leaf with several parents counts once where the paths rejoin', () => {
  const rig = rigOf(LEAF, SUB, REGION).send(
    { id: 1, sub: ['A', 'B', 'A'], region: 'R', v: 5 },
    { id: 2, sub: 'B', region: 'R', v: 1 }
  );
  expect(rig.values('sub')).toEqual({ A: 5, B: 6 });
  expect(rig.node('region', 'R')).toMatchObject({ kpis: { sum: 6 }, leaves: 2, children: 2 });
  expect(() => rig.send({ id: 3, sub: Array.from({ length: 101 }, (_, index) => index) })).toThrow(
    'more than 100 parents'
  );
});

describe('a level with a stream of its own', () => {
  const subs = { ...SUB, stream: 'subs', ownKey: 'id', label: 'title' };

  test('moves a branch with one event, and has nodes with no leaves', () => {
    const rig = rigOf(LEAF, subs, REGION, ALL).send({ id: 1, sub: 'A', v: 1 }, { id: 2, sub: 'A', v: 2 });
    expect(rig.node('all')).toMatchObject({ kpis: { sum: 3 }, children: 1 });
    rig.sendTo('subs', { id: 'A', region: 'R', title: 'Alps' }, { id: 'B', region: 'Q' });
    expect(rig.values('region')).toEqual({ Q: null, R: 3 });
    expect(rig.node('endpoint', '1')?.path.map(({ label }) => label)).toEqual(['all', 'R', 'Alps']);
    expect(rig.sendTo('subs', { id: 'A', region: 'Q' }).values('region')).toEqual({ Q: 3 });
  });

  test('can place the leaves themselves, from an inventory', () => {
    const rig = rigOf({ ...LEAF, stream: 'inventory' }, SUB).send({ id: 1, v: 4 });
    rig.sendTo('inventory', { id: 1, sub: 'A' }, { id: 2, sub: 'A' });
    expect(rig.node('sub', 'A')).toMatchObject({ kpis: { sum: 4 }, leaves: 1, children: 2 });
  });

  test('can be the stream of the leaves, so that leaves lie below each other', () => {
    const rig = rigOf({ ...LEAF, stream: 's', parent: 'boss' }).send(
      { id: 3, boss: 2, v: 4 },
      { id: 2, boss: 1, v: 2 },
      { id: 1, v: 1 }
    );
    expect(rig.values('endpoint')).toEqual({ 1: 7, 2: 6, 3: 4 });
  });

  test('rejects a cycle and names it', () => {
    const rig = rigOf(LEAF, { ...subs, parent: 'up' }).send({ id: 1, sub: 'C', v: 1 });
    rig.sendTo('subs', { id: 'C', up: 'B' }, { id: 'B', up: 'A' });
    expect(() => rig.sendTo('subs', { id: 'A', up: 'C' })).toThrow(
      new Rejection('a sub cannot lie below itself: A → C → B → A')
    );
    expect(() => rig.sendTo('subs', { id: 'A', up: 'A' })).toThrow('A → A');
    expect(rig.values('sub')).toEqual({ A: 1, B: 1, C: 1 });
  });

  test('links a node to nothing if its parent key is ignored, which all KPIs must agree on', () => {
    const rig = rigOf(LEAF, subs, REGION, ALL);
    const ignoring = { ...KPIS[0]!, ignoreValues: [{ field: 'region', value: -1 }] };
    rig.edit({ kpis: [ignoring] });
    rig
      .sendTo('subs', { id: 'A', region: 'R' }, { id: 'B', region: -1 })
      .send({ id: 1, sub: 'A', v: 1 }, { id: 2, sub: 'B', v: 2 });
    expect([rig.values('sub'), rig.values('region'), rig.values('all')]).toEqual([{ A: 1, B: 2 }, { R: 1 }, { '': 1 }]);
    expect(() => rig.edit({ kpis: [ignoring, { name: 'n', op: 'count' }] })).toThrow('"n" and "sum" differ');
  });

  test('loses a node by removal: at once if it is empty, and with all below it only if that is asked for', async () => {
    const rig = rigOf(LEAF, subs, REGION).sendTo(
      'subs',
      { id: 'A', region: 'R' },
      { id: 'B', region: 'R' },
      { id: 'C', region: 'Q' }
    );
    rig.send({ id: 1, sub: 'A', v: 1 }, { id: 2, sub: 'C', v: 2 });
    await rig.remove('sub', 'B');
    await expect(rig.remove('region', 'R')).rejects.toMatchObject({ kind: 'conflict' });
    await rig.remove('region', 'R', true);
    rig.restart();
    expect(rig.nodes.map(({ id }) => id)).toEqual(['Q', 'C', '2']);
  });
});

describe('an edit', () => {
  const filled = () =>
    rigOf(LEAF, SUB).send(
      { id: 1, serial: 'x', sub: 'A', region: 'R', v: 1, w: 10 },
      { id: 2, serial: 'y', sub: 'A', region: 'Q', v: 2, w: 'n/a!' }
    );

  test('computes new KPIs and levels from the leaves that are there, and counts what it cannot read as ignored', () => {
    const rig = filled();
    rig.edit({ levels: [LEAF, REGION, ALL], kpis: [...KPIS, { name: 'w', op: 'sum', field: 'w' }] });
    expect(rig.values('region', 'sum')).toEqual({ Q: 2, R: 1 });
    expect(rig.node('all')).toMatchObject({ kpis: { w: 10 }, coverage: { w: { gave: 1, ignored: 1 } } });
  });

  test('of the key files the leaves anew', () => {
    const rig = filled();
    rig.commit();
    rig.edit({ levels: [{ ...LEAF, key: 'serial' }, SUB] });
    rig.restart();
    expect(rig.values('endpoint')).toEqual({ x: 1, y: 2 });
    expect(rig.topology.size).toBe(2);
  });

  test('that makes a level recursive drops the row that would close a cycle', () => {
    const rig = rigOf(LEAF, { ...SUB, stream: 'subs' }).send({ id: 1, sub: 'A', v: 1 });
    rig.sendTo('subs', { sub: 'A', up: 'B' }, { sub: 'B', up: 'A' });
    rig.edit({ levels: [LEAF, { ...SUB, stream: 'subs', parent: 'up' }] });
    expect(rig.values('sub')).toEqual({ A: 1, B: 1 });
  });
});

describe('a pass', () => {
  const large = () =>
    rigOf(LEAF, SUB, ALL).send(...Array.from({ length: 2000 }, (_, id) => ({ id, sub: id % 2, v: 1 })));

  test.each([
    ['nothing for a sum', KPIS, 0, 1999],
    ['only its neighbours for the holder of a maximum', [{ name: 'most', op: 'max' as const, field: 'v' }], 32, 1],
  ])('after a change to one leaf, adds up again %s', (_, kpis, leaves, result) => {
    const rig = large();
    rig.edit({ kpis });
    rig.settle();
    const added = jest.spyOn(Leaves.prototype, 'read');
    rig.send({ id: 7, sub: 1, v: 0 }).settle();
    // The leaf itself is read in its new version and in its old one.
    expect(added.mock.calls.flatMap(([run]) => run.slots)).toHaveLength(2 + leaves);
    added.mockRestore();
    expect(rig.values('all')).toEqual({ '': result });
  });

  test('stops at its budget, and a reader never sees a moving leaf twice or not at all', async () => {
    const rig = large();
    const { topology } = rig;
    const totals: Array<Promise<unknown>> = [];
    for (let slice = 0; topology.settle(0, 50) && slice < 5000; slice++) {
      if (slice < 600) {
        rig.send({ id: slice, sub: (slice + 1) % 2, v: 1 });
        totals.push(
          topology.ask(function* ({ rollup }) {
            return rollup.graph.root.tree?.leaves;
          })
        );
      }
    }
    expect(totals).toHaveLength(600);
    expect(new Set(await Promise.all(totals))).toEqual(new Set([2000]));
  });
});
