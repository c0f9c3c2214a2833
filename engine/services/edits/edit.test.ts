import { S, TestEngine, solutionOf, summing } from '../../testing/test-engine';

const EDITOR = { 'x-weir-role': 'Editor' };
const once = (settings = {}) => ({ name: 'once', deduplicate: { by: 'id', ...settings } });
const revisionOf = async (engine) => (await engine.ok('GET', `${S}/source`)).revision;

describe('an edit that would lose something', () => {
  const top = { values: { top: { op: 'max', field: 'v' } } };
  const valid = { name: 'valid', require: 'v > 0' };
  const log = { name: 'log', functions: [valid] };

  async function filled() {
    const engine = await TestEngine.start();
    await engine.ok('PUT', S, solutionOf([once(), summing(top)], {}, log));
    await engine.send({ id: 1, k: 'A', v: 1 }, { id: 2, k: 'B', v: 1 });
    await engine.ok('POST', `${S}/streams/log/events`, [{ v: 1 }, { v: 2 }, { v: 3 }, { v: -1 }]);
    await engine.pass('2h');
    return engine;
  }

  test.each([
    ['a value', solutionOf([once(), summing()], {}, log), [['openValues', 's/f/top', 2]]],
    ['a deduplicate', solutionOf([summing(top)], {}, log), [['seenIds', 's/once', 2]]],
    ['what an id is', solutionOf([once({ by: 'k' }), summing(top)], {}, log), [['seenIds', 's/once', 2]]],
    ['how long ids last', solutionOf([once({ within: '1h' }), summing(top)], {}, log), [['seenIds', 's/once', 2]]],
    ['retention', solutionOf([once(), summing(top)], {}, { ...log, retention: '1h' }), [['results', 'log', 3]]],
    [
      'a stream',
      solutionOf([once(), summing(top)]),
      [
        ['results', 'log', 3],
        ['rejectedEvents', 'log', 1],
      ],
    ],
  ])('is refused with what and how much, until that is allowed: %s', async (_, edited, lost) => {
    const engine = await filled();
    const loses = lost.map(([what, of, count]) => ({ what, of, count }));
    expect(await engine.ok('PUT', `${S}?dryRun=true`, edited)).toMatchObject({ loses, blockedBy: [] });
    for (const query of ['', '?flush=true']) {
      const { body } = await engine.call('PUT', S + query, edited);
      expect(body).toMatchObject({
        status: 409,
        plan: { loses },
        detail: expect.stringContaining(` of ${lost[0][1]}`),
      });
    }
    expect(await revisionOf(engine)).toBe(1);
    await engine.ok('PUT', `${S}?allowLoss=true`, edited);
    expect((await engine.items('/activity'))[0]).toMatchObject({
      revision: 2,
      lost: lost.map(() => expect.any(String)),
    });
  });

  test('is not one that shortens a life which nothing has reached', async () => {
    const engine = await filled();
    await engine.ok('PUT', S, solutionOf([once({ within: '3h' }), summing(top)], {}, { ...log, retention: '3h' }));
    expect(await engine.results('', 'log')).toHaveLength(3);
  });

  test('really deletes it, so that parts which are put back start empty', async () => {
    const engine = await filled();
    await engine.ok('PUT', `${S}?allowLoss=true`, solutionOf([summing()]));
    await engine.restart();
    await engine.ok('POST', `${S}/rollback`, { to: 1 });
    await engine.send({ id: 1, k: 'A', v: 1 });
    await engine.ok('POST', `${S}/streams/log/events`, [{ v: 7 }]);
    expect(await engine.results('', 'log')).toMatchObject([{ v: 7 }]);
    expect(await engine.items('/streams/log/rejected')).toEqual([]);
    expect(await engine.sessions('search=A')).toMatchObject([{ values: { sum: 2, top: null } }]);
  });
});

