import { keptLedger, keptPagesLedger, keptTableLedger } from '../../partition/kept/setting';
import { ON_EVENT_TIME, S, TestEngine, at, solutionOf, summing } from '../../testing/test-engine';

import { whyNotKept } from './coverage';
import { mergesOf } from './upkeep';

const DAY = 86_400;
const DAILY = summing({ period: 'day' });

function keeping(keepEvents, time = {}) {
  return solutionOf([DAILY], { keepEvents, time: { field: 't', ...time } });
}

function event(days, k = 'a') {
  return { k, v: 1, t: at(days * DAY) };
}

async function numbers(engine) {
  return (await engine.items('/events')).map(({ number }) => number);
}

/** Of the day around that time. */
async function whyNot(engine, days) {
  const hosted = await engine.runtime.hosted(1, 'test');
  const fromMs = Date.parse(at((days - 0.5) * DAY));
  return whyNotKept(hosted, hosted.solution.stream('s'), { fromMs, toMs: fromMs + 1000 * DAY });
}

async function sizesIn(engine, ...ledgers) {
  const [hosted, sizes] = [await engine.runtime.hosted(1, 'test'), []];
  for (const name of ledgers) {
    for await (const { content } of engine.runtime.context.store.blocks(hosted.ledger(name))) {
      sizes.push(content.length);
    }
  }
  return sizes;
}

const STORED = [keptLedger({ id: 's' }), keptPagesLedger({ id: 's' })];

it('is refused on a branch', async () => {
  const engine = await TestEngine.start();
  const { status, body } = await engine.call('PUT', S, solutionOf([], {}, { name: 'b', from: 's', keepEvents: '1d' }));

  expect(status).toBe(400);
  expect(body.detail).toContain('the branch "b" has no events of its own');
});

it('keeps a repeated request once', async () => {
  const engine = await TestEngine.running([DAILY], { ...ON_EVENT_TIME, keepEvents: '1d' });
  const send = () => engine.ok('POST', `${S}/streams/s/events`, [event(0)], { 'idempotency-key': 'k' });
  await Promise.all([send(), send(), engine.send(event(0), event(0)), engine.send(event(0))]);
  await engine.restart();

  expect(await numbers(engine)).toEqual([1, 2, 3, 4]);
});

it('merges single events into less than a third of their bytes', async () => {
  const engine = await TestEngine.running([DAILY], { ...ON_EVENT_TIME, keepEvents: '1d' });
  const events = Array.from({ length: 200 }, (_, n) => event(n / 1000, `customer-${n % 7}`));
  for (const each of events) {
    await engine.send(each);
  }
  await engine.pass('10s');
  await mergesOf(engine.runtime);

  const sizes = await sizesIn(engine, ...STORED);
  expect(sizes).toHaveLength(2);
  expect(sizes[0] + sizes[1]).toBeLessThan(JSON.stringify(events).length / 3);
  expect((await engine.items('/events?limit=200')).map((each) => each.event)).toEqual(events);
});

describe('expiry', () => {
  it('goes by elapsed time, and says which periods it has touched', async () => {
    const engine = await TestEngine.start();
    await engine.ok('PUT', S, keeping('10d'));
    await engine.send(event(-5), event(-4));
    await engine.jump('30d');
    await engine.jump('-30d');
    await engine.pass('6d');
    await engine.send(event(6));
    await engine.pass('10s');
    await mergesOf(engine.runtime);
    expect([await numbers(engine), await whyNot(engine, -5)]).toEqual([[1, 2, 3], undefined]);

    await engine.pass('5d');
    await engine.restart();
    expect(await numbers(engine)).toEqual([3]);
    expect(await sizesIn(engine, ...STORED)).toHaveLength(2);
    expect(await whyNot(engine, -4)).toContain(`up to ${at(-4 * DAY)} have expired (keepEvents: 10d)`);
    expect([await whyNot(engine, -6), await whyNot(engine, -3)]).toEqual([undefined, undefined]);

    // Another setting might have read any time in them, up to maxAhead after they came.
    await engine.ok('PUT', `${S}?flush=true`, keeping('10d', { zone: 'Asia/Tokyo' }));
    expect([await whyNot(engine, 7), await whyNot(engine, 8)]).toEqual([expect.any(String), undefined]);
  });

  it('drops a replaced table with the last event that met it', async () => {
    const functions = [{ lookup: { table: 'prices', by: 'k', fields: 'price' } }, DAILY];
    const engine = await TestEngine.running(functions, { ...ON_EVENT_TIME, keepEvents: '1d' });
    await engine.ok('PUT', `${S}/tables/prices`, [{ k: 'a', price: 1 }]);
    await engine.send(event(0));
    await engine.ok('PUT', `${S}/tables/prices`, [{ k: 'a', price: 2 }]);
    await engine.ok('PUT', `${S}/tables/prices`, [{ k: 'a', price: 3 }]);
    await engine.pass('23h');
    const [met, unmet] = await sizesIn(engine, keptTableLedger('prices'));
    expect(unmet).toBeLessThan(met);

    await engine.pass('2h');
    expect(await sizesIn(engine, keptTableLedger('prices'))).toHaveLength(0);
  });
});

