import { at, S, summing, TestEngine } from '../../testing/test-engine';
import { between, columns } from '../testing/asking';

const annotations = { queryType: 'annotations' };

test("operators' actions of the time range are listed, and a name stays text", async () => {
  const engine = await TestEngine.running([summing()]);
  const { token } = await engine.ok('POST', '/v1/tokens', { name: '<b>night</b>', role: 'Editor' });
  await engine.send({ k: 'A' }, { k: 'B' });
  await engine.pass('1m');
  const targets = [{ stream: 's', function: 'f' }];
  await engine.ok('POST', `${S}/sessions/flush`, { targets }, { authorization: `Bearer ${token}` });

  expect(await columns(engine, annotations, between(at(1), at(100)))).toEqual({
    time: [Date.parse(at(60))],
    title: ['Flushed sessions'],
    text: [expect.stringMatching(/&#60;b&#62;night&#60;\/b&#62;.* in test: 2 in s \/ f$/)],
    tags: ['test,flush'],
  });
  expect((await columns(engine, { ...annotations, streams: ['other'] })).tags).toEqual(['test,define']);
  await engine.ok('POST', `${S}/streams/s/pause`);
  await engine.pass('1s');
  expect((await columns(engine, { ...annotations, streams: ['s'] })).tags).toContain('test,pause');
  expect((await columns(engine, { ...annotations, actions: ['flush'] })).tags).toEqual(['test,flush']);
});
