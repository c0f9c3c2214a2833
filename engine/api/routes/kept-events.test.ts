import { mark } from '../../services/kept/marks';
import { ON_EVENT_TIME, S, TestEngine, at, solutionOf, summing } from '../../testing/test-engine';

const KEEPING = { ...ON_EVENT_TIME, keepEvents: '400d' };
const HOURLY = summing({ period: '1h' });
const ONCE = { deduplicate: { by: 'id', within: '1h' } };
const HOUR = 3600;

function event(id, v, seconds = 0, rest = {}) {
  return { id, k: 'a', v, t: at(seconds), ...rest };
}

function listed(engine, query = {}) {
  return engine.items(`/events?${new URLSearchParams(query)}`);
}

async function ids(engine, query) {
  return (await listed(engine, query)).map((each) => each.event.id);
}

async function behindEach(engine, stream = 's') {
  return Promise.all((await engine.results('', stream)).map(({ meta }) => ids(engine, { result: meta.key })));
}

function flush(engine, stream, name = 'f') {
  return engine.ok('POST', `${S}/sessions/flush`, { targets: [{ stream, function: name }] });
}

async function refusal(engine, query) {
  const { status, body } = await engine.call('GET', `${S}/events?${new URLSearchParams(query)}`);
  return `${status} ${body.detail}`;
}

