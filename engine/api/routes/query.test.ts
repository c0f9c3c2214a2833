import { QUERY_TYPES } from '../../model/query/query';
import { post, refusal } from '../../query/testing/asking';
import { summing, TestEngine } from '../../testing/test-engine';

async function bearer(engine, settings) {
  const { token } = await engine.ok('POST', '/v1/tokens', { name: 'test', ...settings });
  return { authorization: `Bearer ${token}` };
}

test('no type of query shows anything of another organisation', async () => {
  const engine = await TestEngine.running([summing({ period: 'day' })]);
  await engine.send({ k: 'A', v: 1 });
  await engine.pass('2m');
  const stranger = await bearer(engine, { role: 'Viewer', org: 2 });

  for (const queryType of QUERY_TYPES) {
    const { status, body } = await post(engine, { queryType, topology: 'net' }, {}, stranger);
    const shown =
      status === 200 ? body.frames.flatMap(({ fields }) => fields.flatMap(({ values }) => values)) : body.detail;
    expect([[], 'There is no solution "test"']).toContainEqual(shown);
  }
});

test('a Viewer may ask, and an ingest token may not', async () => {
  const engine = await TestEngine.start();
  const statusFor = async (role) =>
    (await post(engine, { queryType: 'metrics' }, {}, await bearer(engine, { role }))).status;

  expect([await statusFor('Viewer'), await statusFor('Ingest')]).toEqual([200, 403]);
});

test("once 500 queries wait behind slow ones the next is turned away, but not the engine's own alerts", async () => {
  const engine = await TestEngine.running([summing()]);
  await engine.send({ k: 'A', v: 1 });
  await engine.act('flush');
  const { store } = engine.runtime.context;
  let goOn;
  const stall = new Promise((resolve) => (goOn = resolve));
  jest.spyOn(store, 'blocks').mockImplementation(async function* () {
    yield* await stall;
  });
  const answers = Array.from({ length: 2 + 500 + 1 }, () => post(engine, { queryType: 'results' }));

  expect((await Promise.race(answers)).body).toMatchObject({
    status: 429,
    detail: expect.stringMatching(/^Too many queries/),
  });
  expect((await post(engine, { queryType: 'metrics' })).status).toBe(200);
  goOn([]);
  expect((await Promise.all(answers)).filter(({ status }) => status === 200)).toHaveLength(502);
});

test('a request that makes no sense is refused by name', async () => {
  const engine = await TestEngine.start();

  expect(await refusal(engine, {})).toMatch(/^400 query.queryType: expected a queryType of metrics, /);
  expect(await refusal(engine, { queryType: 'metrics' }, { from: 2, to: 1 })).toBe(
    '400 to: the time range ends before it starts'
  );
});

test('the widest time range is answered by every type that reads it', async () => {
  const engine = await TestEngine.running([summing({ period: 'day' })]);
  await engine.send({ k: 'A', v: 1 });
  await engine.act('flush');

  for (const query of [
    { queryType: 'metrics', mode: 'history' },
    { queryType: 'resultValues' },
    { queryType: 'results' },
  ]) {
    const { body } = await post(engine, query, { from: -8.64e15, to: 8.64e15 });
    expect(body.frames[0].fields[0].values).toHaveLength(1);
  }
});
