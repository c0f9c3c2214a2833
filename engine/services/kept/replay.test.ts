import { ON_EVENT_TIME, S, TestEngine, at, solutionOf, summing } from '../../testing/test-engine';

import { noteRecomputation } from './coverage';
import { mark } from './marks';
import { Replay } from './replay';
import { mergesOf } from './upkeep';

const KEEPING = { ...ON_EVENT_TIME, keepEvents: '400d' };
const HOURLY = summing({ period: '1h' });
const ONCE = { deduplicate: { by: 'id', within: '1h' } };
const PRICED = { lookup: { table: 'prices', by: 'k', fields: 'price' } };
const CSV = { 'content-type': 'text/csv' };

/** What reaches each stream's first aggregator, as "number:value". */
async function replayed(engine, options = {}, field = 'v') {
  const hosted = await engine.runtime.hosted(1, 'test');
  const reached = {};
  const sink = {
    reach: ({ stream }, { events, rows, trails }) =>
      rows.forEach((row) => (reached[stream.name] ??= []).push(`${trails.index(row)}:${events.data(row)[field]}`)),
  };
  const replay = new Replay(
    engine.runtime.context,
    hosted,
    hosted.solution.stream('s'),
    { as: 'met', ...options },
    sink
  );
  for (const steps = replay.run(); !(await steps.next()).done;) {
    continue;
  }
  replay.dispose();
  return reached;
}

function change(engine, action) {
  return engine.runtime.run(
    (transaction) => {
      const hosted = transaction.state.hosted(1, 'test');
      action(transaction, hosted, hosted.solution.stream('s'));
    },
    { scope: { org: 1, solution: 'test' } }
  );
}

function event(id, v, rest = {}) {
  return { id, k: 'a', v, t: at(0), ...rest };
}

it('keeps a copy a copy, and counts twice an id that came again after its time', async () => {
  const engine = await TestEngine.running([ONCE, HOURLY], KEEPING);
  await engine.send(event('x', 1), event('x', 2), event('y', 3));
  await engine.pass('2h');
  await engine.send(event('x', 4));
  await engine.restart();

  expect(await replayed(engine)).toEqual({ s: ['1:1', '3:3', '4:4'] });
  expect(await replayed(engine, { as: 'today' })).toEqual({ s: ['1:1', '3:3', '4:4'] });
});

it('lets a deduplicate that came later, or got another id, judge for itself', async () => {
  const engine = await TestEngine.running([{ deduplicate: { by: 'k', within: '1h' } }, HOURLY], KEEPING);
  await engine.send(event('x', 1), event('y', 2), event('y', 3));
  await engine.ok('PUT', `${S}?allowLoss=true`, solutionOf([ONCE, HOURLY], KEEPING));
  await engine.send(event('x', 4), event('z', 5));

  expect(await replayed(engine)).toEqual({ s: ['1:1', '4:4', '5:5'] });
  expect(await replayed(engine, { as: 'today' })).toEqual({ s: ['1:1', '2:2', '5:5'] });
});

it('counts once in each branch an event that one of them rejected', async () => {
  const branch = (name, ...functions) => ({ name, from: 's', functions: [...functions, { name: 'f', ...HOURLY }] });
  const strict = branch('strict', { name: 'small', require: 'v < 10' });
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, solutionOf([ONCE], KEEPING, branch('lax'), strict));
  await engine.send(event('retried', 11), event('mended', 12), event('dismissed', 13));
  await engine.send(event('retried', 1));
  await engine.ok('POST', `${S}/streams/strict/rejected/resend`, { ids: [2], event: event('mended', 2) });
  await engine.ok('POST', `${S}/streams/strict/rejected/dismiss`, { ids: [3] });
  await engine.ok('PUT', S, solutionOf([ONCE], KEEPING, branch('lax'), branch('strict')));

  const expected = { lax: ['1:11', '2:12', '3:13'], strict: ['4:1', '5:2'] };
  expect(await replayed(engine)).toEqual(expected);
  expect(await replayed(engine, { as: 'today' })).toEqual(expected);
});

it('gives each event the table that it met, until a recomputation takes it', async () => {
  const engine = await TestEngine.running([PRICED, HOURLY], KEEPING);
  const price = (value) => engine.ok('PUT', `${S}/tables/prices`, [{ k: 'a', price: value }]);
  await price(1);
  await engine.send(event('x', 1), event('y', 1, { t: at(3600) }));
  await price(2);
  await engine.send(event('z', 1));
  await price(3);
  await engine.pass('1m');

  expect(await replayed(engine, {}, 'price')).toEqual({ s: ['1:1', '2:1', '3:2'] });
  expect(await replayed(engine, { as: 'today' }, 'price')).toEqual({ s: ['1:3', '2:3', '3:3'] });

  await change(engine, (...place) => noteRecomputation(...place, { toMs: Date.parse(at(3600)), upTo: 3 }));
  await price(4);
  await engine.send(event('late', 1));
  expect((await replayed(engine, {}, 'price')).s.sort()).toEqual(['1:3', '2:1', '3:3', '4:4']);
});

