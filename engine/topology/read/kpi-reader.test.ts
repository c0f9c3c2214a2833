import { DefinitionFault } from '../../values/errors';
import { remotesNamed, Rig, type Source } from '../testing/rig';

import { takeSamples } from './sample';

const LEVELS = [{ name: 'modem', key: 'id' }, { name: 'region', key: 'region' }, { name: 'all' }];
const SUM = { name: 'sum', op: 'sum', field: 'v' } as const;
const SHARE = { name: 'share', formula: '100 * sum / total.sum', defaultValue: -1 };

const rigOf = (kpis: Source['kpis'], rest: Partial<Source> = {}) =>
  new Rig({ stream: 's', levels: LEVELS, kpis, ...rest });
const at = (id: number, region: string | string[], v: number | null) => ({ id, region, v });

describe('a share of the whole', () => {
  test('follows a change elsewhere, in lists, their order and samples', async () => {
    const rig = rigOf([{ name: 'rest', formula: 'total.share - share' }, SHARE, SUM]).send(
      at(1, 'A', 1),
      at(2, 'B', 3)
    );
    expect(rig.values('region', 'share')).toEqual({ A: 25, B: 75 });
    expect(rig.send(at(2, 'B', 7)).node('modem', '1')?.kpis).toEqual({ rest: 87.5, share: 12.5, sum: 1 });
    const { items } = await rig.list({ level: 'region', sort: 'rest', order: 'asc' });
    expect(items.map(({ id }) => id)).toEqual(['B', 'A']);
    expect((await rig.ask(takeSamples))[1]?.values).toEqual([87.5, 12.5, 1, 12.5, 87.5, 7]);
  });

  test('has a leaf with several parents in the total once, and no value while that is 0', () => {
    const rig = rigOf([SUM, SHARE]).send(at(1, ['A', 'B'], 1), at(2, 'B', 3));
    expect(rig.values('region', 'share')).toEqual({ A: 25, B: 100 });
    expect(rig.send(at(2, 'B', -1)).values('region', 'share')).toEqual({ A: -1, B: -1 });
  });

  test('can be of a KPI over a level', () => {
    const kpis = [SUM, { name: 'ofMost', formula: 'sum / total.most' }] as Source['kpis'];
    const rig = rigOf([...kpis, { name: 'most', over: 'region', op: 'max', field: 'sum' }]);
    expect(rig.send(at(1, 'A', 1), at(2, 'B', 3), at(3, 'B', 1)).values('modem', 'ofMost')).toEqual({
      1: 0.25,
      2: 0.75,
      3: 0.25,
    });
  });

  test('is of all back ends, and is withheld on every node while one is missing', async () => {
    const [east, west] = [rigOf([SUM]).send(at(1, 'A', 1)), rigOf([SUM]).send(at(2, 'B', 3), at(3, 'C', 1))];
    const frontOf = (settings: object) =>
      new Rig({
        levels: LEVELS.slice(1),
        kpis: [SHARE, SUM],
        merge: { remotes: remotesNamed('east', 'west'), ...settings },
      }).merge({ east, west });
    const front = await frontOf({});
    expect(front.values('region')).toEqual({ A: 20, B: 60, C: 20 });
    await front.merge({ east, west: null });
    expect(front.node('region', 'A')).toMatchObject({ kpis: { sum: 1, share: null }, missing: ['west'] });
    const partial = await (await frontOf({ allowPartial: true })).merge({ east, west: null });
    expect(partial.node('region', 'A')).toMatchObject({ kpis: { share: 100 }, missing: ['west'] });
    const apart = await frontOf({ mergeResult: false });
    expect(apart.values('region')).toEqual({ 'east/A': 100, 'west/B': 75, 'west/C': 25 });
  });
});

test("defaultIf reads the node's own values, key and KPIs, and the totals", () => {
  const levels = [LEVELS[0]!, { name: 'region', key: 'region', stream: 'regions' }, LEVELS[2]!];
  const kpis = ['active', 'region == "B"', 'modems > 0', 'total.modems > 1'].map((defaultIf, index) => ({
    ...SUM,
    name: `k${index}`,
    defaultValue: 0,
    defaultIf,
  }));
  const rig = rigOf([...kpis, { name: 'modems', op: 'count' }], { levels });
  const shown = (id: string) => Object.values(rig.node('region', id)!.kpis).slice(0, 4);
  rig.sendTo('regions', { region: 'A', active: true }, { region: 'B', active: 'perhaps' }).send(at(1, 'B', null));
  expect([shown('A'), shown('B')]).toEqual([
    [0, null, null, null],
    [null, 0, 0, null],
  ]);
  rig.sendTo('regions', { region: 'A', active: false }).send(at(2, 'B', 5));
  expect([shown('A'), shown('B')]).toEqual([
    [null, null, null, 0],
    [5, 5, 5, 5],
  ]);
});

test.each<[Partial<Source>, RegExp, unknown[]]>([
  [{ kpis: [SUM, { name: 'x', formula: 'total.sun' }] }, /no KPI "sun" .* did you mean "sum"/, [1, 'formula']],
  [{ kpis: [SUM, SHARE], levels: LEVELS.slice(0, 2) }, /end "levels" with one that has no key/, [1, 'formula']],
  [{ kpis: [{ name: 'x', formula: 'total.x' }] }, /own result: x → x/, [0, 'formula']],
  [
    { kpis: [SUM, SHARE, { name: 'x', over: 'region', op: 'max', field: 'share' }] },
    /cannot read "share"/,
    [2, 'over'],
  ],
  [{ kpis: [{ ...SUM, defaultValue: 0, defaultIf: 'regoin == 1' }] }, /did you mean "region"/, [0, 'defaultIf']],
])('a mistake is refused where it is written: %#', (source, message, path) => {
  expect(() => rigOf([], source)).toThrow(DefinitionFault);
  expect(() => rigOf([], source)).toThrow(
    expect.objectContaining({ message: expect.stringMatching(message), path: ['kpis', ...path] })
  );
});
