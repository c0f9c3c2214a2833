import { KEPT, on, per } from '../testing/corrections';
import { type Json, S, TestEngine } from '../testing/test-engine';

const daily = (name: string, settings: Json = {}) => ({
  name,
  ...KEPT,
  functions: [{ name: 'day', ...per('day', settings) }],
});
const raw = (name: string, ...functions: Json[]) => ({ name, ...KEPT, functions });
const of = (stream: string, field = 'sum', op = 'sum') => ({ op, field, where: `meta.stream == "${stream}"` });
const join = (from: Json, values: Json, ...before: Json[]) => ({
  name: 'j',
  from,
  functions: [...before, { name: 'join', aggregate: { groupBy: 'k', period: 'day', values } }],
});
const arm = (name: string, ...functions: Json[]) => ({
  name,
  from: 'a',
  functions: functions.map((each, index) => ({ name: `f${index}`, ...each })),
});
const BOTH = { x: of('a'), y: of('b') };
const TOTAL = { x: { op: 'sum', field: 'sum' }, y: { op: 'max', field: 'sum' } };
const RAW_TOTAL = { x: { op: 'sum', field: 'v' }, y: { op: 'max', field: 'v' } };

async function joining(...streams: Json[]) {
  const engine = await TestEngine.start();
  const put = (all: Json[], rest: Json = {}) => engine.call('PUT', S, { name: 'test', streams: all, ...rest });
  const define = (...all: Json[]) => engine.ok('PUT', S, { name: 'test', streams: all });
  await define(...streams);
  const flush = async () => {
    for (const { stream, function: name } of await engine.items('/aggregators')) {
      await engine.act('flush', { stream, function: name });
    }
  };
  const post = (stream: string, ...events: Json[]) => engine.ok('POST', `${S}/streams/${stream}/events`, events);
  return {
    engine,
    put,
    define,
    flush,
    post,
    async send(stream: string, ...events: Json[]) {
      await post(stream, ...events);
      await flush();
    },
    /** As `x y revision`. */
    async joined() {
      return (await engine.results('', 'j')).map(
        ({ x, y, meta }) => `${x} ${y} r${meta.revision}${meta.partial ? '?' : ''}`
      );
    },
    async correct(stream: string, kind: string, body: Json = {}) {
      const path = `${S}/streams/${stream}/${kind}`;
      const { plan } = await engine.ok('POST', path, body);
      let { job } = await engine.ok('POST', path, { ...body, apply: true });
      while (!job.endedAt) {
        job = await engine.ok('GET', `${S}/jobs/${job.id}`);
      }
      expect(job).toMatchObject({ state: 'done', totals: plan.totals });
      return plan;
    },
    async behind(query = '', stream = 'j') {
      const [{ meta }] = await engine.results('', stream);
      const events = await engine.items(`/events?result=${meta.key}&${query}`);
      return events.map((each) => `${each.stream ?? ''}${each.event.v}`);
    },
  };
}

describe('a definition', () => {
  test.each([
    [[raw('a'), { name: 'j', from: ['a', 'a'] }], 'listed twice'],
    [[raw('a'), { name: 'j', from: [] }], 'at least one'],
    [[raw('a'), { name: 'j', from: ['a', 'bb'] }], 'no stream'],
    [[raw('a'), { name: 'j', from: ['a', 'k'] }, { name: 'k', from: 'j' }], 'loop: j from k from j'],
    [[daily('a'), daily('b'), join(['a', 'b'], { x: of('c') })], 'never'],
    [[daily('a'), arm('p'), arm('q'), join(['p', 'q'], { x: of('p') })], 'with a map'],
  ])('is refused: %#', async (streams, message) => {
    const { status, text } = await (await joining()).put(streams);
    expect([status, text]).toEqual([400, expect.stringContaining(message)]);
  });

  test('is refused if its ways multiply', async () => {
    const ladder = Array.from({ length: 60 }, (_, at) => ({
      name: `s${at}`,
      from: at < 2 ? undefined : [`s${at - 1}`, `s${at - 2}`],
    }));
    expect((await (await joining()).put(ladder)).text).toContain('the limit is 1000');
  });
});

