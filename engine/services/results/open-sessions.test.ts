import { ON_EVENT_TIME, S, TestEngine, solutionOf, summing } from '../../testing/test-engine';

const IN_BERLIN = { time: { field: 't', zone: 'Europe/Berlin' } };
const MAY = 'from=2024-05-01&to=2024-06-01';

const read = (engine, query, stream = 's') => engine.ok('GET', `${S}/streams/${stream}/results?${query}`);

test('an export of last month says that a correction is still an open session, and has local times', async () => {
  const engine = await TestEngine.running([summing({ period: 'month' })], IN_BERLIN);
  await engine.send({ k: 'A', t: '2024-04-30T22:00:00Z', v: 800_001 });
  await engine.act('flush');
  await engine.send({ k: 'A', t: '2024-05-31T21:59:59Z', v: 99_999 }, { k: 'A', t: '2024-05-31T22:00:00Z', v: 1 });

  const { headers, text } = await engine.call('GET', `${S}/streams/s/results/export?format=csv&${MAY}`);
  expect([headers.get('weir-open-sessions'), headers.get('weir-zone')]).toEqual(['1', 'Europe/Berlin']);
  expect(text).toMatch(
    /,meta\.localStart,meta\.localEnd\r\nA,800001,.*,2024-05-01T00:00:00\+02:00,2024-06-01T00:00:00\+02:00\r\n$/
  );
  expect(await read(engine, MAY)).toMatchObject({
    items: [{ meta: { start: '2024-04-30T22:00:00.000Z' } }],
    zone: 'Europe/Berlin',
    openSessions: 1,
    openSessionsBy: [{ stream: 's', function: 'f', sessions: 1 }],
  });
  expect(await read(engine, '')).toMatchObject({ openSessions: 2 });
  expect(await read(engine, 'to=2024-05-01')).toMatchObject({ openSessions: 0, openSessionsBy: [] });
});

test('sessions before the stream count by the period that they feed, and by the group fields that reach it', async () => {
  const daily = summing({ groupBy: ['site', 'k', 'plan'], period: 'day' });
  const monthly = {
    name: 'm',
    aggregate: { groupBy: ['k', 'plan'], period: 'month', values: { days: { op: 'count' } } },
  };
  const branch = { name: 'b', from: 's', functions: [{ name: 'plans', map: { plan: '"flat"' } }, monthly] };
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, solutionOf([daily], ON_EVENT_TIME, branch));
  const event = (site, k, day) => ({ site, k, plan: 'old', t: `2024-${day}T10:00:00Z`, v: 1 });
  await engine.send(
    event('four', 'A', '05-20'),
    event('x', 'AB', '05-31'),
    event('A', 7, '05-02'),
    event('x', 'A', '06-01')
  );

  const count = async (query) => (await read(engine, query, 'b')).openSessions;
  expect(await count('from=2024-05-01&to=2024-05-02')).toBe(3);
  expect(await count('from=2024-05-02')).toBe(1);
  expect(await count(`${MAY}&group={"k":"A"}`)).toBe(1);
  expect(await count(`${MAY}&group={"k":7}`)).toBe(1);
  expect(await count(`${MAY}&group={"plan":"flat","days":2}`)).toBe(3);
});

test.each(['2024-13-01', 'March', '2024-03-01T25:00'])('the time %s is refused', async (from) => {
  const engine = await TestEngine.running([]);
  const { status, body } = await engine.call('GET', `${S}/streams/s/results?from=${from}`);
  expect([status, body.detail]).toEqual([400, expect.stringContaining('a time such as')]);
});
