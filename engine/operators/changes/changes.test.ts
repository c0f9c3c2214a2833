import { startReceiver } from '../../connectors/testing/receiver';
import { settled } from '../../connectors/testing/states';
import { correcting, on, per } from '../../testing/corrections';
import {
  ONCE,
  PRICE,
  branch,
  engineWith,
  expectAccountsToAddUp,
  mend,
  resend,
  uploadPrices,
  valuesIn,
  waiting,
} from '../../testing/rejected';
import { type Json, ON_EVENT_TIME, S, TestEngine, at, solutionOf } from '../../testing/test-engine';

const moved = (settings: Json = {}) => ({ name: 'moved', changes: { by: 'k', field: 'v', ...settings } });
const reading = (second: number, v: unknown, rest: Json = {}) => ({ k: 'a', t: at(second - 100), v, ...rest });

describe.each([
  ['arrival', {}],
  ['event', ON_EVENT_TIME],
])('on %s time', (_, stream) => {
  test.each([
    ['from the last value that passed', 1, [10, 10.6, 11, 11.2, 10.3, 10.1], [10, 11.2, 10.1]],
    ['in exact decimals', 0.1, [0.3, 0.4, 0.2, '0.40000000000000000001'], [0.3, '0.40000000000000000001']],
    ['at all, without a deadband', undefined, ['on', 'on', 'off', true, 'true', false], ['on', 'off', true, false]],
    ['however a number is written', undefined, [7, '7', '7.0', '007', '007', 7], [7, '007', 7]],
    ['past missing values', undefined, [null, 1, '', 'NA', undefined, 1, 2], [1, 2]],
  ])('a value must move %s', async (_, deadband, values, passed) => {
    const engine = await engineWith([moved({ deadband })], stream);
    await engine.send(...values.map((v, second) => reading(second, v)));
    expect(await valuesIn(engine)).toEqual(passed);
    expect(await engine.account('moved')).toMatchObject({ in: values.length, filtered: values.length - passed.length });
  });

  test('each group is compared with itself, also after a restart', async () => {
    const engine = await engineWith([moved({ by: ['k', 'port'] })], stream);
    await engine.send(reading(1, 5, { port: 1 }), reading(1, 5, { port: 2 }), reading(2, 6, { port: '1' }));
    await engine.restart();
    await engine.send(reading(3, 6, { port: 1 }), reading(3, 6, { port: 2 }));
    expect((await engine.results()).map(({ port, v }) => `${port} ${v}`)).toEqual(['1 5', '2 5', '1 6', '2 6']);
  });

  test('a join tells the events that have passed from the others', async () => {
    const countOf = (name: string) => ({ op: 'count', where: `meta.stream == "${name}"` });
    const values = { readings: countOf('s'), moves: countOf('moves') };
    const join = { name: 'both', from: ['s', 'moves'], functions: [{ name: 'f', ...per('day', { values }) }] };
    const engine = await engineWith([], stream, branch('moves', moved()), join);
    for (const each of [reading(2, 1), reading(1, 1), reading(3, 2)]) {
      await engine.send(each);
      await engine.act('flush', { stream: 'both' });
    }
    expect(await engine.results('', 'both')).toMatchObject([{ readings: 3, moves: 2 }]);
  });

  test('what cannot be compared is rejected, and counts once it is mended', async () => {
    const engine = await engineWith([moved({ deadband: 1 })], stream);
    const { errors } = await engine.send(reading(1, 5), reading(2, 'high'), reading(3, 5.5));
    expect(errors).toMatchObject([{ index: 1, reason: '"v" is "high", which is not a number' }]);
    await mend(engine, { v: 6.2 });
    expect(await valuesIn(engine)).toEqual([5, 6.2]);
    await expectAccountsToAddUp(engine);
  });

  test('an event that is rejected after it has passed is not compared again', async () => {
    const engine = await engineWith([ONCE, moved(), PRICE], stream);
    await engine.send(reading(1, 5, { id: 1 }));
    expect(await engine.send(reading(1, 5, { id: 1 }))).toMatchObject({ duplicates: 1 });
    await uploadPrices(engine, 'k,price\na,2');
    await mend(engine, { note: 'checked' });
    expect(await engine.results()).toMatchObject([{ v: 5, price: 2, note: 'checked' }]);
    expect(await engine.account('moved')).toMatchObject({ in: 1, passed: 1 });
    await expectAccountsToAddUp(engine);
  });
});

