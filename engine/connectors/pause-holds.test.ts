import { ON_EVENT_TIME, S, START, TestEngine, at, summing } from '../testing/test-engine';

test('sessions on event time wait through a pause, and then for producers to send what they kept', async () => {
  const engine = await TestEngine.running([summing({ period: 'minute' })], ON_EVENT_TIME);
  await engine.send({ k: 'a', v: 1, t: START });
  await engine.ok('POST', `${S}/streams/s/pause`);
  await engine.pass('1d');
  await engine.ok('POST', `${S}/streams/s/resume`);
  await engine.pass('20s');
  await engine.send({ k: 'a', v: 2, t: at(1) });
  await engine.pass('2h');
  expect(await engine.results('combine=false')).toMatchObject([{ sum: 3 }]);
});