describe('an edit', () => {
  it('that turns it on leaves the periods after the events so far usable', async () => {
    const engine = await TestEngine.start();
    await engine.ok('PUT', S, keeping(undefined));
    await engine.send(event(-30));
    await engine.act('flush');
    await engine.send(event(-32));
    await engine.ok('PUT', S, keeping('10d'));
    await engine.send(event(-30), event(-29));
    await engine.act('flush');

    expect(await whyNot(engine, -30)).toContain('came while keepEvents was not set');
    expect(await whyNot(engine, -29)).toBeUndefined();
    expect(await engine.ok('GET', `${S}/streams/s/kept`)).toMatchObject({
      events: 2,
      oldest: at(-30 * DAY),
      newest: at(-29 * DAY),
      completeFrom: at(-29.5 * DAY),
    });
    const statuses = (await engine.results()).map(async ({ meta }) => {
      return `${meta.start} ${(await engine.call('GET', `${S}/events?result=${meta.key}`)).status}`;
    });
    expect((await Promise.all(statuses)).sort()).toEqual([
      `${at(-32.5 * DAY)} 409`,
      `${at(-30.5 * DAY)} 409`,
      `${at(-29.5 * DAY)} 200`,
    ]);
  });

  it('that shortens or removes it needs consent, and no number is used again', async () => {
    const engine = await TestEngine.start();
    await engine.ok('PUT', S, keeping('10d'));
    await engine.send(event(0), event(0));
    await engine.pass('5d');
    await engine.send(event(5));
    const lossesOf = async (definition) => (await engine.ok('PUT', `${S}?dryRun=true`, definition)).loses;

    expect(await lossesOf(keeping('6d'))).toEqual([]);
    expect(await lossesOf(keeping('2d'))).toEqual([
      { what: 'keptEvents', of: 's', count: 2, cause: 'its keepEvents is shortened' },
    ]);
    expect((await engine.call('PUT', S, keeping(undefined))).body.detail).toContain(
      '3 kept events of s, since its keepEvents is removed'
    );

    await engine.ok('PUT', `${S}?allowLoss=true`, keeping(undefined));
    await mergesOf(engine.runtime);
    expect(await sizesIn(engine, ...STORED)).toEqual([]);

    await engine.ok('PUT', S, keeping('10d'));
    await engine.send(event(6));
    expect([await numbers(engine), await whyNot(engine, 5), await whyNot(engine, 6)]).toEqual([
      [4],
      expect.any(String),
      undefined,
    ]);
  });

  it('keeps them through a rename, and deletes them with their stream', async () => {
    const named = (name, rest = {}) => ({ name: 'test', streams: [{ name, keepEvents: '1d', ...rest }] });
    const engine = await TestEngine.start();
    await engine.ok('PUT', S, named('s'));
    await engine.send(event(0));
    await engine.ok('PUT', S, named('renamed'));
    expect(await numbers(engine)).toEqual([1]);

    await engine.ok(
      'PUT',
      `${S}?allowLoss=true`,
      named('other', { ...ON_EVENT_TIME, functions: [{ name: 'f', ...DAILY }] })
    );
    expect([await numbers(engine), await sizesIn(engine, ...STORED)]).toEqual([[], []]);
  });
});

test('events are found by a time that a function makes, with no aggregator', async () => {
  const engine = await TestEngine.running([{ map: { t: 'stamp' } }], { time: { field: 't' }, keepEvents: '1d' });
  await engine.send({ stamp: '2024-05-01T00:00Z' }, { stamp: '2024-05-03T00:00Z' });
  expect(await engine.items('/events?from=2024-05-02&to=2024-05-04')).toMatchObject([{ number: 2 }]);
  expect(await engine.ok('GET', `${S}/streams/s/kept`)).toMatchObject({ oldest: '2024-05-01T00:00:00.000Z' });
});