describe('a late reading', () => {
  test('withdraws an event and brings it back, which an output hears', async () => {
    const receiver = await startReceiver();
    const outputs = [{ name: 'out', webhook: { url: receiver.url } }];
    const engine = await engineWith([moved()], { ...ON_EVENT_TIME, outputs });
    for (const each of [reading(5, 1), reading(1, 1), reading(3, 2)]) {
      await engine.send(each);
      await engine.restart();
    }
    await settled(engine, 'out');
    const heard = [...new Map(receiver.taken.map((each) => [each.meta.id, each])).values()];
    expect(heard.map(({ t, v, meta }) => [t, v, meta.revision, meta.withdrawn])).toEqual([
      [at(-95), 1, 1, undefined],
      [at(-99), 1, 1, undefined],
      [at(-95), null, 2, true],
      [at(-97), 2, 1, undefined],
      [at(-95), 1, 3, undefined],
    ]);
    expect(await engine.items(`/streams/s/results/${heard[0].meta.key}/revisions`)).toHaveLength(3);
  });

  test('takes an event that it withdraws off the rejected ones, or out of where it was re-sent to', async () => {
    const engine = await engineWith([moved(), PRICE], ON_EVENT_TIME);
    await engine.send(reading(2, 1), reading(6, 2));
    await engine.send(reading(1, 1));
    expect((await waiting(engine)).map(({ event }) => event.t).sort()).toEqual([at(-99), at(-94)]);
    await uploadPrices(engine, 'k,price\na,2');
    await resend(engine);
    await engine.send(reading(5, 2));
    expect((await engine.results()).map(({ t }) => t).sort()).toEqual([at(-99), at(-95)]);
    await expectAccountsToAddUp(engine);
  });

  test("takes its place among a script's records, by their times", async () => {
    const script = { groupBy: 'k', code: 'function onEvent({ v }, session) { session.push({ v }); }' };
    const engine = await engineWith([{ name: 'copy', script }, moved()], ON_EVENT_TIME);
    for (const each of [reading(5, 1), reading(1, 1), reading(3, 2), reading(9, 1), reading(2, 2)]) {
      await engine.send(each);
    }
    const passed = (await engine.results()).map(({ v, meta }) => [meta.start, v]);
    expect(passed.sort()).toEqual([
      [at(-99), 1],
      [at(-98), 2],
      [at(-95), 1],
    ]);
    await expectAccountsToAddUp(engine);
  });

  test('revises how long a state has lasted', async () => {
    const values = { running: { op: 'duration', where: 'v == "on"' }, moves: { op: 'count' } };
    const engine = await engineWith([moved(), per('day', { fill: { for: '1h' }, values })], ON_EVENT_TIME);
    for (const each of [reading(20, 'on'), reading(50, 'off'), reading(10, 'on'), reading(40, 'off')]) {
      await engine.send(each);
      await engine.act('flush');
    }
    expect(await engine.results()).toMatchObject([{ running: 30, moves: 2 }]);
  });

  test('is rejected once the readings around it may have expired', async () => {
    const engine = await engineWith([moved()], { ...ON_EVENT_TIME, retention: '1h' });
    await engine.send(reading(1, 1), reading(5, 2));
    await engine.pass('2d');
    const { errors } = await engine.send(reading(3, 2), reading(9, 2), reading(7, 3));
    expect(errors).toMatchObject([{ index: 0, reason: expect.stringContaining('retention may have dropped') }]);
    expect(await valuesIn(engine)).toEqual([3, 2]);
  });

  test("is not misled by an event's own meta", async () => {
    const daily = branch('daily', { name: 'f', ...per('day', { groupBy: 'meta.site' }) });
    const engine = await engineWith([moved()], ON_EVENT_TIME, daily);
    const own = { meta: { site: 'x', withdrawn: true }, 'meta.key': 'mine' };
    await engine.send(reading(2, 1, own), reading(1, 1, own));
    await engine.act('flush', { stream: 'daily' });
    const meta = { site: 'x', original: { withdrawn: true, key: 'mine' } };
    expect(await engine.results()).toMatchObject([{ t: at(-99), meta }]);
    expect(await engine.results('', 'daily')).toMatchObject([{ 'meta.site': 'x', sum: 1 }]);
  });
});