describe('the events behind a result', () => {
  it('are those that counted in it, and a late one only once it has been released', async () => {
    const engine = await TestEngine.running([ONCE, { filter: 'v != 0' }, HOURLY], KEEPING);
    await engine.send(event('one', 1), event('one', 9), event('bad', 'x'), event('nil', 0), event('two', 2, 60));
    await engine.send(event('other', 1, 0, { k: 'b' }), event('next', 1, HOUR));
    await engine.act('flush');
    await engine.send(event('late', 4, 30));
    const [[{ meta }], [session]] = [await engine.results(), await engine.sessions()];

    expect(await engine.ok('GET', `${S}/events?result=${meta.key}&limit=1`)).toEqual({
      items: [{ number: 1, arrivedAt: at(0), time: at(0), fate: 'counted', event: event('one', 1) }],
      next: '1',
      stream: 's',
      total: 2,
    });
    expect(await ids(engine, { result: meta.key, cursor: '1' })).toEqual(['two']);
    expect(await ids(engine, { result: session.id })).toEqual(['late']);

    await engine.act('flush');
    expect(await ids(engine, { result: meta.key })).toEqual(['one', 'two', 'late']);
    expect(await ids(engine, { result: meta.key, where: 'v > 1', to: at(60) })).toEqual(['late']);
    expect(await refusal(engine, { result: session.id })).toMatch(/^404 .*no result or open session/);
  });

  it('are found as they were grouped, though the table or the definition has changed', async () => {
    const functions = [{ lookup: { table: 'owners', by: 'device', fields: 'k' } }, HOURLY];
    const engine = await TestEngine.running(functions, KEEPING);
    const send = (id) => engine.send({ id, device: 'd', v: 1, t: at(0) });
    await engine.ok('PUT', `${S}/tables/owners`, [{ device: 'd', k: 'ann' }]);
    await send('first');
    await engine.ok('PUT', `${S}/tables/owners`, [{ device: 'd', k: 'bob' }]);
    await send('second');
    await engine.ok(
      'PUT',
      `${S}?flush=true`,
      solutionOf([functions[0], summing({ period: '1h', groupBy: 'device' })], KEEPING)
    );
    await send('third');
    await engine.act('flush');

    expect(await behindEach(engine)).toEqual([['first'], ['second'], ['third']]);
  });

  it('are followed through a chain of aggregates, a filter, a map and a branch', async () => {
    const daily = { groupBy: 'size', period: 'day', values: { total: { op: 'sum', field: 'sum' } } };
    const functions = [
      { name: 'enough', filter: 'sum >= 10' },
      { name: 'sized', map: { size: 'sum >= 100 ? "large" : "small"' } },
      { name: 'f', aggregate: daily },
    ];
    const engine = await TestEngine.start();
    await engine.ok('PUT', S, solutionOf([HOURLY], KEEPING, { name: 'days', from: 's', functions }));
    await engine.send(
      event('a1', 60),
      event('a2', 60),
      event('few', 1, HOUR),
      event('b', 10, 0, { k: 'b' }),
      event('c', 100, 2 * HOUR)
    );
    await flush(engine, 's');
    await engine.send(event('waiting', 1));
    const sessions = await engine.items('/streams/days/functions/f/sessions');
    expect(await Promise.all(sessions.map(({ id }) => ids(engine, { result: id })))).toEqual([
      ['a1', 'a2', 'c'],
      ['b'],
    ]);

    await flush(engine, 'days');
    await engine.send(event('more', 9, HOUR));
    await flush(engine, 's');
    await flush(engine, 'days');
    await engine.restart();
    expect((await behindEach(engine, 'days')).sort()).toEqual([
      ['a1', 'a2', 'c', 'waiting'],
      ['few', 'b', 'more'],
    ]);
  });

  it('are followed through a time window', async () => {
    const window = { window: { type: 'time', size: 1, unit: 'hours' } };
    const engine = await TestEngine.running([window, summing({ close: { batchEnd: true } })], KEEPING);
    await engine.send(event('a', 1), event('b', 1, 0, { k: 'b' }), event('c', 1, 60));
    await flush(engine, 's', 'f0');

    expect(await behindEach(engine)).toEqual([['a', 'c'], ['b']]);
  });

  it('are told apart for sessions that close by a gap, also through a branch', async () => {
    const visits = { name: 'f', aggregate: { groupBy: 'k', period: 'day', values: { n: { op: 'count' } } } };
    const engine = await TestEngine.start();
    await engine.ok(
      'PUT',
      S,
      solutionOf([summing({ close: { idle: '1m' } })], KEEPING, { name: 'days', from: 's', functions: [visits] })
    );
    await engine.send(event('a', 1), event('c', 1, 600), event('b', 1, 30), event('d', 1, 0, { k: 'b' }));
    await flush(engine, 's');
    await flush(engine, 'days');

    expect(await behindEach(engine)).toEqual([['a', 'b'], ['c'], ['d']]);
    expect(await behindEach(engine, 'days')).toEqual([['a', 'c', 'b'], ['d']]);
  });

  it('are told apart for sessions that close by count, though all have one time', async () => {
    const engine = await TestEngine.running([summing({ close: { count: 2 } })], { keepEvents: '1d' });
    await engine.send(...['a', 'b', 'c', 'd', 'e'].map((id) => event(id, 1)));

    expect(await behindEach(engine)).toEqual([
      ['a', 'b'],
      ['c', 'd'],
    ]);
    expect(await ids(engine, { result: (await engine.sessions())[0].id })).toEqual(['e']);
  });

  it('are refused where a deleted session leaves them in doubt', async () => {
    const engine = await TestEngine.running([HOURLY], KEEPING);
    await engine.send(event('deleted', 1));
    await engine.act('delete');
    await engine.send(event('counted', 1));
    await engine.act('flush');

    const result = (await engine.results())[0].meta.key;
    expect(await refusal(engine, { result })).toMatch(/^409 .*counted 1 where 2 kept events fit/);
  });
});