describe('an edit that open sessions block', () => {
  test('is not let through by allowLoss', async () => {
    const engine = await TestEngine.running([summing()]);
    await engine.send({ k: 'A', v: 1 });
    expect(
      (await engine.call('PUT', `${S}?allowLoss=true`, solutionOf([summing({ period: 'day' })]))).body
    ).toMatchObject({
      status: 409,
      plan: { blockedBy: [{ stream: 's', function: 'f', sessions: 1, cause: 'its period changed' }] },
    });
  });

  test('is one that moves a function past them, which would meet their events twice', async () => {
    const buffer = { name: 'f', window: { type: 'count', size: 9 } };
    const engine = await TestEngine.running([once(), buffer, { name: 'all', filter: true }]);
    await engine.send({ id: 1 });
    const moved = solutionOf([buffer, once(), { name: 'all', filter: true }]);
    expect((await engine.call('PUT', S, moved)).body.detail).toContain('"once" has moved past it');
    await engine.ok('PUT', `${S}?flush=true`, moved);
    expect(await engine.results()).toMatchObject([{ id: 1 }]);
  });

  test('changes nothing if the flush is too much for one commit', async () => {
    const code = 'function onEvent() {} function onTimeout(s) { for (let i = 0; i < 2e5; i++); s.flush() }';
    const engine = await TestEngine.running(
      [{ script: { groupBy: 'k', code } }],
      {},
      { settings: { maxRequestTime: 1 } }
    );
    for (let k = 0; k < 30; k++) {
      await engine.send({ k });
    }
    const { body } = await engine.call('PUT', `${S}?flush=true`, solutionOf([]));
    expect(body).toMatchObject({ status: 413, detail: expect.stringContaining('Nothing was flushed or saved') });
    expect(await engine.ok('GET', `${S}/source`)).toMatchObject({ revision: 1, sessions: 30 });
    expect(await engine.results()).toEqual([]);
  });

  test('flushes them and saves as one step, while events keep coming', async () => {
    const engine = await TestEngine.running([summing({ period: 'day' })]);
    let [sent, isSending] = [0, true];
    const senders = Array.from({ length: 4 }, async () => {
      for (; isSending || sent < 50; sent++) {
        await engine.send({ k: 'A', v: 1 });
      }
    });
    await engine.send({ k: 'B', v: 1 });
    await engine.ok('PUT', `${S}?flush=true`, solutionOf([summing({ period: 'hour' })]));
    isSending = false;
    await Promise.all(senders);
    await engine.restart();
    await engine.act('flush');
    expect((await engine.results()).reduce((total, { sum }) => total + sum, 0)).toBe(sent + 1);
    expect(await engine.account()).toMatchObject({ in: sent + 1, released: sent + 1, open: 0 });
    expect(await engine.items('/aggregators')).toMatchObject([{ period: 'hour' }]);
  });

  test('also flushes what that brings to a later aggregator which would not fit', async () => {
    const chain = (period) => [
      { name: 'first', ...summing({ period }) },
      { aggregate: { period, values: { all: { op: 'sum', field: 'sum' } } } },
    ];
    const engine = await TestEngine.running(chain('day'));
    await engine.send({ k: 'A', v: 1 }, { k: 'B', v: 2 });
    await engine.ok('PUT', `${S}?flush=true`, solutionOf(chain('month')));
    expect(await engine.results()).toMatchObject([{ all: 3 }]);
    expect((await engine.items('/activity'))[1]).toMatchObject({
      action: 'flush',
      aggregators: [{ sessions: 2 }, { sessions: 1 }],
    });
  });

  test.each([
    ['its results would go with their stream', '', { name: 'test' }, 409],
    ['it is a dry run', '&dryRun=true', solutionOf([summing({ period: 'day' })]), 200],
  ])('flushes nothing if %s', async (_, query, edited, status) => {
    const engine = await TestEngine.running([summing()]);
    await engine.send({ k: 'A', v: 1 });
    expect((await engine.call('PUT', `${S}?flush=true${query}`, edited)).status).toBe(status);
    expect(await engine.sessions()).toHaveLength(1);
    expect(await revisionOf(engine)).toBe(1);
  });
});