describe('two aggregates', () => {
  async function started() {
    const rig = await joining(daily('a'), daily('b'), join(['a', 'b'], BOTH));
    await rig.post('a', on('05-01', 1), on('05-01', 2));
    await rig.send('b', on('05-01', 10), on('05-01', 20));
    return rig;
  }

  test('are joined by period, and each revises its own input, through a restart', async () => {
    const { engine, send, joined } = await started();
    expect(await joined()).toEqual(['3 30 r1']);
    await engine.restart();
    await send('b', on('05-01', 5));
    await send('a', on('05-01', 4));
    expect(await joined()).toEqual(['7 35 r3']);
  });

  test('have their open sessions counted by a read of the join', async () => {
    const { engine, post } = await started();
    await post('a', on('05-01', 1));
    await post('b', on('05-01', 1));
    expect((await engine.ok('GET', `${S}/streams/j/results`)).openSessions).toBe(2);
  });

  test('list the events of both, or of one, page by page', async () => {
    const { engine, behind } = await started();
    expect(await behind()).toEqual(['a1', 'a2', 'b10', 'b20']);
    expect(await behind('stream=b')).toEqual(['10', '20']);
    const [{ meta }] = await engine.results('', 'j');
    const { next, total } = await engine.ok('GET', `${S}/events?result=${meta.key}&limit=3`);
    expect([total, await behind(`cursor=${next}`)]).toEqual([4, ['b20']]);
  });

  test('are corrected one at a time', async () => {
    const { engine, define, correct, joined } = await started();
    await correct('b', 'retract', { where: 'v == 20' });
    expect(await joined()).toEqual(['3 10 r2']);
    const a = daily('a');
    await define(
      { ...a, functions: [{ name: 'twice', map: { v: 'v * 2' } }, ...a.functions] },
      daily('b'),
      join(['a', 'b'], BOTH)
    );
    await correct('a', 'recompute');
    await correct('b', 'recompute');
    expect(await joined()).toEqual(['6 10 r3']);
    expect((await engine.call('POST', `${S}/streams/j/recompute`, {})).text).toContain('Name one');
  });

  test('keep their inputs apart when they change places, and when one is renamed', async () => {
    const { define, send, joined } = await started();
    await define(daily('a'), { ...daily('c'), renamedFrom: 'b' }, join(['c', 'a'], { x: of('a'), y: of('c') }));
    await send('c', on('05-01', 5));
    await send('a', on('05-01', 4));
    expect(await joined()).toEqual(['7 35 r3']);
  });

  test('follow the rename of a value that only one has, and refuse that of one they share', async () => {
    const b = (name: string) => daily('b', { values: { [name]: { op: 'sum', field: 'v' } } });
    const reading = (field: string) => join(['a', 'b'], { x: TOTAL.x, y: { op: 'min', field } });
    const { define, post, send, joined, put } = await joining(daily('a'), b('own'), reading('own'));
    await post('a', on('05-01', 1));
    await send('b', on('05-01', 10));
    await define(daily('a'), b('mine'), reading('mine'));
    await send('b', on('05-01', 5));
    expect(await joined()).toEqual(['1 15 r2']);
    expect((await put([daily('a'), b('sum'), reading('sum')])).status).toBe(409);
  });

  test('gain and lose a source with no partial result, until a recomputation settles the past', async () => {
    const { define, post, send, joined, correct } = await joining(daily('a'), daily('b'), join('a', TOTAL));
    await post('a', on('05-01', 1));
    await send('b', on('05-01', 10));
    await define(daily('a'), daily('b'), join(['b', 'a'], TOTAL));
    await send('a', on('05-01', 2));
    expect(await joined()).toEqual(['3 3 r2']);
    await correct('b', 'recompute');
    expect(await joined()).toEqual(['13 10 r3']);
    await define(daily('a'), daily('b'), join('b', TOTAL));
    await send('b', on('05-01', 10));
    expect(await joined()).toEqual(['23 20 r4']);
    await correct('b', 'recompute');
    expect(await joined()).toEqual(['20 20 r5']);
  });

  test('give a partial result once one source has been swapped for another', async () => {
    const { define, send, joined } = await started();
    await define(daily('a'), daily('b'), daily('c'), join(['a', 'c'], BOTH));
    await send('c', on('05-01', 5));
    expect(await joined()).toEqual(['3 30 r1', 'null null r1?']);
  });
});