it('resumes a re-sent event with the values that it had', async () => {
  const engine = await TestEngine.running([PRICED, { require: 'v < 10' }, HOURLY], KEEPING);
  await engine.ok('PUT', `${S}/tables/prices`, [{ k: 'a', price: 1 }]);
  await engine.send(event('x', 11));
  await engine.ok('PUT', `${S}/tables/prices`, [{ k: 'a', price: 2 }]);
  await engine.ok('PUT', S, solutionOf([PRICED, { require: 'v < 20' }, HOURLY], KEEPING));

  expect(await replayed(engine, { as: 'today' })).toEqual({});
  expect(await replayed(engine, { as: 'today', waiting: () => true })).toEqual({ s: ['1:11'] });

  await engine.ok('POST', `${S}/streams/s/rejected/resend`, {});
  expect(await replayed(engine, {}, 'price')).toEqual({ s: ['2:1'] });
  expect(await replayed(engine, { as: 'today', waiting: () => true }, 'price')).toEqual({ s: ['2:2'] });
});

it('reads CSV rows again by a corrected file setting, also when they are re-sent', async () => {
  const engine = await TestEngine.running([HOURLY], { ...KEEPING, file: { decimal: '.' } });
  await engine.ok('POST', `${S}/streams/s/events`, `k,t,v\na,${at(0)},1.250\na,${at(0)},"2,5"\n`, CSV);
  expect(await replayed(engine)).toEqual({ s: ['1:1.250'] });

  await engine.ok('PUT', S, solutionOf([HOURLY], { ...KEEPING, file: { decimal: ',', thousands: '.' } }));
  expect(await engine.ok('POST', `${S}/streams/s/rejected/resend`, {})).toMatchObject({ accepted: 1 });
  expect(await replayed(engine)).toEqual({ s: ['1:1.250', '3:2.5'] });
  expect(await replayed(engine, { as: 'today' })).toEqual({ s: ['1:1250', '3:2.5'] });
});

it('does not trust the times that another time setting has read', async () => {
  const timed = (format) => ({ keepEvents: '400d', time: { field: 't', format } });
  const engine = await TestEngine.running([HOURLY], timed('DD/MM/YYYY'));
  await engine.send(event('x', 1, { t: '03/04/2024' }));
  await engine.ok('PUT', S, solutionOf([HOURLY], timed('MM/DD/YYYY')));

  const march = { fromMs: Date.UTC(2024, 2), toMs: Date.UTC(2024, 3) };
  expect(await replayed(engine, march)).toEqual({});
  expect(await replayed(engine, { as: 'today', ...march })).toEqual({ s: ['1:1'] });
});

it('leaves out what is retracted until it is restored', async () => {
  const engine = await TestEngine.running([HOURLY], KEEPING);
  await engine.send(event('x', 1), event('y', 2));
  await change(engine, (...place) => mark(...place, [2], { kind: 'retracted', by: 'ann', atMs: 0, reason: null }));
  expect(await replayed(engine)).toEqual({ s: ['1:1'] });

  await change(engine, (...place) => mark(...place, [2], { kind: 'restored' }));
  expect(await replayed(engine)).toEqual({ s: ['1:1', '2:2'] });
});

it('gives the same events, in the same order, after they have been merged and ordered by group', async () => {
  const engine = await TestEngine.running([ONCE, HOURLY], KEEPING);
  const pad = 'x'.repeat(200);
  for (let round = 0; round < 3; round++) {
    const events = Array.from({ length: 900 }, (_, n) => event((round * 850 + n) % 2500, n, { k: `k${n % 50}`, pad }));
    await engine.ok('POST', `${S}/streams/s/events`, JSON.stringify(events, null, round === 1 ? 1 : 0));
    await engine.ok('POST', `${S}/streams/s/events`, `id;k;t;v\r\ncsv${round};k7;${at(0)};"7"\r\n`, CSV);
    const before = await replayed(engine);
    await engine.pass('10s');
    await mergesOf(engine.runtime);
    expect(await replayed(engine)).toEqual(before);
  }

  const all = (await replayed(engine, {}, 'k')).s;
  const ofGroup = all.filter((each) => each.endsWith(':k7'));
  expect([all.length, ofGroup.length]).toEqual([2503, 53]);
  expect((await replayed(engine, { groups: [{ stream: 's', step: 'f', group: { k: 'k7' } }] }, 'k')).s).toEqual(
    ofGroup
  );
});

it('meets each event once while the segments that it is reading are merged', async () => {
  const engine = await TestEngine.running([HOURLY], KEEPING);
  for (let n = 0; n < 30; n++) {
    await engine.send(event(n, n));
  }
  const hosted = await engine.runtime.hosted(1, 'test');
  const numbers = [];
  const sink = { reach: (_, { rows, trails }) => rows.forEach((row) => numbers.push(trails.index(row))) };
  const replay = new Replay(engine.runtime.context, hosted, hosted.solution.stream('s'), { as: 'met' }, sink);
  for await (const reached of replay.run()) {
    if (reached === 12) {
      await engine.send(event('later', 0));
      await engine.pass('10s');
      await mergesOf(engine.runtime);
    }
  }

  expect(numbers).toEqual(Array.from({ length: 30 }, (_, n) => n + 1));
});
