import { ON_EVENT_TIME, S, TestEngine, at, summing } from '../../testing/test-engine';

test('among thousands of sessions, a bad key or line is rejected alone, and a restart changes nothing', async () => {
  const engine = await TestEngine.running([summing({ period: 'hour' })], ON_EVENT_TIME);
  const lines = Array.from({ length: 3000 }, (_, k) => JSON.stringify({ k, v: k, t: at(k % 2 === 0 ? 0 : -3600) }));
  const send = (...more) =>
    engine.ok('POST', `${S}/streams/s/events`, [...more, ...lines].join('\n'), {
      'content-type': 'application/x-ndjson',
    });
  await send();
  const odd = [{ k: [1], v: 1, t: at(0) }, 'no event', { k: 1, v: 0.5, t: at(0) }].map((each) => JSON.stringify(each));
  expect(await send(...odd)).toMatchObject({ accepted: 3001, errors: [{ line: 1 }, { line: 2 }] });
  await engine.restart();
  await send();

  expect(await engine.account()).toMatchObject({ open: 9001, rejected: 1 });
  const sumsOf = async (k) => (await engine.sessions(`group={"k":${k}}`)).map(({ values }) => values.sum);
  expect([await sumsOf(1), await sumsOf(2999)]).toEqual([[3, 0.5], [3 * 2999]]);
});

test('a result whose period begins before what a session can hold is rejected, not given another time', async () => {
  const engine = await TestEngine.running(
    [summing({ period: '36600d', close: { count: 1 } }), { aggregate: { values: { n: { op: 'count' } } } }],
    ON_EVENT_TIME
  );
  await engine.send({ k: 'a', v: 1, t: '1701-01-01' });
  expect(await engine.sessions()).toEqual([]);
  expect(await engine.items('/streams/s/rejected')).toMatchObject([
    { function: 'f', reason: expect.stringMatching(/time is 1669-.* before the year 1678/) },
  ]);
});

test('the few sessions that outlast a great many keep their events, timers and memory through packing and a restart', async () => {
  const values = { n: { op: 'count' }, seen: { op: 'distinct', field: 'v' } };
  const engine = await TestEngine.running([{ aggregate: { groupBy: 'k', values, close: { idle: '1h' } } }]);
  const bytes = async () => (await engine.runtime.state()).hosted(1, 'test').solution.aggregators[0].journal.bytes;
  await engine.send(...Array.from({ length: 20_000 }, (_, k) => ({ k, v: k })));
  const full = await bytes();
  await engine.pass('30m');
  await engine.send({ k: 7, v: 'x' }, { k: 19_999, v: 19_999 });
  await engine.pass('31m');
  expect(await bytes()).toBeLessThan(full / 8);

  await engine.send({ k: 7, v: 'x' });
  const open = async () => (await engine.sessions()).map(({ group, values }) => [group.k, values.n, values.seen]);
  expect(await open()).toEqual([
    [7, 3, 2],
    [19_999, 2, 1],
  ]);
  await engine.pass('30m');
  await engine.restart();
  expect(await open()).toEqual([[7, 3, 2]]);
});

test('a buffer that is larger than a row of the log is compacted in pieces, whichever commit a restart follows', async () => {
  const settings = { compactAboveKb: 0 };
  const engine = await TestEngine.running(
    [{ window: { type: 'count', size: 100, partitionBy: 'k' } }],
    {},
    { settings }
  );
  const large = (n) => ({ k: 'large', n, text: 'x'.repeat(100_000) });
  await engine.send(...Array.from({ length: 60 }, (_, n) => large(n)));
  for (let n = 60; n < 99; n++) {
    // Small buffers that fill and leave make the log wasteful.
    await engine.send(large(n), ...Array.from({ length: 200 }, () => ({ k: 'small' })));
    await (n % 7 === 0 && engine.restart());
  }
  await engine.restart();
  const [{ id }] = await engine.sessions();
  const events = await engine.items(`/streams/s/functions/f/sessions/${id}/events?limit=100`);
  expect(events.map(({ n }) => n)).toEqual(Array.from({ length: 99 }, (_, n) => n));
});
