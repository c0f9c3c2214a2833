import { json } from 'node:stream/consumers';

import { ADMIN_TOKEN, at, ON_EVENT_TIME, S, TestEngine, type Json } from '../../testing/test-engine';

import { eventually, fleet, LEVELS, rootOf, startFleet, T, valuesOf } from './testing/fleet';
import { merge, mergeInto, startFront, withStranger } from './testing/front-ends';

/** The leaf `id` as it was so many seconds ago. */
const leaf = (id: number, v: number, secondsAgo: number, site = 'A') => ({ id, v, site, t: at(-secondsAgo) });

async function startBack(leaves: Json[], topology: Json = {}) {
  const back = await startFleet(topology, ON_EVENT_TIME);
  await back.send(...leaves);
  return back;
}

async function sitesAfterMerge(front: TestEngine) {
  await merge(front);
  return valuesOf(front, 'site');
}

test('one leaf of 10 on two back ends is 10', async () => {
  const front = await startFront({ east: await startBack([leaf(1, 10, 5)]), west: await startBack([leaf(1, 10, 5)]) });
  expect(await merge(front)).toMatchObject([
    { state: 'ok', leaves: 0, superseded: 1 },
    { state: 'ok', leaves: 1, superseded: 0 },
  ]);
  expect(await rootOf(front)).toMatchObject({ kpis: { sum: 10 }, leaves: 1 });
});

test('every operation comes out as on one engine', async () => {
  const ops = ['count', 'sum', 'avg', 'min', 'max', 'distinct', 'mode', 'first', 'last', 'stddev'];
  const kpis = [...ops.map((op) => ({ name: op, op, field: 'v' })), { name: 'p', op: 'percentile', p: 50, field: 'v' }];
  const all = Array.from({ length: 150 }, (_, n) => leaf(n % 70, (n * n) % 23, 1 + ((n * 37) % 151), 'ABC'[n % 3]));
  const share = (which: number) =>
    startBack(
      all.filter((_, n) => (n >> 1) % 3 === which),
      { kpis }
    );
  const backs = { one: await share(0), two: await share(1), three: await share(2) };
  const front = await mergeInto(await TestEngine.start(), backs, {}, ADMIN_TOKEN, { kpis });
  await merge(front);
  const shown = async (engine: TestEngine) =>
    (await engine.items('/topologies/t/nodes?level=site')).map(({ id, kpis, leaves }) => [id, kpis, leaves]);
  expect(await shown(front)).toEqual(await shown(await startBack(all, { kpis })));
});

test('a leaf that moves to and fro counts where it is newest, through restarts and removals', async () => {
  const levels = [{ ...LEVELS[0], removeWhen: 'gone' }, ...LEVELS.slice(1)];
  const [east, west] = [await startBack([leaf(1, 1, 50)], { levels }), await startBack([leaf(2, 100, 50)], { levels })];
  const front = await startFront({ east, west });
  expect(await sitesAfterMerge(front)).toEqual({ A: 101 });
  await west.send(leaf(1, 2, 40, 'B'));
  expect(await sitesAfterMerge(front)).toEqual({ A: 100, B: 2 });
  await east.ok('PUT', S, fleet({ levels, description: 'Edited' }, ON_EVENT_TIME));
  await east.send(leaf(1, 3, 30));
  expect(await sitesAfterMerge(front)).toEqual({ A: 103 });
  await front.restart();
  expect(await sitesAfterMerge(front)).toEqual({ A: 103 });
  await east.ok('POST', `${T}/nodes/remove`, { level: 'device', id: '1' });
  expect(await sitesAfterMerge(front)).toEqual({ A: 100, B: 2 });
  await east.send({ ...leaf(1, 0, 20), gone: true });
  expect(await sitesAfterMerge(front)).toEqual({ A: 100 });
});

test.each([
  [false, { A: 100, B: null }],
  [true, { A: 101, B: null }],
])('with allowPartial %s, an older copy stands in for that of a missing back end', async (allowPartial, sites) => {
  const west = await startBack([leaf(1, 2, 40, 'B')]);
  const front = await startFront({ east: await startBack([leaf(1, 1, 50), leaf(2, 100, 50)]), west }, { allowPartial });
  await merge(front);
  await west.stop();
  await merge(front);
  expect(await sitesAfterMerge(front)).toEqual(sites);
});