describe('an edit', () => {
  const edit = (engine: TestEngine, each: Json, query = '') =>
    engine.call('PUT', S + query, solutionOf([each], ON_EVENT_TIME));

  test('keeps the readings through a new name, order of fields and deadband', async () => {
    const engine = await engineWith([moved({ by: ['k', 'port'] })], ON_EVENT_TIME);
    await engine.send(reading(1, 1), reading(5, 5));
    const renamed = { ...moved({ by: ['port', 'k'], deadband: 1 }), name: 'other', renamedFrom: 'moved' };
    expect((await edit(engine, renamed)).status).toBe(200);
    await engine.send(reading(4, 4.5), reading(6, 5.4));
    expect(await valuesIn(engine)).toEqual([1, 4.5]);
    expect(await engine.account('other')).toMatchObject({ in: 4, passed: 2, filtered: 2 });
  });

  test.each([
    [moved({ field: 'w' }), 'its "by" or "field" changed'],
    [{ name: 'all', filter: 'true' }, 'it is removed'],
  ])('that would lose them is refused', async (next, cause) => {
    const engine = await engineWith([moved()], ON_EVENT_TIME);
    await engine.send(reading(1, 1), reading(1, 1, { k: 'b' }));
    const { status, text } = await edit(engine, next);
    expect([status, JSON.parse(text).detail]).toEqual([
      409,
      expect.stringContaining(`2 last values of s/moved, since ${cause}`),
    ]);
    expect((await edit(engine, next, '?allowLoss=true')).status).toBe(200);
  });
});

test.each([
  [per('day'), 'since it takes single events'],
  [{ window: { type: 'count', size: 5 } }, 'since it takes single events'],
  [{ changes: { field: 'w' } }, 'a late reading may withdraw'],
])('it cannot follow %j', async (before, cause) => {
  const engine = await TestEngine.start();
  const { status, text } = await engine.call('PUT', S, solutionOf([before, moved()], ON_EVENT_TIME));
  expect([status, text]).toEqual([400, expect.stringContaining(cause)]);
});

test('Try judges a sample in the order of its times', async () => {
  const engine = await TestEngine.start();
  const sample = JSON.stringify([reading(3, 2), reading(1, 1), reading(2, 2)]);
  const definition = JSON.stringify(solutionOf([moved()], ON_EVENT_TIME));
  const { streams } = await engine.ok('POST', '/v1/try', { definition, stream: 's', sample, format: 'json' });
  expect(streams[0].functions).toMatchObject([
    { events: { in: 3, passed: 2, filtered: 1 }, shown: [{ t: at(-99) }, { t: at(-98) }] },
  ]);
});

describe('kept events', () => {
  const EVENTS = [on('05-01', 1), on('05-02', 1), on('05-03', 2)];
  const monthly = { name: 'f', ...per('month') };

  test('are listed, but not followed or corrected through it', async () => {
    const { engine, release } = await correcting([moved(), monthly]);
    await release(...EVENTS);
    const [{ meta }] = await engine.results();
    expect(await engine.items('/events?where=v==1')).toHaveLength(2);
    const behind = await engine.call('GET', `${S}/events?result=${meta.key}`);
    expect([behind.status, behind.body.detail]).toEqual([409, expect.stringContaining('have passed "moved"')]);
    for (const [kind, body] of Object.entries({ retract: { where: 'v == 2' }, recompute: {} })) {
      const answer = await engine.call('POST', `${S}/streams/s/${kind}`, body);
      expect([answer.status, answer.body.detail]).toEqual([
        409,
        expect.stringContaining('"moved" compares each event'),
      ]);
    }
  });

  test('are corrected in another branch, and the plan says what stays', async () => {
    const branches = [branch('moves', moved(), monthly), branch('all', monthly)];
    const { release, apply, current } = await correcting([], {}, ...branches);
    await release(...EVENTS);
    const { notes } = await apply('retract', { where: 'v == 2' });
    expect(notes).toContainEqual(expect.stringContaining('so "moves" and all that reads it stay'));
    await apply('recompute');
    expect([await current('all'), await current('moves')]).toEqual([['05-01 a 2'], ['05-01 a 3']]);
  });

  test('are recomputed once it is removed, and not retracted before that', async () => {
    const { engine, define, release, apply, current } = await correcting([moved(), monthly]);
    await release(...EVENTS);
    await define([monthly]);
    expect((await engine.call('POST', `${S}/streams/s/retract`, { where: 'v == 2' })).status).toBe(409);
    await apply('recompute');
    expect(await current()).toEqual(['05-01 a 4']);
  });
});
