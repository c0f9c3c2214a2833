import type { NodeQuery } from '../../model/api/topologies';
import { Rig } from '../testing/rig';

const rig = new Rig({
  stream: 's',
  levels: [
    { name: 'endpoint', key: 'id', label: 'title' },
    { name: 'sub', key: 'sub' },
    { name: 'region', key: 'region' },
  ],
  kpis: [{ name: 'sum', op: 'sum', field: 'v', defaultValue: -1 }],
}).send(
  { id: 10, sub: 'A', region: 'R', v: 3, title: 'Harbour' },
  { id: 9, sub: ['A', 'B'], region: 'R', v: 20 },
  { id: 2, sub: 'B', region: 'R', v: null },
  { id: 1, sub: 'C', region: 'Q', v: 3 }
);

test.each<[NodeQuery, string[]]>([
  [{}, ['Q', 'R']],
  [{ level: 'endpoint' }, ['1', '2', '9', '10']],
  [{ level: 'endpoint', sort: 'sum' }, ['1', '10', '9', '2']],
  [{ level: 'endpoint', sort: 'sum', order: 'desc' }, ['9', '1', '10', '2']],
  [{ parent: 'R', parentLevel: 'region' }, ['A', 'B']],
  [{ level: 'endpoint', parent: 'B' }, ['2', '9']],
  [{ search: 'r' }, ['R', '10']],
  [{ level: 'sub', key: ['C', 'A', 'Z'] }, ['A', 'C']],
  [{ level: 'endpoint', under: '{"region":["R"],"sub":["B","C"]}' }, ['2', '9']],
])('%j lists %j', async (query, ids) => {
  const { items, total } = await rig.list(query);
  expect([items.map(({ id }) => id), total]).toEqual([ids, ids.length]);
});

test('pages follow each other with no gap or repeat, through ties and leaves with no result', async () => {
  const many = new Rig({
    stream: 's',
    levels: [{ name: 'leaf', key: 'id' }],
    kpis: [{ name: 'sum', op: 'sum', field: 'v' }],
  });
  many.send(...Array.from({ length: 500 }, (_, id) => ({ id, v: id % 7 || null })));
  const query = { sort: 'sum', order: 'desc' } as const;
  const paged = [];
  for (let cursor: string | null | undefined; cursor !== null;) {
    const { items, next } = await many.list({ ...query, limit: 50, cursor });
    paged.push(...items);
    cursor = next;
  }
  expect(paged).toEqual((await many.list({ ...query, limit: 500 })).items);
  expect([paged.length, paged[0]?.kpis.sum, paged[499]?.kpis.sum]).toEqual([500, 6, null]);
});

test.each<[NodeQuery, number, string]>([
  [{ level: 'regio' }, 'notFound', 'did you mean "region"'],
  [{ sort: 'sun' }, 'invalid', 'did you mean "sum"'],
  [{ level: 'sub', parent: 'X' }, 'notFound', 'no region with the id "X"'],
  [{ parent: 'R' }, 'invalid', 'needs "parentLevel"'],
  [{ under: 'region' }, 'invalid', 'is a JSON object'],
  [{ cursor: 'nonsense' }, 'invalid', 'cursor'],
])('%j is refused', async (query, kind, text) => {
  await expect(rig.list(query)).rejects.toMatchObject({ kind, message: expect.stringContaining(text) });
});

test('a default is named as one, and a measured value that equals it is not', async () => {
  const equal = new Rig({
    stream: 's',
    levels: [{ name: 'leaf', key: 'id' }],
    kpis: [
      { name: 'sum', op: 'sum', field: 'v', defaultValue: 0 },
      { name: 'max', op: 'max', field: 'v' },
    ],
  }).send({ id: 1, v: 0 }, { id: 2, v: null });

  expect((await equal.list({})).items.map(({ kpis, defaults }) => [kpis, defaults])).toEqual([
    [{ sum: 0, max: 0 }, undefined],
    [{ sum: 0, max: null }, ['sum']],
  ]);
});

test('only a node with several parents names them', async () => {
  const { items } = await rig.list({ under: '{"region":["R"]}' });
  expect(items.flatMap(({ id, sharedBy }) => (sharedBy ? [{ id, sharedBy }] : []))).toMatchObject([
    { id: '9', sharedBy: { total: 2, parents: [{ id: 'A' }, { id: 'B' }] } },
  ]);
});

test.each([
  [undefined, ['R', 'A']],
  ['[["region","R"],["sub","B"]]', ['R', 'B']],
  ['[["sub","B"]]', ['R', 'B']],
  ['[["region","Q"],["sub","B"]]', ['R', 'B']],
  ['[["region","Q"],["sub","C"]]', ['R', 'A']],
  ['[["gone","R"],["sub","gone"]]', ['R', 'A']],
])('via %s, the path is %j', async (via, ids) => {
  const { items } = await rig.list({ level: 'endpoint', id: '9', via });
  expect(items[0].path.map(({ id }) => id)).toEqual(ids);
});