describe('the list of kept events', () => {
  it('says what became of each, and shows a mended one with its original', async () => {
    const engine = await TestEngine.running([ONCE, HOURLY], KEEPING);
    const lines = [event('a', 1), event('a', 2), event('b', 'x'), event('c', 'x'), event('d', 'x'), event('e', 'x')];
    const body = `${lines.map((line) => JSON.stringify(line)).join('\n')}\nnot JSON`;
    await engine.ok('POST', `${S}/streams/s/events`, body, { 'content-type': 'application/x-ndjson' });
    await engine.ok('POST', `${S}/streams/s/rejected/resend`, { ids: [1], event: event('b', 3) });
    await engine.ok('POST', `${S}/streams/s/rejected/dismiss`, { ids: [2] });
    await engine.send(event('d', 4));
    await engine.pass('10s');

    const all = await listed(engine);
    expect(all.map(({ fate }) => fate).join()).toBe(
      'counted,duplicate,resent,dismissed,duplicate,rejected,rejected,counted,counted'
    );
    expect(all[6]).toMatchObject({ event: 'not JSON', time: null });
    expect(all[7]).toMatchObject({ event: event('b', 3), resendOf: 3, original: event('b', 'x') });
    expect(await ids(engine, { fate: 'counted', where: 'v >= 3' })).toEqual(['b', 'd']);
  });

  it("reads a time with no offset in the stream's zone, also where a map makes the time", async () => {
    const time = { field: 'when', zone: 'Asia/Tokyo' };
    const engine = await TestEngine.running([{ map: { when: 't' } }, HOURLY], { keepEvents: '1d', time });
    await engine.send(event('first', 1, 2 * HOUR), event('second', 1, 3 * HOUR));

    expect(await ids(engine, { from: '2024-06-02' })).toEqual(['second']);
    expect(await ids(engine, { to: '2024-06-02' })).toEqual(['first']);
  });

  it('keeps retracted events listed, with who and why', async () => {
    const engine = await TestEngine.running([HOURLY], KEEPING);
    await engine.send(event('a', 1), event('b', 9999), event('c', 9999, HOUR));
    await engine.act('flush');
    await engine.runtime.run((transaction) => {
      const hosted = transaction.state.hosted(1, 'test');
      const retraction = { kind: 'retracted', by: 'ann', atMs: transaction.nowMs, reason: 'a test' } as const;
      mark(transaction, hosted, hosted.solution.stream('s'), [2, 3], retraction);
    });

    const result = (await engine.results())[0].meta.key;
    expect(await ids(engine, { fate: 'retracted' })).toEqual(['b', 'c']);
    expect(await listed(engine, { result, fate: 'retracted' })).toMatchObject([
      { number: 2, fate: 'retracted', retracted: { by: 'ann', at: at(0), reason: 'a test' } },
    ]);
  });

  it('is exported with every digit, and with no formula', async () => {
    const engine = await TestEngine.running([], { keepEvents: '1d' });
    await engine.ok('POST', `${S}/streams/s/events`, '[{"n":12345678901234567890.5},{"note":"=1+1"}]');
    const exported = async (format) => (await engine.call('GET', `${S}/events/export?format=${format}`)).text;

    expect(await exported('ndjson')).toContain('"event":{"n":12345678901234567890.5}}\n');
    expect((await exported('csv')).split('\r\n')).toEqual([
      'number,arrivedAt,time,fate,event.n,event.note,retracted.by,retracted.at,retracted.reason',
      `1,${at(0)},${at(0)},counted,12345678901234567890.5,,,,`,
      `2,${at(0)},${at(0)},counted,,"'=1+1",,,`,
      '',
    ]);
  });

  it('names the mistake in a request, and is closed to an Ingest token', async () => {
    const engine = await TestEngine.running([HOURLY], ON_EVENT_TIME);
    expect(await refusal(engine, {})).toMatch(/^409 The stream "s" keeps no events. Set keepEvents/);

    await engine.ok('PUT', S, solutionOf([HOURLY], KEEPING));
    expect(await refusal(engine, { where: 'v >' })).toMatch(/^400 where: /);
    expect(await refusal(engine, { from: 'yesterday' })).toMatch(/^400 "yesterday" is not a time/);
    const statusAs = async (role) => {
      const { token } = await engine.ok('POST', '/v1/tokens', { name: role, role });
      return (await engine.call('GET', `${S}/events`, undefined, { authorization: `Bearer ${token}` })).status;
    };
    expect([await statusAs('Viewer'), await statusAs('Ingest')]).toEqual([200, 403]);
  });
});
