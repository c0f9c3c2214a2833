import { finish } from '../sliced';
import { remotesNamed, Rig, type Source } from '../testing/rig';

import { readAnswer, UnusableAnswer } from './answer';

const SUM = { name: 'sum', op: 'sum', field: 'v', defaultValue: -1 } as const;
const LEAF = { name: 'endpoint', key: 'id' };
const REGION = { name: 'region', key: 'region' };
const NETWORK = { name: 'network', key: 'network' };
const ALL = { name: 'all' };

const backEnd = (change: Partial<Source> = {}) =>
  new Rig({ stream: 's', levels: [LEAF, REGION, NETWORK], kpis: [SUM], ...change });
const frontEnd = (merge: Source['merge'] = {}, levels: Source['levels'] = [REGION, NETWORK, ALL]) =>
  new Rig({ levels, kpis: [SUM], merge: { remotes: remotesNamed('east', 'west'), ...merge } });

const east = backEnd().send({ id: 1, region: 'A', network: 'N', v: 1 }, { id: 2, region: 'B', network: 'N', v: 2 });
const west = backEnd().send({ id: 3, region: 'B', network: 'N', v: 4 }, { id: 4, region: 'C', network: 'M', v: 8 });

const missingOf = (rig: Rig) =>
  Object.fromEntries(rig.nodes.map(({ id, kpis, missing }) => [id, [kpis.sum, ...missing]]));

describe('a silent back end', () => {
  test('takes the value, and the default, from the nodes that it feeds, until it answers again', async () => {
    const front = await frontEnd().merge({ east, west });
    const whole = missingOf(front);
    expect(whole).toEqual({ '': [15], M: [8], N: [7], A: [1], B: [6], C: [8] });
    expect(missingOf(await front.merge({ east, west: null }))).toEqual({
      '': [null, 'west'],
      M: [null, 'west'],
      N: [null, 'west'],
      A: [1],
      B: [null, 'west'],
      C: [null, 'west'],
    });
    expect(missingOf(await front.merge({ east, west }))).toEqual(whole);
  });

  test('takes it from all nodes if it has never answered, even before it is first asked', async () => {
    const front = frontEnd();
    expect(missingOf(front)).toEqual({ '': [null, 'east', 'west'] });
    expect(missingOf(await front.merge({ east, west: null }))).toEqual({
      '': [null, 'west'],
      N: [null, 'west'],
      A: [null, 'west'],
      B: [null, 'west'],
    });
  });

  test('leaves partial totals with allowPartial, without its outdated values', async () => {
    const front = await frontEnd({ allowPartial: true }).merge({ east, west });
    front.settle();
    expect(missingOf(await front.merge({ east, west: null }))).toMatchObject({
      '': [3, 'west'],
      A: [1],
      B: [2, 'west'],
    });
  });

  test('is named by the front end above its front end', async () => {
    const middle = frontEnd({ allowPartial: true });
    const top = frontEnd({ remotes: remotesNamed('middle') });
    await middle.merge({ east, west: null });
    expect(missingOf(await top.merge({ middle })).A).toEqual([null, 'middle/west']);
    (await middle.merge({ east, west })).settle();
    await middle.merge({ east, west: null });
    expect(missingOf(await top.merge({ middle }))).toMatchObject({ A: [1], B: [null, 'middle/west'] });
  });
});

test('a node goes when no back end gives it any more', async () => {
  const front = await frontEnd().merge({ east, west });
  front.settle();
  expect((await front.merge({ east, west: backEnd() })).values('region')).toEqual({ A: 1, B: 2 });
});

test('without mergeResult each back end keeps its own rows, and a silent one affects only those', async () => {
  const front = await frontEnd({ mergeResult: false }).merge({ east, west });
  expect(front.values('region')).toEqual({ 'east/A': 1, 'east/B': 2, 'west/B': 4, 'west/C': 8 });
  expect(front.node('region', 'west/B')).toMatchObject({
    key: 'B',
    remote: 'west',
    path: [{ id: 'west/' }, { id: 'west/N' }],
  });
  expect((await front.merge({ east, west: null })).values('all')).toEqual({ 'east/': 3, 'west/': null });
  expect((await frontEnd({ mergeResult: false }).merge({ east, west: null })).values('all')).toEqual({
    'east/': 3,
    'west/': null,
  });
});

