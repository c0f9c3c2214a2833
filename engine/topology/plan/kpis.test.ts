import { DefinitionFault, Rejection } from '../../values/errors';
import { stringifyJson } from '../../values/json';
import { Rig, type Source } from '../testing/rig';

const LEVELS = [
  { name: 'endpoint', key: 'id' },
  { name: 'sub', key: 'sub' },
  { name: 'region', key: 'region' },
  { name: 'all' },
];
const SUM = { name: 'sum', op: 'sum', field: 'v' } as const;

const rigOf = (kpis: Source['kpis'], rest: Partial<Source> = {}) =>
  new Rig({ stream: 's', levels: LEVELS, kpis, ...rest });
const at = (id: number, sub: string, v: unknown, rest = {}) => ({ id, sub, region: 'R', v: v as number, ...rest });

test('distinct counts are not added', () => {
  const rig = rigOf([{ name: 'users', op: 'distinct', field: 'v' }]);
  rig.send(at(1, 'A', 'u1'), at(2, 'A', 'u2'), at(3, 'B', 'u2'), at(4, 'B', 'u3'));
  expect(rig.values('sub')).toEqual({ A: 2, B: 2 });
  expect(rig.values('region')).toEqual({ R: 3 });
});

test('an average is over the leaves, without the ignored ones', () => {
  const rig = rigOf([{ name: 'avg', op: 'avg', field: 'v', ignoreValues: [-1] }]);
  rig.send(at(1, 'S1', 10), at(2, 'S1', 10), at(3, 'S1', 10), at(4, 'S2', 50), at(5, 'S2', '-1.0'));
  expect(rig.node('region', 'R')).toMatchObject({
    kpis: { avg: 20 },
    coverage: { avg: { gave: 4, ignored: 1 } },
    leaves: 5,
  });
  expect(rig.send(at(4, 'S2', 10)).values('region')).toEqual({ R: 10 });
});

test('sums are exact', () => {
  const rig = rigOf([SUM]).send(at(1, 'A', 0.1), at(2, 'B', '0.2'), at(3, 'B', '9007199254740993'));
  expect(stringifyJson(rig.values('all'))).toBe('{"":9007199254740993.3}');
});

test('an ignored parent key makes no node, and does not take its sub-region along', () => {
  const rig = rigOf([{ ...SUM, ignoreValues: [{ field: 'region', value: -1 }], defaultValue: -1 }]);
  rig.send(at(1, 'A', 5), at(2, 'A', 7, { region: '-1' }), at(3, 'B', 9, { region: -1 }));
  expect(rig.values('region')).toEqual({ R: 5 });
  expect(rig.values('sub')).toEqual({ A: 5 });
  expect(rig.node('all')).toMatchObject({ kpis: { sum: 5 }, coverage: { sum: { gave: 1, ignored: 2 } }, children: 1 });
});

test('a node whose values are all ignored shows the default, which feeds nothing; with no default it is not created', () => {
  const kpi = { ...SUM, ignoreValues: [-1] };
  const rig = rigOf([
    { ...kpi, defaultValue: -1 },
    { name: 'least', over: 'sub', op: 'min', field: 'sum' },
    { name: 'twice', formula: 'sum * 2' },
  ]);
  rig.send(at(1, 'A', 5), at(2, 'B', 7)).settle();
  rig.send(at(2, 'B', -1));
  expect(rig.node('sub', 'B')?.kpis).toEqual({ sum: -1, least: null, twice: null });
  expect(rig.node('region', 'R')?.kpis).toEqual({ sum: 5, least: 5, twice: 10 });
  rig.edit({ kpis: [kpi] });
  expect(rig.values('sub')).toEqual({ A: 5 });
});

test('allowValues takes any listed value of each field', () => {
  const allowValues = [1, 2, { field: 'kind', value: 'a' }, { field: 'kind', value: 'b' }];
  const rig = rigOf([{ ...SUM, allowValues }]);
  rig.send(
    at(1, 'A', 1, { kind: 'a' }),
    at(2, 'A', 2, { kind: 'b' }),
    at(3, 'A', 4, { kind: 'a' }),
    at(4, 'A', 1, { kind: 'c' }),
    at(5, 'A', 1)
  );
  expect(rig.node('all')).toMatchObject({ kpis: { sum: 3 }, coverage: { sum: { gave: 2, ignored: 3 } } });
});

test('avoidZeroInResult turns a count of nothing into no result, and leaves a real zero', () => {
  const down = { op: 'count', where: 'v > 0' } as const;
  const rig = rigOf([
    { name: 'plain', ...down, defaultValue: -1 },
    { name: 'avoided', ...down, avoidZeroInResult: true, defaultValue: -1 },
    { ...SUM, avoidZeroInResult: true },
  ]);
  expect(rig.send(at(1, 'A', 0)).node('all')?.kpis).toEqual({ plain: 0, avoided: -1, sum: 0 });
});