describe('a definition with its tables', () => {
  const priced = (field) => solutionOf([{ lookup: { table: 'prices', by: 'k', fields: field } }]);
  const source = (definition, csv) => ({
    yaml: JSON.stringify(definition),
    tables: [{ name: 'prices', format: 'csv', base64: Buffer.from(csv).toString('base64') }],
  });

  test('changes in one commit, or not at all', async () => {
    const engine = await TestEngine.start();
    const { body } = await engine.call('PUT', `${S}/source`, source(priced('price'), 'k,cost\nA,1'));
    expect(body).toMatchObject({ status: 400, detail: expect.stringMatching(/"prices".*no column "price"/) });
    await engine.ok('PUT', `${S}/source?dryRun=true`, source(priced('price'), 'k,price\nA,1'));
    expect((await engine.call('GET', S)).status).toBe(404);

    await engine.ok('PUT', `${S}/source`, source(priced('price'), 'k,price\nA,1'));
    expect((await engine.call('PUT', `${S}/source`, source(priced('cost'), 'k,cost\nA,2\nA,3'))).status).toBe(400);
    await engine.send({ k: 'A' });
    await engine.ok('PUT', `${S}/source`, source(priced('cost'), 'k,cost\nA,2'));
    await engine.send({ k: 'A' });
    await engine.ok('PUT', `${S}/source`, source(priced('cost'), 'k,cost\nA,3'));
    await engine.restart();
    await engine.send({ k: 'A' });
    expect(await engine.results()).toMatchObject([{ price: 1 }, { cost: 2 }, { cost: 3 }]);
    expect(await revisionOf(engine)).toBe(2);
  });

  test('shows a lookup whose table is absent, or no longer serves it', async () => {
    const engine = await TestEngine.start();
    const faults = async () => [
      (await engine.items('/streams'))[0].functions[0].fault,
      ...(await engine.ok('GET', '/v1/status')).warnings,
    ];
    await engine.ok('PUT', S, priced('price'));
    expect(await faults()).toEqual(Array(2).fill(expect.stringContaining('"prices" has not been uploaded')));
    await engine.ok('PUT', `${S}/tables/prices`, [{ k: 'A', price: 1 }]);
    expect(await faults()).toEqual([undefined]);
    await engine.ok('PUT', S, priced('cost'));
    expect(await faults()).toEqual(Array(2).fill(expect.stringContaining('no column "cost"')));
  });
});

describe('earlier definitions', () => {
  test('are listed, and read as they were written', async () => {
    const engine = await TestEngine.start();
    for (const comment of ['one', 'two', 'two', 'three']) {
      await engine.ok('PUT', S, `# ${comment}\nname: test\n`);
    }
    await engine.restart();
    const first = await engine.ok('GET', `${S}/history?limit=2`);
    expect(first.items).toMatchObject([{ revision: 3 }, { revision: 2 }]);
    expect(await engine.items(`/history?cursor=${first.next}`)).toMatchObject([{ revision: 1 }]);
    expect(await engine.ok('GET', `${S}/history/2`)).toMatchObject({ yaml: '# two\nname: test\n' });
    expect((await engine.call('POST', `${S}/rollback`, { to: 4 })).body).toMatchObject({
      status: 404,
      detail: expect.stringContaining('latest is 3'),
    });
  });

  test('are rolled back to with their renames undone, whatever else had changed', async () => {
    const engine = await TestEngine.running([once(), summing()]);
    await engine.send({ id: 1, k: 'A', v: 1 });
    const values = { total: { op: 'sum', field: 'v' } };
    const functions = [
      { ...once({ within: '2d' }), name: 'unique', renamedFrom: 'once' },
      { name: 'g', renamedFrom: 'f', aggregate: { groupBy: 'k', values, close: { count: 9 } } },
    ];
    await engine.ok('PUT', S, solutionOf(functions, { name: 'usage', renamedFrom: 's' }));
    expect((await engine.ok('POST', `${S}/rollback?dryRun=true`, { to: 1 })).renames).toHaveLength(4);
    await engine.ok('POST', `${S}/rollback`, { to: 1 });
    expect(await engine.ok('POST', `${S}/rollback`, { to: 1 })).toMatchObject({ revision: 3 });
    await engine.send({ id: 1, k: 'A', v: 1 }, { id: 2, k: 'A', v: 2 });
    expect(await engine.sessions()).toMatchObject([{ values: { sum: 3 } }]);
    expect((await engine.items('/activity'))[0]).toMatchObject({ revision: 3, rolledBackTo: 1 });
  });
});

