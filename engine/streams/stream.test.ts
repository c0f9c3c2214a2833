import { ON_EVENT_TIME, S, TestEngine, at, solutionOf, summing } from '../testing/test-engine';

const CSV = { 'content-type': 'text/csv' };

test('each function accounts for every event, also after a restart', async () => {
  const functions = [
    { filter: 'v != 0' },
    { require: 'v > 0' },
    { deduplicate: { by: 'id' } },
    summing({ close: { count: 2 } }),
  ];
  const engine = await TestEngine.running(functions);
  const answer = await engine.send(...[0, -1, 1, 1, 2, 3].map((v) => ({ id: v, v })));
  expect(answer).toMatchObject({
    accepted: 5,
    rejected: 1,
    errors: [{ index: 1, function: 'f1', reason: 'fails the requirement v > 0 (v is -1)' }],
  });
  await engine.restart();
  expect(await engine.items('/streams')).toMatchObject([
    {
      received: 6,
      results: 1,
      functions: [
        { events: { in: 6, passed: 5, filtered: 1 } },
        { events: { in: 5, passed: 4, rejected: 1 } },
        { events: { in: 4, passed: 3, duplicate: 1 } },
        { events: { in: 3, released: 2, open: 1 }, sessionsOpened: 2, sessionsReleased: 1 },
      ],
    },
  ]);
});

test('a stream with no functions keeps its events as results, with keys such as __proto__ as data', async () => {
  const engine = await TestEngine.running([]);
  await engine.ok('POST', `${S}/streams/s/events`, '{"__proto__":{"a":1},"constructor":2}');
  expect((await engine.call('GET', `${S}/streams/s/results`)).text).toContain(
    '[{"__proto__":{"a":1},"constructor":2}]'
  );
  expect(await engine.ok('GET', `${S}/streams/s/fields`)).toMatchObject({ fields: ['__proto__.a', 'constructor'] });
});

test('a map sets fields in order, and removes nested ones', async () => {
  const engine = await TestEngine.running([
    { map: { net: 'price * 3', tax: 'net * 0.07', price: null, 'user.email': null } },
  ]);
  await engine.send({ price: '100', user: { id: 1, email: 'a@example.com' } });
  expect(await engine.results()).toEqual([{ net: 300, tax: 21, user: { id: 1 } }]);
});

test('the time is read after filters and maps', async () => {
  const engine = await TestEngine.running(
    [{ filter: 'kind == "use"' }, { map: { t: 'stamp' } }, summing()],
    ON_EVENT_TIME
  );
  const { errors } = await engine.send({ kind: 'ping' }, { kind: 'use', stamp: at(-5), v: 1 }, { kind: 'use', v: 1 });
  expect(errors).toMatchObject([{ index: 2, function: 'f' }]);
  expect(await engine.sessions()).toMatchObject([{ start: at(-5) }]);
});

describe('deduplicate', () => {
  test('remembers an id for its time since it last came, across restarts', async () => {
    const engine = await TestEngine.running([{ deduplicate: { by: 'id', within: '1m' } }]);
    for (const [v, wait] of ['40s', '40s', '40s', '61s', '1s'].entries()) {
      await engine.send({ id: v % 2 ? 7 : '7', v });
      await engine.pass(wait);
      await engine.restart();
    }
    expect((await engine.results()).map(({ v }) => v)).toEqual([0, 4]);
  });

  test('by default compares whole events, whatever their format or order of keys', async () => {
    const engine = await TestEngine.running([{ deduplicate: {} }]);
    const long = 'x'.repeat(100);
    await engine.send({ a: 1, b: long }, { b: long, a: 1 }, { a: 2, b: long });
    await engine.ok('POST', `${S}/streams/s/events`, `a,b\n2,${long}`, CSV);
    expect(await engine.account()).toMatchObject({ passed: 2, duplicate: 2 });
  });

  test('rejects events with no id, which would else pass for copies of each other', async () => {
    const engine = await TestEngine.running([{ deduplicate: { by: 'id' } }]);
    expect(await engine.send({ v: 1 }, { id: '', v: 2 })).toMatchObject({ rejected: 2 });
  });

  test('forgets its ids when it is told to use other fields', async () => {
    const engine = await TestEngine.running([{ deduplicate: { by: 'id' } }]);
    await engine.send({ id: 1, order: 2 });
    await engine.ok('PUT', `${S}?allowLoss=true`, solutionOf([{ deduplicate: { by: 'order' } }]));
    await engine.send({ id: 5, order: 1 });
    expect(await engine.results()).toHaveLength(2);
  });
});