test('a KPI over a level reads its nodes, formulas and lower such KPIs included', () => {
  const rig = rigOf([
    { name: 'overFive', over: 'sub', op: 'count', where: 'share > 5' },
    { name: 'share', formula: '100 * offline / endpoints' },
    { name: 'endpoints', op: 'count' },
    { name: 'offline', op: 'sum', field: 'v' },
    { name: 'mostOverFive', over: 'region', op: 'max', field: 'overFive' },
  ]);
  rig.send(at(1, 'A', 1), at(2, 'A', 0), at(3, 'B', 0), at(4, 'C', 1), at(5, 'D', 1, { region: 'Q' }));
  expect(rig.values('region', 'overFive')).toEqual({ Q: 1, R: 2 });
  expect(rig.node('all')).toMatchObject({
    kpis: { overFive: 3, share: 60, mostOverFive: 2 },
    coverage: { overFive: { gave: 3 } },
  });
  expect(rig.node('endpoint', '1')?.kpis).toEqual({
    overFive: null,
    share: 100,
    endpoints: 1,
    offline: 1,
    mostOverFive: null,
  });
});

test('a KPI can run over the leaf level, to read the formulas of single leaves', () => {
  const rig = rigOf([
    SUM,
    { name: 'twice', formula: 'sum * 2' },
    { name: 'large', over: 'endpoint', op: 'count', where: 'twice > 5' },
  ]);
  rig.send(at(1, 'A', 2), at(2, 'A', 3), at(3, 'B', 4));
  expect(rig.values('sub', 'large')).toEqual({ A: 1, B: 1 });
  expect(rig.values('endpoint', 'twice')).toEqual({ 1: 4, 2: 6, 3: 8 });
  expect(rig.node('sub', 'A')?.children).toBe(2);
});

test("formulas and KPIs over a level read the nodes' own values", () => {
  const levels = [LEVELS[0]!, { name: 'sub', key: 'sub', stream: 'subs' }, { name: 'all' }];
  const rig = rigOf(
    [SUM, { name: 'used', formula: 'sum / limit' }, { name: 'quota', over: 'sub', op: 'sum', field: 'quota' }],
    { levels }
  );
  rig.sendTo('subs', { sub: 'A', limit: 20, quota: 3 }, { sub: 'B', quota: 4 }).send(at(1, 'A', 5));
  expect(rig.node('sub', 'A')?.kpis).toEqual({ sum: 5, used: 0.25, quota: 3 });
  expect(rig.node('all')?.kpis).toEqual({ sum: 5, used: null, quota: 7 });
});

test('a silent leaf loses its values but stays, and is counted on every node above it', () => {
  const rig = rigOf(
    [
      SUM,
      { name: 'all', op: 'count' },
      { name: 'down', op: 'pct', where: 'stale or v == 0' },
      { name: 'dark', over: 'sub', op: 'count', where: 'stale' },
    ],
    { staleAfter: '1m' }
  );
  rig.send(at(1, 'A', 5), at(2, 'B', 7)).settle();
  expect(rig.topology.dueAtMs).toBe(rig.nowMs - 1 + 60_000);
  rig.nowMs += 30_000;
  rig.send(at(2, 'B', 7));
  rig.nowMs += 30_000;
  expect(rig.node('sub', 'A')).toMatchObject({ kpis: { sum: null, all: 1, down: 100 }, stale: 1 });
  expect(rig.node('all')).toMatchObject({ kpis: { sum: 7, all: 2, down: 50, dark: 1 }, stale: 1 });
  expect(rig.send(at(1, 'A', 1)).node('all')).toMatchObject({ kpis: { sum: 8 }, stale: 0 });
});

test('text where a number is needed rejects the result, and changes nothing', () => {
  const rig = rigOf([SUM]).send(at(1, 'A', 5));
  expect(() => rig.send(at(1, 'B', 'five'))).toThrow(new Rejection('"v" is "five", which is not a number'));
  expect(rig.values('sub')).toEqual({ A: 5 });
});

test.each<[Source['kpis'], RegExp, unknown[]]>([
  [[SUM, { name: 'x', formula: 'sun * 2' }], /no "sun" here; did you mean "sum"/, ['kpis', 1, 'formula']],
  [
    [
      { name: 'x', formula: 'y' },
      { name: 'y', formula: 'x' },
    ],
    /own result: x → y → x/,
    ['kpis', 0, 'formula'],
  ],
  [
    [SUM, { name: 'x', over: 'sub', op: 'max', field: 'v' }],
    /nodes of "sub" have KPIs and a key, but no "v"/,
    ['kpis', 1, 'over'],
  ],
  [
    [SUM, { name: 'x', over: 'region', op: 'max', field: 'sum' }, { name: 'y', over: 'sub', op: 'max', field: 'x' }],
    /"x" is neither/,
    ['kpis', 2, 'over'],
  ],
  [[{ ...SUM, where: 'v >' }], /./, ['kpis', 0, 'where']],
])('a KPI that cannot be computed is refused where it is written: %#', (kpis, message, path) => {
  expect(() => rigOf(kpis)).toThrow(DefinitionFault);
  expect(() => rigOf(kpis)).toThrow(expect.objectContaining({ message: expect.stringMatching(message), path }));
});