describe('a result that comes by two ways', () => {
  const arms = [arm('p', { filter: 'sum < 10' }), arm('q', { map: { sum: 'sum * 100' } })];

  test('is two inputs, each revised and withdrawn by itself', async () => {
    const { send, joined, behind, correct } = await joining(daily('a'), ...arms, join(['p', 'q'], TOTAL));
    await send('a', on('05-01', 1));
    expect(await joined()).toEqual(['101 100 r1']);
    await send('a', on('05-01', 2));
    expect(await joined()).toEqual(['303 300 r2']);
    expect(await behind()).toEqual(['1', '2']);
    await send('a', on('05-01', 20));
    expect(await joined()).toEqual(['2300 2300 r3']);
    await correct('a', 'retract', { where: 'v == 20' });
    expect(await joined()).toEqual(['303 300 r4']);
  });

  test('is two results of a stream with no aggregate', async () => {
    const { engine, send, define, correct } = await joining(daily('a'), ...arms, { name: 'j', from: ['p', 'q'] });
    const sums = async (query = '') => (await engine.results(query, 'j')).map(({ sum }) => sum);
    await send('a', on('05-01', 1));
    await send('a', on('05-01', 2));
    expect([await sums(), await sums('combine=true')]).toEqual([
      [3, 300],
      [3, 300],
    ]);
    const all = await engine.results('combine=false', 'j');
    expect(['id', 'key'].map((name) => new Set(all.map(({ meta }) => meta[name])).size)).toEqual([4, 2]);
    expect(await engine.items(`/events?result=${all[1].meta.key}`)).toHaveLength(2);
    await define(daily('a'), ...arms, { name: 'j', from: 'q' });
    await correct('a', 'recompute');
    expect(await sums()).toEqual([300]);
  });

  test('is re-sent only by the way on which it was rejected', async () => {
    const checked = (most: number) => [
      daily('a'),
      ...arms,
      join(['p', 'q'], TOTAL, { name: 'check', require: `sum < ${most}` }),
    ];
    const { engine, define, send, flush, joined } = await joining(...checked(50));
    await send('a', on('05-01', 1));
    await define(...checked(1000));
    await engine.ok('POST', `${S}/streams/j/rejected/resend`, { fromStart: true });
    await flush();
    expect(await joined()).toEqual(['101 100 r2']);
  });

  test('ends a batch once', async () => {
    const counting = (field: string) => ({
      aggregate: { close: { batchEnd: true }, values: { [field]: { op: 'count' } } },
    });
    const values = { x: { op: 'sum', field: 'm' }, y: { op: 'sum', field: 'n' } };
    const both = {
      name: 'j',
      from: ['p', 'q'],
      functions: [{ name: 'join', aggregate: { close: { batchEnd: true }, values } }],
    };
    const { post, joined } = await joining(raw('a'), arm('p', counting('m')), arm('q', counting('n')), both);
    await post('a', on('05-01', 1), on('05-01', 1));
    expect(await joined()).toEqual(['2 2 r1']);
  });
});