describe('lookup', () => {
  const lookup = { table: 'prices', by: 'k', fields: ['price'] };
  const upload = (engine, csv) => engine.call('PUT', `${S}/tables/prices`, csv, CSV);

  test('sets fields from a table that outlasts a restart and is replaced in one step', async () => {
    const engine = await TestEngine.running([{ lookup }]);
    expect((await engine.send({ k: 7 })).errors[0].reason).toBe('the table "prices" has not been uploaded');
    await upload(engine, 'k,price,note\n7,0.5,x\n007,9,y');
    await engine.restart();
    expect((await engine.send({ k: '7' }, { k: '007' }, { k: 8 })).errors[0].reason).toBe(
      'the table "prices" has no row where k is 8'
    );
    await upload(engine, 'k,price\n7,2');
    await engine.send({ k: 7 });
    expect((await engine.results()).map(({ price }) => price)).toEqual([0.5, 9, 2]);
  });

  test('passes an event with no row if it is optional', async () => {
    const engine = await TestEngine.running([{ lookup: { ...lookup, optional: true } }]);
    await upload(engine, 'k,price\nA,1');
    await engine.send({ k: 'B' });
    expect(await engine.results()).toEqual([{ k: 'B' }]);
  });

  test.each([
    ['k,prize\nA,2', 'prize'],
    ['k,price\nA,2\nA,3', 'rows that disagree where k is "A"'],
    ['k,price\n', 'no rows'],
  ])('the table %j is refused, and the old one stays', async (csv, cause) => {
    const engine = await TestEngine.running([{ lookup }]);
    await upload(engine, 'k,price\nA,1');
    expect((await upload(engine, csv)).body).toMatchObject({ status: 400, detail: expect.stringContaining(cause) });
    expect(await engine.items('/tables/prices')).toEqual([{ k: 'A', price: 1 }]);
    expect((await engine.call('DELETE', `${S}/tables/prices`)).status).toBe(409);
  });

  test('after an aggregate, it and a map are applied to the whole of each revision', async () => {
    const functions = [summing({ period: 'day' }), { lookup }, { map: { due: 'max(sum - 10, 0) * price' } }];
    const engine = await TestEngine.running(functions, ON_EVENT_TIME);
    await upload(engine, 'k,price\nA,2');
    for (const v of [8, 7]) {
      await engine.send({ k: 'A', v, t: at(0) });
      await engine.pass('2d');
    }
    expect((await engine.results('combine=false')).map(({ due }) => due)).toEqual([0, 10]);
    expect(await engine.results('combine=true')).toMatchObject([{ sum: 15, price: 2, due: 10 }]);
  });
});

describe('from', () => {
  test("feeds each branch with the stream's results, which no branch can change for another", async () => {
    const branch = (name, map) => ({ name, from: 's', functions: [{ name: 'm', map }] });
    const engine = await TestEngine.start();
    await engine.ok('PUT', S, solutionOf([], {}, branch('doubled', { v: 'v * 2' }), branch('next', { v: 'v + 1' })));
    await engine.send({ v: 5 });
    const all = await Promise.all(['s', 'doubled', 'next'].map((stream) => engine.results('', stream)));
    expect(all).toEqual([[{ v: 5 }], [{ v: 10 }], [{ v: 6 }]]);
    expect((await engine.call('POST', `${S}/streams/next/events`, { v: 1 })).status).toBe(409);
  });

  test.each([
    ['b', 'the streams form a loop: s from b from s'],
    ['bb', 'there is no stream "bb"; did you mean "b"?'],
  ])('from: %s is refused', async (from, message) => {
    const { body } = await (
      await TestEngine.start()
    ).call('PUT', S, solutionOf([], { from }, { name: 'b', from: 's' }));
    expect(body.errors).toMatchObject([{ path: 'streams[0].from', message }]);
  });
});
