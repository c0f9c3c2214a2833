import { TestEngine, summing } from '../testing/test-engine';

async function logBytesOf(engine) {
  const [{ stateId }] = (await engine.runtime.state()).hosted(1, 'test').solution.aggregators;
  let bytes = 0;
  for await (const { content } of engine.runtime.context.store.log(stateId)) {
    bytes += content.length;
  }
  return bytes;
}

test('the log stays within a few times the live state, and recovers it exactly', async () => {
  const engine = await TestEngine.running([summing({ close: { count: 7 } })], {}, { settings: { compactAboveKb: 0 } });
  const events = Array.from({ length: 5000 }, (_, k) => ({ k, v: 1 }));
  await engine.send(...events);
  const liveBytes = await logBytesOf(engine);
  for (let round = 1; round < 17; round += 1) {
    await engine.send(...events);
    if (round % 5 === 0) {
      await engine.restart();
    }
  }
  await engine.runtime.settle();
  expect(await logBytesOf(engine)).toBeLessThan(4 * liveBytes);
  await engine.restart();
  expect(await engine.account()).toMatchObject({ released: 14 * 5000, open: 3 * 5000 });
});

test('filling a buffer writes each event once', async () => {
  const engine = await TestEngine.running([{ window: { type: 'count', size: 1_000_000, distinctBy: 'id' } }]);
  await engine.runtime.settle();
  const commit = jest.spyOn(engine.runtime.context.store, 'commit');
  for (let batch = 0; batch < 30; batch += 1) {
    await engine.send(...Array.from({ length: 100 }, (_, index) => ({ id: 1e6 + 100 * batch + index })));
  }
  const bytes = commit.mock.calls.map(([writes]) =>
    writes.reduce((sum, { content }) => sum + (content?.length ?? 0), 0)
  );
  expect(bytes.at(-1)).toBeLessThan(1.1 * bytes[1]);
});