describe('events', () => {
  const values = { x: of('a', 'v'), y: of('b', 'w') };

  test('say which stream they were sent to, and may lack the fields of the other', async () => {
    const { post, send, joined } = await joining(raw('a'), raw('b'), join(['a', 'b'], values));
    expect((await post('a', on('05-01', 1))).warnings).toBeUndefined();
    await send('b', on('05-01', 7, { w: 10 }));
    expect(await joined()).toEqual(['1 10 r1']);
  });

  test('of one stream are corrected beside those of the other, as they counted', async () => {
    const doubled = (name: string) => raw(name, { name: 'twice', map: { v: 'v * 2' } });
    const { define, post, send, joined, correct, behind } = await joining(
      raw('a'),
      raw('b'),
      join(['a', 'b'], RAW_TOTAL)
    );
    await post('a', on('05-01', 1), on('05-01', 2));
    await send('b', on('05-01', 10), on('05-01', 20));
    expect(await behind()).toEqual(['a1', 'a2', 'b10', 'b20']);
    await correct('b', 'retract', { where: 'v == 20' });
    expect(await joined()).toEqual(['13 10 r2']);
    await define(doubled('a'), doubled('b'), join(['a', 'b'], RAW_TOTAL));
    await correct('a', 'recompute');
    expect(await joined()).toEqual(['16 10 r3']);
  });

  test('are not corrected beside events that are not kept', async () => {
    const { engine } = await joining(raw('a'), { name: 'b' }, join(['a', 'b'], RAW_TOTAL));
    expect((await engine.call('POST', `${S}/streams/a/recompute`, {})).text).toContain('which are not kept');
  });

  test('stay whole beside results that are revised and recomputed', async () => {
    const { post, send, joined, correct, behind } = await joining(daily('a'), raw('b'), join(['a', 'b'], TOTAL));
    await post('b', on('05-01', 7, { sum: 7, meta: { key: 'like_1' } }));
    await send('a', on('05-01', 10));
    await send('a', on('05-01', -8));
    await correct('a', 'recompute');
    expect(await joined()).toEqual(['9 7 r2']);
    expect(await behind()).toEqual(['a10', 'a-8', 'b7']);
  });

  describe('that come by two ways and are rejected on one', () => {
    const checked = (most: number) => [
      raw('a', { name: 'once', deduplicate: { by: 'id' } }),
      arm('p'),
      arm('q', { map: { v: 'v * 100' } }),
      join(['p', 'q'], RAW_TOTAL, { name: 'check', require: `v < ${most}` }),
    ];
    const event = on('05-01', 1, { id: 1 });

    test.each(['retry', 'resend', 'restart', 'recompute'])('count once on each after a %s', async (cure) => {
      const { engine, define, send, flush, correct, joined } = await joining(...checked(50));
      await send('a', event);
      await correct('a', 'recompute');
      expect(await joined()).toEqual(['1 1 r1']);
      await define(...checked(1000));
      await (cure === 'retry'
        ? send('a', event)
        : cure === 'recompute'
          ? correct('a', 'recompute')
          : engine.ok('POST', `${S}/streams/j/rejected/resend`, { fromStart: cure === 'restart' }));
      await flush();
      await send('a', event);
      await correct('a', 'recompute');
      expect([await joined(), await engine.items('/streams/j/rejected')]).toEqual([['101 100 r2'], []]);
    });
  });

  test('of two streams wait in one list, and are kept again by their own', async () => {
    const checked = (most: number) => [
      raw('a'),
      raw('b'),
      join(['a', 'b'], RAW_TOTAL, { name: 'check', require: `v < ${most}` }),
    ];
    const { engine, define, post, flush, joined, behind } = await joining(...checked(1));
    await post('a', on('05-01', 1));
    await post('b', on('05-01', 10));
    await define(...checked(100));
    await engine.ok('POST', `${S}/streams/j/rejected/resend`, {});
    await flush();
    expect([await joined(), await behind()]).toEqual([['11 10 r1'], ['a1', 'b10']]);
    expect((await engine.items('/events?stream=b')).map(({ fate }) => fate)).toEqual(['resent', 'counted']);
  });
});

describe('a topology', () => {
  const fed = (key: string) => ({
    topologies: [
      { name: 'top', stream: 'j', levels: [{ name: 'leaf', key }], kpis: [{ name: 'total', op: 'sum', field: 'sum' }] },
    ],
  });

  test('takes the revisions of several streams', async () => {
    const { engine, put, send } = await joining();
    await put([daily('a'), daily('b'), { name: 'j', from: ['a', 'b'] }], fed('k'));
    await send('a', on('05-01', 1));
    await send('b', on('05-01', 10, { k: 'b' }));
    await send('b', on('05-01', -3, { k: 'b' }));
    await engine.pass('5s');
    expect((await engine.items('/topologies/top/nodes?level=leaf')).map(({ kpis }) => kpis.total)).toEqual([1, 7]);
  });

  test('is refused where it would have to combine their groups', async () => {
    const { put } = await joining();
    const streams = [daily('a', { groupBy: ['k', 'port'] }), daily('b'), { name: 'j', from: ['a', 'b'] }];
    expect((await put(streams, fed('k'))).text).toContain('mixes the results');
  });
});