describe('a front end with leaves of its own', () => {
  const startMixed = async (backs: Record<string, TestEngine>) =>
    mergeInto(await TestEngine.start(), backs, { levels: ['site'] }, ADMIN_TOKEN, { stream: 's', levels: LEVELS });

  test('never counts one beside a back end, not between two merges either', async () => {
    const back = await startBack([leaf(1, 1, 50)]);
    const front = await startMixed({ back });
    await merge(front);
    await front.send({ id: 1, site: 'A', v: 2 }, { id: 2, site: 'A', v: 100 });
    expect(await valuesOf(front, 'site')).toEqual({ A: 101 });
    await front.pass('1s');
    await eventually(async () => (await rootOf(front)).kpis.sum === 102);
    await back.pass('1m');
    await back.send(leaf(1, 3, -30));
    expect(await sitesAfterMerge(front)).toEqual({ A: 103 });
  });

  test('can be a back end, and keeps its own view while it serves another', async () => {
    const far = await startBack([leaf(1, 1, 50), leaf(2, 10, 50), leaf(3, 100, 10), leaf(4, 1000, -30)]);
    const middle = await startMixed({ far });
    await Promise.all([far.pass('1m'), middle.pass('10s')]);
    await far.send(leaf(4, 1000, -30));
    await middle.send({ id: 1, site: 'A', v: 2 }, { id: 4, site: 'A', v: 2000 });
    await merge(middle);
    const top = await startFront({
      middle,
      near: await startBack([leaf(1, 4, 40), leaf(2, 20, 40), leaf(3, 200, 40)]),
    });
    expect(await sitesAfterMerge(top)).toEqual({ A: 1122 });
    expect(await sitesAfterMerge(top)).toEqual({ A: 1122 });
    expect(await valuesOf(middle, 'site')).toEqual({ A: 1112 });
  });
});

test('without mergeResult each back end shows its own copy, and a front end above that counts one', async () => {
  const backs = { east: await startBack([leaf(1, 1, 50)]), west: await startBack([leaf(1, 2, 40)]) };
  const apart = await startFront(backs, { mergeResult: false });
  expect(await sitesAfterMerge(await startFront({ apart }))).toEqual({ A: 2 });
  await merge(apart);
  expect((await apart.items('/topologies/t/nodes?level=site')).map(({ kpis }) => kpis.sum)).toEqual([1, 2]);
});

test('leaves of differently named levels are different leaves', async () => {
  const meters = await startBack([leaf(1, 2, 5)], { levels: [{ name: 'meter', key: 'id' }, ...LEVELS.slice(1)] });
  expect(await sitesAfterMerge(await startFront({ meters, devices: await startBack([leaf(1, 1, 5)]) }))).toEqual({
    A: 3,
  });
});

/** Stands between a front end and a back end. */
function through(back: TestEngine, pass: (request: Json) => Promise<Json>, seen: (text: string) => void = () => {}) {
  return async (request, response) => {
    const { status, headers, text } = await back.call('POST', request.url, await pass(await json(request)));
    seen(text);
    const kept = ['content-type', 'x-weir-version'].map((name) => [name, headers.get(name)]);
    response.writeHead(status, Object.fromEntries(kept)).end(text);
  };
}

test('once the leaves are known, a merge is one small answer, whether or not a few are shared', async () => {
  const many = (first: number) => Array.from({ length: 2000 }, (_, n) => leaf(first + n, 1, 50));
  const [east, west] = [await startBack(many(0)), await startBack(many(2000))];
  const answers: string[] = [];
  await withStranger(
    through(
      east,
      async (request) => request,
      (text) => answers.push(text)
    ),
    async (proxy) => {
      const front = await startFront({ proxy, west });
      await eventually(async () => (await rootOf(front)).leaves === 4000);
      for (const id of [5000, 1]) {
        await west.send(leaf(id, 1, 40));
        await merge(front);
        answers.length = 0;
        await merge(front);
        expect(answers.map(({ length }) => length < 1500)).toEqual([true]);
        expect((await rootOf(front)).leaves).toBe(4001);
      }
    }
  );
});

test('a merge ends, and counts nothing twice, while shared leaves keep coming and changing', async () => {
  const [east, west] = [await startBack([leaf(0, 1, 500)]), await startBack([leaf(0, 1, 500)])];
  let id = 0;
  const meddle = async (request: Json) => {
    id += 1;
    await east.send(leaf(id, 0, 50));
    await west.send(leaf(id, 0, 50));
    await (id % 2 ? east : west).send(leaf(0, 1, 500 - id));
    return request;
  };
  await withStranger(through(east, meddle), async (proxy) => {
    const front = await startFront({ proxy, west });
    await eventually(async () => (await rootOf(front)).leaves > 0);
    expect(await merge(front)).toMatchObject([{ state: 'ok' }, { state: 'ok' }]);
    const { kpis, leaves } = await rootOf(front);
    expect([kpis.sum, leaves <= id + 1]).toEqual([1, true]);
  });
});

test('a back end that is too old to list its leaves is refused, with what to do', async () => {
  const problem = {
    type: 'about:blank',
    status: 400,
    title: 'Bad Request',
    detail: 'body: Unrecognized key: "leaves"',
  };
  const headers = { 'content-type': 'application/problem+json', 'x-weir-version': '0' };
  await withStranger(
    (_, response) => void response.writeHead(400, headers).end(JSON.stringify(problem)),
    async (old) =>
      expect(await merge(await startFront({ old }))).toMatchObject([
        { state: 'refused', error: expect.stringContaining('upgrade it') },
      ])
  );
});
