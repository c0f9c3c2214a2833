import { ON_EVENT_TIME, S, TestEngine, at, summing } from '../../testing/test-engine';
import { parseJson, stringifyJson } from '../../values/json';

const newest = async (engine) => (await engine.items('/activity'))[0];
const hourly = () => TestEngine.running([summing({ period: 'hour' })], ON_EVENT_TIME);

test.each([
  ['flush', {}],
  ['delete', {}],
  ['timeout', { timeoutAt: at(9000) }],
])('a %s names the group and period of its session', async (action, rest) => {
  const engine = await hourly();
  await engine.send({ k: 'A', t: at(1) }, { k: 'B', t: at(1) });
  const [, { id }] = await engine.sessions();
  expect(await engine.act(action, { ids: [id] }, rest)).toEqual({ affected: 1, activity: 2 });
  await engine.restart();
  const named = [{ group: { k: 'B' }, start: at(0), end: at(3600) }];
  expect((await newest(engine)).aggregators).toEqual([
    { stream: 's', function: 'f', sessions: 1, named, filters: [{ ids: 1 }], zone: 'UTC' },
  ]);
});

test('a bulk action names its filter and its first sessions, and so does its undo', async () => {
  const engine = await hourly();
  await engine.send({ k: 'other', t: at(1) }, ...Array.from({ length: 9 }, (_, n) => ({ k: `eu-${n}`, t: at(1) })));
  const { activity } = await engine.act('delete', { search: 'EU' });
  const named = [0, 1, 2, 3, 4].map((n) => ({ group: { k: `eu-${n}` } }));
  expect(await newest(engine)).toMatchObject({ aggregators: [{ sessions: 9, filters: [{ search: 'EU' }], named }] });
  await engine.ok('POST', `${S}/sessions/undo`, { activity });
  expect(await newest(engine)).toMatchObject({ action: 'undo', aggregators: [{ sessions: 9, named }] });
});

test('an entry stays small whatever was asked', async () => {
  const engine = await hourly();
  const keys = Array.from({ length: 40 }, (_, n) => `${n}`.padEnd(10_000, 'x'));
  await engine.send(...keys.map((k) => ({ k, t: at(1) })));
  const targets = keys.map((k) => ({ stream: 's', function: 'f', group: { k } }));
  await engine.ok('POST', `${S}/sessions/flush`, { targets });
  const entry = await newest(engine);
  expect(entry.aggregators).toMatchObject([{ sessions: 40, moreFilters: 35 }]);
  expect(entry.aggregators[0].named[0].group.k).toBe(`${keys[0].slice(0, 200)}…`);
  expect(stringifyJson(entry).length).toBeLessThan(3000);
});

test('a mend names the old and new value of each field that it changed, with every digit', async () => {
  const engine = await hourly();
  await engine.send({ k: 'A', t: at(1), v: '12 pcs', site: { hall: 1, rack: 2 }, note: null });
  const v = parseJson('12.000000000000000000001');
  const event = { t: at(1), k: 'A', v, site: { rack: 3, hall: 1 }, by: 'me' };
  await engine.ok('POST', `${S}/streams/s/rejected/resend`, stringifyJson({ ids: [1], event }));
  expect((await engine.call('GET', `${S}/activity`)).text).toContain(
    stringifyJson({
      changes: [
        { field: 'v', from: '12 pcs', to: v },
        { field: 'site.rack', from: 2, to: 3 },
        { field: 'note', from: null },
        { field: 'by', to: 'me' },
      ],
    })
  );
});
