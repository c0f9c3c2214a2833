import fc from 'fast-check';

import { decode, encode } from '../store/encoding';
import { ON_EVENT_TIME, S, TestEngine, at, summing } from '../testing/test-engine';

import { idsOf, loadSession, saveSessions } from './saved-sessions';
import { Intake, Session } from './session';

const codec = { slots: 2, save: (state) => state, load: (slots) => slots };
const whole = fc.maxSafeNat();
const time = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n });
const slot = fc.oneof(fc.constant(null), fc.integer(), fc.string(), fc.array(fc.boolean()));

const sessions = fc
  .record({
    id: whole,
    key: fc.string({ unit: 'grapheme' }),
    count: whole,
    first: time,
    last: time,
    lagMs: whole,
    createdAtMs: whole,
    updatedAtMs: whole,
    pinnedMs: fc.option(fc.nat()),
    backfill: fc.option(fc.string()),
    late: fc.boolean(),
    intake: fc.constantFrom(...Object.values(Intake)),
    state: fc.tuple(slot, slot),
  })
  .map((fields) => Object.assign(new Session(0, '', 0n, 0, null), fields));

test('sessions come back from the store as they were saved', () => {
  const property = fc.property(fc.array(sessions, { size: 'medium' }), (all) => {
    const saved = decode(encode(saveSessions(all, codec)));
    expect(idsOf(saved)).toEqual(all.map(({ id }) => id));
    expect(all.map((_, index) => loadSession(saved, index, [], codec))).toEqual(all);
  });
  fc.assert(property, { seed: 1 });
});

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
