import { ON_EVENT_TIME, TestEngine, at, summing } from '../../testing/test-engine';

const scripted = (code, stream = ON_EVENT_TIME) => TestEngine.running([{ script: { groupBy: 'k', code } }], stream);
const startsOf = async (engine, query = '') => (await engine.results(query)).map(({ meta }) => meta.start);

test("each reading's growth falls in the month of that reading", async () => {
  const code = `function onEvent({ kwh }, session) {
    if ('kwh' in session.data) session.push({ v: kwh - session.data.kwh });
    session.data = { kwh };
  }`;
  const engine = await TestEngine.running(
    [{ script: { groupBy: 'k', code } }, summing({ period: 'month' })],
    ON_EVENT_TIME
  );
  const readings = { '2024-01-10': 100, '2024-01-20': 110, '2024-02-10': 130, '2024-03-10': 170 };
  await engine.send(...Object.entries(readings).map(([t, kwh]) => ({ k: 'a', t, kwh })));
  await engine.act('flush');
  expect((await engine.results()).map(({ sum, meta }) => [meta.start.slice(0, 7), sum])).toEqual([
    ['2024-01', 10],
    ['2024-02', 20],
    ['2024-03', 40],
  ]);
});

test("a record has the time of its event, a late one too, and on a timeout that of the session's last", async () => {
  const engine = await scripted('function onEvent(event, session) { session.push(); session.setTimeout(1000); }');
  await engine.send(...[-30, -10, -20].map((seconds) => ({ k: 'a', t: at(seconds) })));
  await engine.pass('1s');
  expect(await startsOf(engine)).toEqual([-30, -10, -20, -10].map(at));
  expect(await engine.results(`from=${at(-25)}&to=${at(-15)}`)).toMatchObject([
    { meta: { start: at(-20), end: at(-20), firstEventAt: at(-30), lastEventAt: at(-10) } },
  ]);
});

test.each([
  ['new Date(0)', '1970-01-01T00:00:00.000Z'],
  ['Date.now()', at(0)],
  ['1700000000', '2023-11-14T22:13:20.000Z'],
  ['"2030-01-01T00:00:00.123456789Z"', '2030-01-01T00:00:00.123456789Z'],
  ['"2024-01-01 00:00"', '2023-12-31T23:00:00.000Z'],
  ['"2.1.2024"', '2024-01-01T23:00:00.000Z'],
])('a script may give the time %s', async (time, start) => {
  const code = `function onEvent(event, session) { [{}].forEach(session.push); session.flush({}, { time: ${time} }); }`;
  const engine = await scripted(code, { time: { field: 't', format: 'D.M.YYYY', zone: 'Europe/Berlin' } });
  await engine.send({ k: 'a', t: '1.5.2024' });
  expect(await startsOf(engine)).toEqual(['2024-04-30T22:00:00.000Z', start]);
});

test.each([
  ['{ time: "soon" }', /the time "soon", which is no time/],
  ['{ time: "9999-01-01" }', /no time from 1700 to 2199/],
  ['{ time: event.misspelt }', /got undefined.*line 1/],
  ['{ time: new Date("x") }', /got Invalid Date/],
  ['{ tme: event.t }', /comes \{ time \}/],
  ['event.t', /comes \{ time \}/],
])('push(record, %s) rejects the event, and changes nothing', async (options, reason) => {
  const engine = await scripted(`function onEvent(event, session) { session.push(); session.push({}, ${options}); }`);
  expect((await engine.send({ k: 'a', t: at(0) })).errors).toMatchObject([{ reason: expect.stringMatching(reason) }]);
  expect([await engine.results(), await engine.sessions()]).toEqual([[], []]);
});
