import { S, TestEngine, type Json } from '../../testing/test-engine';

import { eventually, fleet, KPIS, LEVELS, rootOf, startFleet } from './testing/fleet';
import { merge, mergeInto, startFront, withStranger } from './testing/front-ends';

async function startBack(v: number, topology?: Json) {
  const back = await startFleet(topology);
  await back.send({ id: v, site: 'A', v });
  return back;
}

test('it merges at once, then on its interval, and on a trigger', async () => {
  const back = await startBack(1);
  const front = await startFront({ back }, { interval: '1m' });
  await eventually(async () => (await rootOf(front)).kpis.sum === 1);
  await back.send({ id: 2, site: 'A', v: 2 });
  await front.pass('59s');
  expect((await rootOf(front)).kpis.sum).toBe(1);
  await front.pass('1s');
  await eventually(async () => (await rootOf(front)).kpis.sum === 3);
  await back.send({ id: 4, site: 'A', v: 4 });
  expect(await merge(front)).toMatchObject([{ name: 'back', url: back.url, state: 'ok', error: null, leaves: 3 }]);
  expect((await rootOf(front)).kpis.sum).toBe(7);
});

test('a trigger reaches through a back end that is itself a front end', async () => {
  const [far, near] = [await startBack(1), await startBack(2)];
  const front = await startFront({ middle: await startFront({ far }), near });
  await merge(front);
  await far.send({ id: 4, site: 'A', v: 4 });
  await merge(front);
  expect((await rootOf(front)).kpis.sum).toBe(7);
  await far.stop();
  await merge(front);
  expect(await rootOf(front)).toMatchObject({ kpis: { sum: null }, missing: ['middle/far'] });
});

test('a loop of front ends is detected, and heals when it is cut', async () => {
  const [back, one, other] = [await startBack(1), await TestEngine.start(), await TestEngine.start()];
  await mergeInto(one, { other });
  await mergeInto(other, { one, back });
  expect(await merge(one)).toMatchObject([{ state: 'refused', error: expect.stringContaining('form a loop') }]);
  expect(await rootOf(one)).toMatchObject({ kpis: { sum: null }, missing: ['other'] });
  await mergeInto(other, { back });
  await merge(one);
  expect((await rootOf(one)).kpis.sum).toBe(1);
});

test('leaves that come along two routes are refused, and not counted twice', async () => {
  const back = await startBack(1);
  const front = await startFront({ back, middle: await startFront({ back }) }, { allowPartial: true });
  expect(await merge(front)).toMatchObject([
    { state: 'ok' },
    { state: 'refused', error: expect.stringContaining('"back" has too') },
  ]);
  expect(await rootOf(front)).toMatchObject({ kpis: { sum: 1 }, missing: ['middle'] });
});

test('a back end whose KPI is defined otherwise is refused by name', async () => {
  const front = await startFront({ odd: await startBack(1, { kpis: [{ ...KPIS[0], op: 'max' }] }) });
  expect((await merge(front))[0].error).toMatch(/back end "odd" is refused: it defines the KPI "sum" otherwise/);
});

test('a wrong token is refused, and is not shown', async () => {
  const statuses = await merge(await startFront({ back: await startBack(1) }, {}, 'not-the-token'));
  expect(statuses).toMatchObject([{ state: 'refused', answeredAt: null }]);
  expect(JSON.stringify(statuses)).not.toContain('not-the-token');
});

test('a back end that never finishes its answer times out', () =>
  withStranger(
    (_, response) => void response.writeHead(200, { 'x-weir-version': '0' }).write('{'),
    async (slow) => {
      const front = await startFront({ slow }, { timeout: '200ms' });
      expect(await merge(front)).toMatchObject([{ state: 'silent', error: 'No answer came within 200 ms' }]);
    }
  ));

test("a stranger's answer is not echoed", () =>
  withStranger(
    (_, response) => void response.end('private page'),
    async (stranger) => {
      const [{ error }] = await merge(await startFront({ stranger }));
      expect(error).toContain('is not a Weir engine');
      expect(error).not.toContain('private');
    }
  ));

test('a back end that a stream lists is asked at once, but only at a host that its secret is for', async () => {
  const asked = jest.fn((_, response) => response.end());
  await withStranger(asked, async (stranger) => {
    const back = await startBack(1);
    const front = await startFront({ back }, { remotes: [], stream: 's', allowPartial: true });
    await front.send(
      { name: 'back', url: back.url, secret: 'edge' },
      { name: 'stranger', url: stranger.url, secret: 'edge' }
    );
    await eventually(async () => (await rootOf(front)).kpis.sum === 1);
    expect((await front.items('/topologies/t/remotes'))[1]).toMatchObject({
      state: 'refused',
      error: expect.stringContaining('is not for'),
    });
  });
  expect(asked).not.toHaveBeenCalled();
});

test('a back end without an address is a topology of the same engine', async () => {
  const engine = await startBack(1);
  const { topologies, ...solution } = fleet();
  const front = {
    name: 'front',
    levels: LEVELS.slice(1),
    kpis: KPIS,
    merge: { remotes: [{ name: 'here', topology: 't' }, { name: 'itself' }] },
  };
  await engine.ok('PUT', S, { ...solution, topologies: [...topologies, front] });
  expect((await engine.ok('POST', `${S}/topologies/front/merge`)).items).toMatchObject([
    { url: null, state: 'ok', leaves: 1 },
    { state: 'refused', error: expect.stringContaining('form a loop') },
  ]);
});
