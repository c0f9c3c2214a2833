import fc from 'fast-check';

import { DefinitionFault } from '../../values/errors';
import { readAnswer } from '../merge/answer';
import { partialsOf } from '../merge/partials';
import { finish } from '../sliced';
import { remotesNamed, Rig, type Source } from '../testing/rig';

import { Leaves } from './leaves';

const LEVELS = [{ name: 'modem', key: 'id' }, { name: 'region', key: 'region', stream: 'regions' }, { name: 'all' }];
const OVER = { parentLevel: 'region', where: 'v > parent.limit' } as const;
const KPIS: Source['kpis'] = [
  { name: 'over', op: 'count', ...OVER },
  { name: 'part', op: 'pct', ...OVER },
];

function rigOf(rest: Partial<Source> = {}) {
  const rig = new Rig({ stream: 's', levels: LEVELS, kpis: KPIS, ...rest });
  return rig.sendTo('regions', { region: 'A', limit: 10 }, { region: 'B', limit: 20 });
}

test("a leaf is tested against its region's limit, as that changes and as the leaf moves", () => {
  const rig = rigOf().send({ id: 1, region: 'A', v: 15 }, { id: 2, region: 'B', v: 15 }, { id: 3, region: 'C', v: 99 });
  expect(rig.values('region')).toEqual({ A: 1, B: 0, C: 0 });
  expect(rig.sendTo('regions', { region: 'B', limit: 5 }).values('region')).toEqual({ A: 1, B: 1, C: 0 });
  expect(rig.send({ id: 1, region: 'C', v: 15 }).values('region')).toEqual({ A: 0, B: 1, C: 0 });
  expect(rig.sendTo('regions', { region: 'C', limit: 50 }).values('modem')).toEqual({ 1: 0, 2: 1, 3: 1 });
});

test('a leaf with several parents counts where it passes, and once above', () => {
  const rig = rigOf().send({ id: 1, region: ['A', 'B'], v: 15 }, { id: 2, region: 'A', v: 1 });
  expect(rig.values('region', 'part')).toEqual({ A: 50, B: 0 });
  expect(rig.node('all')).toMatchObject({ kpis: { over: 1, part: 50 }, coverage: { part: { gave: 2 } }, leaves: 2 });
  expect(rig.values('modem')).toEqual({ 1: 1, 2: 0 });
});

test('a limit that is no number leaves the leaves ignored until it is put right', () => {
  const rig = rigOf().sendTo('regions', { region: 'A', limit: 'high' }).send({ id: 1, region: 'A', v: 15 });
  expect(rig.node('region', 'A')).toMatchObject({ kpis: { part: null }, coverage: { part: { gave: 0, ignored: 1 } } });
  expect(rig.sendTo('regions', { region: 'A', limit: 1 }).node('region', 'A')?.kpis).toEqual({ over: 1, part: 100 });
});

test('a change reads only the leaves that it concerns', () => {
  const rig = rigOf();
  rig.send(...Array.from({ length: 300 }, (_, id) => ({ id, region: id < 100 ? 'A' : 'B', v: id }))).settle();
  const read = jest.spyOn(Leaves.prototype, 'read');
  const leavesReadBy = (change: () => Rig) => {
    read.mockClear();
    change().settle();
    return read.mock.calls.reduce((sum, [run]) => sum + run.slots.length, 0);
  };
  expect(leavesReadBy(() => rig.send({ id: 5, region: 'A', v: 50 }))).toBe(2);
  expect(leavesReadBy(() => rig.sendTo('regions', { region: 'A', limit: 10, note: 'again' }))).toBe(0);
  expect(leavesReadBy(() => rig.sendTo('regions', { region: 'A', limit: 11 }))).toBe(100);
  read.mockRestore();
});

test("a back end's copy that gives way is left out of every region", async () => {
  const back = rigOf().send({ id: 1, region: ['A', 'B'], v: 15 }, { id: 2, region: ['A', 'B'], v: 15 });
  const front = new Rig({ levels: LEVELS.slice(1), kpis: KPIS, merge: { remotes: remotesNamed('back') } });
  const ask = (without: Record<string, number[]>) => {
    const wanted = {
      levels: ['region'],
      kpis: ['over', 'part'],
      leaves: { known: {}, upTo: {}, describe: {}, without },
    };
    return back.ask((views) => partialsOf(views.rollup, wanted, 0n, { grow: () => undefined }));
  };
  const answer = await ask({ [(await ask({})).rosters![0]!.id]: [0] });
  const round = new Map([['back', finish(readAnswer(front.topology.plan, 'back', { ...answer, sources: [] }))]]);
  front.topology.receive({ round });
  expect(front.values('region')).toEqual({ A: 1, B: 0 });
  expect(front.node('all')?.kpis).toEqual({ over: 1, part: 100 });
});

test("a back end that reads a field of the leaf, and not the parent's, is refused", async () => {
  const back = rigOf({ kpis: KPIS.map((kpi) => ({ ...kpi, parentLevel: undefined })) });
  const front = new Rig({ levels: LEVELS.slice(1), kpis: KPIS, merge: { remotes: remotesNamed('back') } });
  await expect(front.merge({ back })).rejects.toThrow('it defines the KPI "over" otherwise');
});

test('a test that reads nothing of the parent is refused', () => {
  expect(() => rigOf({ kpis: [{ name: 'n', op: 'count', parentLevel: 'region', where: 'v > limit' }] })).toThrow(
    new DefinitionFault('"where" reads no value of the region; write one as parent.threshold')
  );
});

