import { S, TestEngine, at, solutionOf, summing } from '../../testing/test-engine';

const scripted = (code) => TestEngine.running([{ script: { groupBy: 'k', code } }]);

const ADDING = `function onEvent(event, session) {
  if (event.fail) throw new Error('no good');
  session.data.sum = (session.data.sum ?? 0) + event.v;
  if (event.wait) session.setTimeout(event.wait);
  if (event.then) session[event.then]();
}`;

test('push stays open, flush closes, discard gives nothing, and every event is accounted for', async () => {
  const engine = await scripted(ADDING);
  await engine.send({ k: 'A', v: 1, then: 'push' }, { k: 'B', v: 8 }, { k: 'C', v: 9, then: 'discard' });
  const [{ id }] = await engine.sessions();
  await engine.restart();
  await engine.send({ k: 'A', v: 2, then: 'flush' });
  expect(await engine.results()).toMatchObject([
    { k: 'A', sum: 1, meta: { id: `${id}-1`, reason: 'script', count: 1 } },
    { k: 'A', sum: 3, meta: { id, reason: 'script', count: 2 } },
  ]);
  expect(await engine.account()).toMatchObject({ in: 4, released: 2, open: 1, deleted: 1 });
});

test('a timeout flushes by default, and may be brought forward', async () => {
  const engine = await scripted(ADDING);
  await engine.send({ k: 'A', v: 1, wait: 60_000 }, { k: 'A', v: 2, wait: 1000 });
  await engine.pass('1s');
  expect(await engine.results()).toMatchObject([{ sum: 3, meta: { reason: 'timeout' } }]);
});

test('a pin outlasts the timeouts that the script sets', async () => {
  const engine = await scripted(ADDING);
  await engine.send({ k: 'A', v: 1 });
  await engine.act('timeout', {}, { timeoutAt: at(60) });
  await engine.send({ k: 'A', v: 2, wait: 1000 });
  await engine.pass('59s');
  expect(await engine.sessions()).toMatchObject([{ timeoutAt: at(60) }]);
});

test('a throw rejects the event and leaves the session as it was', async () => {
  const engine = await scripted(ADDING);
  const { errors } = await engine.send({ k: 'A', v: 1 }, { k: 'A', fail: true }, { k: 'B', fail: true });
  expect(errors.map(({ reason }) => reason)).toEqual(
    Array(2).fill(expect.stringMatching(/no good.*line 2|line 2.*no good/))
  );
  expect(await engine.sessions()).toMatchObject([{ count: 1, script: { data: { sum: 1 }, error: null } }]);
});

test('a failed onTimeout marks the session and is not retried; a flush then releases its data', async () => {
  const engine = await scripted(`${ADDING}\nfunction onTimeout() { missing(); }`);
  await engine.send({ k: 'A', v: 1, wait: 1000 });
  await engine.pass('1h');
  await engine.restart();
  expect(await engine.sessions()).toMatchObject([
    { timeoutAt: null, script: { error: expect.stringContaining('line 7') } },
  ]);
  await engine.act('flush');
  expect(await engine.results()).toMatchObject([{ k: 'A', sum: 1, meta: { reason: 'operator' } }]);
});

test('a flush gives what onTimeout gives, and never loses data to its discard', async () => {
  const engine = await scripted(`${ADDING}
    function onTimeout(session) { session.key === 'A' ? session.flush({ shaped: true }) : session.discard(); }`);
  await engine.send({ k: 'A', v: 1 }, { k: 'B', v: 2 });
  await engine.act('flush');
  expect(await engine.results()).toMatchObject([
    { k: 'A', shaped: true },
    { k: 'B', sum: 2 },
  ]);
});

test('an onTimeout that is due again at once does not spin', async () => {
  const engine = await scripted(`${ADDING}\nfunction onTimeout(session) { session.push(); session.setTimeout(0); }`);
  await engine.send({ k: 'A', v: 1, wait: 1000 });
  await engine.pass('1s');
  expect(await engine.results()).toHaveLength(1);
});

test.each([
  ['an endless loop', 'for (;;);', /time|long/i],
  ['a memory hog', 'const all = []; for (;;) all.push(new Uint8Array(1e7));', /memory/i],
  ['a deep recursion', 'const down = () => 1 + down(); down();', /stack|recursion/i],
  ['reaching for Node', 'process.exit(1);', /process/],
  ['reaching for a module', 'require("fs");', /require/],
])('%s is a clear error, and other streams go on', async (_, body, reason) => {
  const engine = await TestEngine.start();
  const other = { name: 'other', functions: [{ name: 'f', ...summing({ close: { count: 1 } }) }] };
  await engine.ok('PUT', S, solutionOf([{ script: { code: `function onEvent() { ${body} }` } }], {}, other));
  expect((await engine.send({})).errors).toMatchObject([{ reason: expect.stringMatching(reason) }]);
  await engine.ok('POST', `${S}/streams/other/events`, { v: 1 });
  expect(await engine.results('', 'other')).toMatchObject([{ sum: 1 }]);
});
