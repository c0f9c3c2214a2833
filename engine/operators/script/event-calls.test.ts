import fc from 'fast-check';

import { ON_EVENT_TIME, TestEngine, at } from '../../testing/test-engine';

const code = `function onEvent({ act, n }, session) {
  session.data.seen = [...(session.data.seen ?? []), n];
  const { id, ...meta } = session.meta;
  const record = { ...session.data, key: session.key, number: id.replace(/.*-/, ''), told: meta };
  if (act === 'throw') throw new Error('refused');
  if (act === 'discard') session.discard();
  if (act === 'push' || act === 'flush') session[act](record);
  if (act === 'push badly' || act === 'flush badly') session[act.split(' ')[0]](record, { time: 'soon' });
}`;

async function resultsOf(requests) {
  const engine = await TestEngine.running([{ script: { groupBy: ['k', 'j'], code } }], ON_EVENT_TIME);
  for (const events of requests) {
    await engine.send(...events);
  }
  await engine.act('flush');
  return (await engine.results()).map(({ meta: { id, key, ...meta }, ...result }) => ({ ...result, meta }));
}

test('a script sees the same sessions in a batch as when its events come one at a time', async () => {
  const event = fc.record({
    k: fc.constantFrom('a', 'b', 7, '7', null, {}),
    j: fc.constantFrom('x', 'x', 'x', true),
    t: fc.integer({ min: -50, max: 0 }).map(at),
    act: fc.constantFrom('keep', 'keep', 'push', 'flush', 'discard', 'throw', 'push badly', 'flush badly'),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(event, { minLength: 60, maxLength: 80 }), async (drawn) => {
      const events = drawn.map((each, n) => ({ ...each, n }));
      const singly = await resultsOf(events.map((each) => [each]));
      expect(singly.length).toBeGreaterThan(0);
      expect(await resultsOf([events])).toEqual(singly);
    }),
    { seed: 1, numRuns: 4 }
  );
});