describe('every node equals a test of each leaf along each of its paths', () => {
  const levels = [
    { name: 'modem', key: 'id' },
    { name: 'street', key: 'street' },
    { name: 'site', key: 'site', stream: 'sites', parent: 'up' },
    { name: 'region', key: 'region', stream: 'regions' },
    { name: 'net', key: 'net' },
    { name: 'all' },
  ];
  const kpis: Source['kpis'] = [
    ...KPIS,
    { name: 'sum', op: 'sum', field: 'v', ignoreValues: [4], ...OVER },
    { name: 'least', op: 'min', field: 'v', ...OVER },
    { name: 'atSite', op: 'count', parentLevel: 'site', where: 'v > (parent.limit ?? 3)' },
    { name: 'modems', op: 'count' },
  ];
  const key = fc.constantFrom('a', 'b', 'c');
  const keys = fc.uniqueArray(key, { minLength: 1, maxLength: 2 });
  const limit = fc.option(fc.nat(4));
  const steps = fc.array(
    fc.oneof(
      { arbitrary: fc.record({ id: fc.nat(8), street: keys, site: keys, v: fc.nat(5) }), weight: 3 },
      { arbitrary: fc.record({ id: fc.nat(8), v: fc.nat(5) }), weight: 2 },
      fc.record({ site: key, up: keys, region: keys, limit }),
      fc.record({ region: key, net: keys, limit }),
      fc.record({ remove: fc.nat(8) }),
      { arbitrary: fc.constantFrom('check', 'check', 'check', 'restart'), weight: 2 }
    ),
    { maxLength: 60, size: 'max' }
  );

  function expectedOf(leaves, rows: Map<string, object>) {
    const parentsOf = (name: string): string[] => {
      const { up = [], region = [], net = [] } = rows.get(name) ?? {};
      const named = name.startsWith('site') ? { site: up, region } : { net };
      return Object.entries(named).flatMap(([level, list]) => list.map((each: string) => `${level}:${each}`));
    };
    const pathsFrom = (name: string): string[][] =>
      parentsOf(name).length > 0
        ? parentsOf(name).flatMap((parent) => pathsFrom(parent).map((path) => [name, ...path]))
        : [[name, 'all:']];
    const pathsOf = ({ id, street, site }): string[][] =>
      street.flatMap((one: string) =>
        site.flatMap((each: string) =>
          pathsFrom(`site:${each}`).map((path) => [`modem:${id}`, `street:${one}`, ...path])
        )
      );
    const limitOn = (path: string[], level: string) => rows.get(path.find((name) => name.startsWith(level))!)?.limit;
    return (name: string) => {
      const passing = (test: (v: number, path: string[]) => boolean) =>
        leaves
          .filter((leaf) => pathsOf(leaf).some((path) => path.includes(name) && test(leaf.v, path)))
          .map(({ v }) => v);
      const all = passing(() => true);
      const over = passing((v, path) => v > (limitOn(path, 'region') ?? Infinity));
      const added = over.filter((v) => v !== 4);
      return {
        kpis: {
          over: over.length,
          part: all.length > 0 ? expect.closeTo((100 * over.length) / all.length, 9) : null,
          sum: added.length > 0 ? added.reduce((sum, v) => sum + v) : null,
          least: over.length > 0 ? Math.min(...over) : null,
          atSite: passing((v, path) => v > (limitOn(path, 'site') ?? 3)).length,
          modems: all.length,
        },
        leaves: all.length,
        gave: [over.length, all.length],
      };
    };
  }

  test.each([
    ['on one engine', 1, undefined],
    ['where leaves have nodes', 1, undefined],
    ['merged', 2, levels.slice(1)],
    ['merged leaf by leaf', 2, levels],
  ])('%s', (name, count, merged) =>
    fc.assert(
      fc.asyncProperty(steps, async (drawn) => {
        const most = name.includes('nodes') ? [{ name: 'most', over: 'modem', op: 'max', field: 'over' } as const] : [];
        const rigs = Array.from({ length: count }, () => new Rig({ stream: 's', levels, kpis: [...kpis, ...most] }));
        const plain = merged?.map(({ name, key }) => ({ name, key }));
        const front = plain && new Rig({ levels: plain, kpis, merge: { remotes: remotesNamed('a', 'b') } });
        const [leaves, rows] = [new Map<number, object>(), new Map<string, object>()];
        for (const step of [...drawn, 'check']) {
          if (step === 'restart') {
            rigs.forEach((rig) => rig.restart());
          } else if (step === 'check') {
            const { nodes } = front ? await front.merge({ a: rigs[0]!, b: rigs[1]! }) : rigs[0]!;
            const expected = expectedOf([...leaves.values()], rows);
            for (const { level, id, kpis: shown, leaves: held, coverage } of nodes) {
              const gave = [coverage.over!.gave, coverage.part!.gave];
              expect({ level, id, kpis: shown, leaves: held, gave }).toMatchObject(expected(`${level}:${id}`));
            }
          } else if ('remove' in step) {
            leaves.delete(step.remove);
            rigs[step.remove % count]!.topology.remove([{ key: String(step.remove) }]);
          } else if ('id' in step) {
            const leaf = { street: ['a'], site: ['a'], ...leaves.get(step.id), ...step };
            leaves.set(step.id, leaf);
            rigs[step.id % count]!.send(leaf);
          } else {
            const level = 'up' in step ? 'site' : 'region';
            // Only later letters lie above a site, so there is no cycle.
            const row = { ...step, up: step.up?.filter((up: string) => up > step.site) ?? [] };
            rows.set(`${level}:${row[level]}`, row);
            rigs.forEach((rig) => rig.sendTo(`${level}s`, row));
          }
        }
      }),
      { seed: 1, numRuns: 20 }
    )
  );
});
