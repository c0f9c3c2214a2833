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