describe('in operation', () => {
  const backfill = (engine: TestEngine, id: string, stream: string, ...events: Json[]) =>
    engine.ok('POST', `${S}/streams/${stream}/events?backfill=${id}`, events);
  const end = (engine: TestEngine, id: string) => engine.ok('POST', `${S}/backfills/${id}/end`, {});

  test.each([
    ['aggregates', daily, 'sum'],
    ['plain streams', raw, 'v'],
  ])('one backfill of two %s gives one whole, and a backfill for each a revision', async (_, source, field) => {
    const values = { x: of('a', field), y: of('b', field) };
    const { engine, joined } = await joining(join(['a', 'b'], values), source('a'), source('b'));
    await backfill(engine, 'both', 'a', on('05-01', 1));
    await engine.pass('2h');
    await engine.restart();
    await backfill(engine, 'both', 'b', on('05-01', 10));
    expect(await joined()).toEqual([]);
    await end(engine, 'both');
    expect(await joined()).toEqual(['1 10 r1']);

    await backfill(engine, 'ofA', 'a', on('05-01', 2));
    await backfill(engine, 'ofB', 'b', on('05-01', 20));
    await end(engine, 'ofA');
    await end(engine, 'ofB');
    expect(await joined()).toEqual([expect.stringMatching(/^3 30 r[23]$/)]);
  });

  test('a paused source holds up neither the other nor its own late events', async () => {
    const { engine, send, joined } = await joining(daily('a'), daily('b'), join(['a', 'b'], BOTH));
    expect((await engine.call('POST', `${S}/streams/j/pause`, {})).status).toBe(409);
    await engine.ok('POST', `${S}/streams/a/pause`, {});
    expect((await engine.call('POST', `${S}/streams/a/events`, [on('05-01', 1)])).status).toBe(503);
    await send('b', on('05-01', 10));
    expect(await joined()).toEqual(['null 10 r1']);
    await engine.ok('POST', `${S}/streams/a/resume`, {});
    await send('a', on('05-01', 1));
    expect(await joined()).toEqual(['1 10 r2']);
  });

  test.each([
    [undefined, '5 30 r4'],
    ['1d', '4 20 r2?'],
  ])('sources that keep nothing are revised for as long as the join is kept: %s', async (retention, expected) => {
    const sources = ['a', 'b'].map((name) => ({ ...daily(name), keepEvents: undefined, retention: 0 }));
    const { engine, send, joined } = await joining(...sources, { ...join(['a', 'b'], BOTH), retention });
    await send('a', on('05-01', 1));
    await send('b', on('05-01', 10));
    await engine.pass('12d');
    await send('a', on('05-01', 4));
    await send('b', on('05-01', 20));
    expect(await joined()).toEqual([expected]);
  });

  test('an Editor cannot change what feeds a join that has an output', async () => {
    const outputs = [{ name: 'out', webhook: { url: 'http://127.0.0.1:9/', tokenSecret: 'absent' } }];
    const streams = (from: string[], middle = ['b']) => [
      ...['a', 'b', 'c'].map((name) => raw(name)),
      { name: 'm', from: middle },
      { name: 'j', from, outputs },
    ];
    const { engine } = await joining(...streams(['a', 'm']));
    const { token } = await engine.ok('POST', '/v1/tokens', { name: 'editor', role: 'Editor' });
    const statusOf = async (...from: Parameters<typeof streams>) =>
      (await engine.call('PUT', S, { name: 'test', streams: streams(...from) }, { authorization: `Bearer ${token}` }))
        .status;
    for (const from of [['a'], ['c', 'm'], ['a', 'b'], ['a', 'm', 'c']]) {
      expect(await statusOf(from)).toBe(403);
    }
    expect(await statusOf(['a', 'm'], ['b', 'c'])).toBe(403);
    expect(await statusOf(['m', 'a'])).toBe(200);
  });
});