describe('a paused stream', () => {
  const send = (engine, stream, key) =>
    engine.call('POST', `${S}/streams/${stream}/events`, [{ v: 1 }], { 'idempotency-key': key });

  test('answers 503 through restarts and renames, until it is resumed', async () => {
    const engine = await TestEngine.start();
    await engine.ok('PUT', S, solutionOf([], {}, { name: 'other', description: 'busy', retention: '1d' }));
    await send(engine, 's', 'before');
    await engine.ok('POST', `${S}/streams/s/pause`);
    expect(await engine.ok('POST', `${S}/streams/s/pause`)).toMatchObject({ paused: true });
    await engine.restart();
    const refusal = await send(engine, 's', 'during');
    expect([refusal.status, refusal.headers.has('retry-after')]).toEqual([503, true]);
    expect((await send(engine, 's', 'before')).status).toBe(200);
    expect((await send(engine, 'other', 'during')).status).toBe(200);

    await engine.ok('PUT', S, solutionOf([], { name: 't' }, { name: 'other', retention: '1d' }), { 'if-match': '"1"' });
    expect((await send(engine, 't', 'during')).body.detail).toContain('"t" is paused');
    await engine.ok('POST', `${S}/streams/t/resume`);
    await send(engine, 't', 'during');
    expect(await engine.results('', 't')).toHaveLength(2);
    expect((await engine.items('/activity')).map(({ action }) => action)).toEqual([
      'resume',
      'define',
      'pause',
      'define',
    ]);
  });

  test('cannot be a branch', async () => {
    const engine = await TestEngine.start();
    await engine.ok('PUT', S, solutionOf([], {}, { name: 'branch', from: 's' }));
    expect((await engine.call('POST', `${S}/streams/branch/pause`)).body.detail).toContain('pause that instead');
  });
});

describe('what only an Admin may change', () => {
  const outputs = [{ name: 'out', webhook: { url: 'http://127.0.0.1:9/' } }];
  const flow = (changes = {}) => ({
    name: 'test',
    streams: Object.values({
      open: { name: 'open' },
      secret: { name: 'secret', retention: '1d' },
      middle: { name: 'middle', from: 'open' },
      last: { name: 'last', from: 'middle', outputs },
      ...changes,
    }),
  });

  test.each([
    ['points the stream elsewhere', { last: { name: 'last', from: 'secret', outputs } }, 403],
    ['points what feeds it elsewhere', { middle: { name: 'middle', from: 'secret' } }, 403],
    ['gives its source a source', { open: { name: 'open', from: 'secret' } }, 403],
    [
      'passes another stream off as its source',
      { open: { name: 'x', renamedFrom: 'open' }, secret: { name: 'open', renamedFrom: 'secret' } },
      403,
    ],
    ['only renames its source', { open: { name: 'raw' }, middle: { name: 'middle', from: 'raw' } }, 200],
  ])('an Editor who %s', async (_, changes, status) => {
    const engine = await TestEngine.start();
    await engine.ok('PUT', S, flow());
    expect((await engine.call('PUT', `${S}?allowLoss=true`, flow(changes), EDITOR)).status).toBe(status);
  });

  test('an Editor cannot delete, or roll back', async () => {
    const engine = await TestEngine.running([]);
    await engine.ok('PUT', S, flow());
    expect((await engine.call('POST', `${S}/rollback`, { to: 1 }, EDITOR)).status).toBe(403);
    expect((await engine.call('DELETE', S, undefined, EDITOR)).status).toBe(403);
    await engine.ok('POST', `${S}/rollback`, { to: 1 });
    expect((await engine.call('DELETE', S, undefined, EDITOR)).status).toBe(204);
  });
});