describe('limitResult', () => {
  test('keeps the listed keys, with the default for one that nothing feeds, and totals only those', async () => {
    const front = await frontEnd({ limitResult: { level: 'network', keys: ['N', 'Z'] } }).merge({ east, west });
    expect([front.values('network'), front.values('all')]).toEqual([{ N: 7, Z: -1 }, { '': 7 }]);
  });

  test("follows the keys that the front end's own level holds", async () => {
    const front = await frontEnd({ limitResult: true }, [REGION, { ...NETWORK, stream: 'networks' }, ALL]).merge({
      east,
      west,
    });
    expect(front.values('network')).toEqual({});
    expect(front.sendTo('networks', { network: 'M' }, { network: 'Z' }).values('network')).toEqual({ M: 8, Z: -1 });
    expect(front.sendTo('networks', { network: 'N' }).values('all')).toEqual({ '': 15 });
  });
});

test('a leaf that two regions share counts once in the network that the front end puts both in', async () => {
  const shared = backEnd({ levels: [LEAF, REGION] }).send({ id: 1, region: ['A', 'B'], v: 5 });
  const front = frontEnd({ remotes: remotesNamed('shared') }, [{ ...REGION, stream: 'regions' }, NETWORK]);
  await front.sendTo('regions', { region: 'A', network: 'N' }, { region: 'B', network: 'N' }).merge({ shared });
  expect([front.values('region'), front.values('network')]).toEqual([{ A: 5, B: 5 }, { N: 5 }]);
});

test('the leaves themselves can be asked for, or the root alone', async () => {
  expect((await frontEnd({}, [LEAF, REGION]).merge({ east, west })).values('endpoint')).toEqual({
    1: 1,
    2: 2,
    3: 4,
    4: 8,
  });
  expect((await frontEnd({}, [ALL]).merge({ east, west })).values('all')).toEqual({ '': 15 });
});

test('a stream lists back ends and drops them', async () => {
  const front = frontEnd({ remotes: [], stream: 'remotes' });
  const listing = (name: string) => ({ name, url: `https://${name}.example.com`, secret: 'edge' });
  await front.sendTo('remotes', listing('east'), listing('west')).merge({ east, west });
  expect(front.values('all')).toEqual({ '': 15 });
  expect(front.sendTo('remotes', { name: 'west', removed: true }).values('all')).toEqual({ '': 3 });
  expect(() => front.sendTo('remotes', { name: 'x', url: 'ftp://x', secret: 'edge' })).toThrow('url: expected an http');
  expect(() => front.sendTo('remotes', { name: 'x' })).toThrow('it needs "url" and "secret"');
});

test.each<[Partial<Source>, string]>([
  [{ kpis: [{ ...SUM, ignoreValues: [-1] }] }, 'it defines the KPI "sum" otherwise'],
  [{ kpis: [{ ...SUM, name: 'total' }] }, 'it has no KPI "sum"'],
  [{ levels: [LEAF, NETWORK] }, 'it has no level "region" below "network"'],
  [{ levels: [LEAF, REGION] }, 'it gives no level "network"'],
  [{ levels: [LEAF, { ...REGION, key: ['a', 'b'] }, NETWORK] }, 'has 2 parts, not 1'],
])('a back end that is defined otherwise is refused: %j', async (change, reason) => {
  await expect(frontEnd().merge({ east: backEnd(change) })).rejects.toThrow(reason);
});

test.each([
  ['a cycle', { parents: [1] }],
  ['a level that is not there', { node: { level: 9, id: 'x', label: null, row: null } }],
  [
    'states that are none',
    { tally: { leaves: 1, stale: 0, naming: 1, newest: null, gave: [], ignored: [], missing: [], states: 'AAAA' } },
  ],
])('an answer with %s is refused', async (_, damage) => {
  const front = frontEnd();
  const answer = await east.answerTo(front);
  Object.assign(answer.cells[1]!, damage);
  expect(() => finish(readAnswer(front.topology.plan, 'east', answer))).toThrow(UnusableAnswer);
});
