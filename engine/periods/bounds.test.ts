import { correcting, per } from '../testing/corrections';
import { S, TestEngine, solutionOf } from '../testing/test-engine';

const NEW_YORK = { zone: 'America/New_York' };
const END = { marks: 'end' };

async function running(functions, time = {}, ...branches) {
  const tools = await correcting(functions, { time: { field: 't', ...time } }, ...branches);
  const shown = async (stream = 's') =>
    (await tools.engine.results('', stream))
      .map(({ meta, sum }) => `${meta.start.slice(5, 16)} ${meta.end.slice(5, 16)} ${sum ?? meta.count}`)
      .sort();
  return { ...tools, shown };
}

const events = (...times) => times.map((t, at) => ({ k: 'a', t: `2024-${t}`, v: 2 ** at }));

it.each([
  ['a day in the zone', per('1d'), NEW_YORK, ['05-01 09:00', '05-01 22:00'], ['05-01T04:00 05-02T04:00 3']],
  ['a week from Monday', per('1w'), {}, ['05-06 09:00', '05-10 22:00'], ['05-06T00:00 05-13T00:00 3']],
  [
    'days from 1970',
    per('1d', { align: 'utc' }),
    NEW_YORK,
    ['05-01 09:00', '05-01 22:00'],
    ['05-01T00:00 05-02T00:00 1', '05-02T00:00 05-03T00:00 2'],
  ],
  [
    'a window of a day',
    { window: { type: 'time', size: 24, unit: 'hours' } },
    NEW_YORK,
    ['05-01 09:00', '05-01 22:00'],
    ['05-01T04:00 05-02T04:00 2'],
  ],
  [
    'gas days',
    per('day', { offset: '6h' }),
    { zone: 'Europe/Berlin' },
    ['03-30 06:00', '03-31 05:59', '03-31 06:00'],
    ['03-30T05:00 03-31T04:00 3', '03-31T04:00 04-01T04:00 4'],
  ],
  [
    'the ends of intervals',
    per('day'),
    END,
    ['01-31 23:45', '02-01 00:00', '02-01 00:15'],
    ['01-31T00:00 02-01T00:00 3', '02-01T00:00 02-02T00:00 4'],
  ],
  [
    'times in UTC for local days',
    per('day'),
    { zone: 'America/Los_Angeles', writtenIn: 'UTC' },
    ['01-02 04:00'],
    ['01-01T08:00 01-02T08:00 1'],
  ],
])('gives %s', async (_, aggregator, time, times, expected) => {
  const { release, shown } = await running([aggregator], time);
  await release(...events(...times));
  expect(await shown()).toEqual(expected);
});

it('moves a time that marks an end once, and shows it as it was written', async () => {
  const monthly = { name: 'f', ...per('month', { values: { sum: { op: 'sum', field: 'sum' } } }) };
  const branch = { name: 'monthly', from: 's', functions: [monthly] };
  const { engine, release, shown, apply } = await running([per('day')], END, branch);
  await engine.send(...events('02-01 00:00', '02-01 00:15', '02-02 00:00'));
  expect(await engine.sessions('sort=start')).toMatchObject([{ lastEventAt: '2024-02-01T00:00:00.000Z' }, {}]);
  await release();
  await release({ k: 'a', t: '2024-01-31 12:00', v: 8 });
  expect(await shown('monthly')).toEqual(['01-01T00:00 02-01T00:00 9', '02-01T00:00 03-01T00:00 6']);

  const results = await engine.results();
  expect(results.map(({ meta }) => meta.lastEventAt)).toEqual(['2024-02-02T00:00:00.000Z', '2024-02-01T00:00:00.000Z']);
  const listed = async (query) => (await engine.items(`/events?${query}`)).map(({ time }) => time.slice(5, 16));
  expect(await listed('from=2024-02-01&to=2024-02-02')).toEqual(['02-01T00:15', '02-02T00:00']);
  expect(await listed(`result=${results[0].meta.key}`)).toEqual(['02-01T00:15', '02-02T00:00']);
  expect(await apply('recompute', { from: '2024-02-01' })).toMatchObject({ events: 2, totals: { changed: 0 } });
});

it.each([
  ['an aggregate', { aggregate: { groupBy: 'k', close: { count: 2 } } }],
  ['a window', { window: { type: 'count', size: 2 } }],
  [
    'a script',
    { script: { groupBy: 'k', code: 'function onEvent(event, session) { if (event.v === 1) session.push({}); }' } },
  ],
])('shows the times of %s with no period as they were written, and those of what follows it', async (_, made) => {
  const daily = { name: 'daily', from: 's', functions: [{ name: 'f', aggregate: { period: 'day' } }] };
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, solutionOf([made], { time: { field: 't', ...END } }, daily));
  const [first, second] = events('02-01 00:00', '02-01 00:15');
  const midnight = '2024-02-01T00:00:00.000Z';
  await engine.send(first);
  expect(await engine.sessions()).toMatchObject([{ start: midnight, end: midnight }]);
  await engine.send(second);
  await engine.act('flush', { stream: 'daily' });

  const [[own], [day]] = [await engine.results(), await engine.results('', 'daily')];
  expect(own.meta).toMatchObject({ start: midnight, end: expect.stringMatching(/:00.000Z$/) });
  expect(day.meta).toMatchObject({ end: midnight, firstEventAt: midnight, lastEventAt: midnight });
});

it('joins times that mark an end with others, but not for a level', async () => {
  const definition = (values) =>
    solutionOf(
      [],
      { time: { field: 't', ...END } },
      { name: 'other', time: { field: 't' } },
      { name: 'both', from: ['s', 'other'], functions: [{ name: 'f', ...per('day', { fill: { for: '1m' }, values }) }] }
    );
  const engine = await TestEngine.start();
  const { text } = await engine.call('PUT', S, definition({ held: { op: 'integral', field: 'v' } }));
  expect(text).toContain('integral needs times of one kind');
  await engine.ok('PUT', S, definition({}));
  await engine.send(...events('01-31 12:00'));
  await engine.ok('POST', `${S}/streams/other/events`, events('01-31 18:00'));
  await engine.act('flush', { stream: 'both' });
  expect(await engine.results('', 'both')).toMatchObject([
    { meta: { firstEventAt: '2024-01-31T12:00:00.000Z', lastEventAt: '2024-01-31T18:00:00.000Z' } },
  ]);
});

it.each([
  ['1d', {}, 'day', undefined],
  ['week', {}, '7d', undefined],
  ['60m', { align: 'utc' }, 'hour', undefined],
  ['1d', { align: 'utc' }, 'day', 'align'],
  ['1w', { align: 'utc' }, 'week', 'align'],
  ['28d', {}, 'month', 'period'],
])('open sessions of %s with %j, edited to %s, block on %s', async (period, settings, next, blocking) => {
  const { engine, release } = await running([per(period, settings)], NEW_YORK);
  await release(...events('01-10 08:00'));
  await engine.send(...events('01-10 08:10', '05-10 08:00'));
  const edited = solutionOf([per(next)], { keepEvents: '400d', time: { field: 't', ...NEW_YORK } });
  const plan = await engine.ok('PUT', `${S}?dryRun=true`, edited);
  expect(plan.blockedBy.map(({ cause }) => cause)).toEqual(blocking ? [`its ${blocking} changed`] : []);
  if (!blocking) {
    await engine.ok('PUT', `${S}?allowLoss=true`, edited);
    await release(...events('05-10 08:10'));
    expect((await engine.results()).map(({ sum }) => sum).sort()).toEqual([2, 3]);
  }
});

it('moves events to their periods when a recomputation follows a change of time.marks', async () => {
  const { release, define, apply, shown } = await running([per('day')]);
  await release(...events('01-31 23:45', '02-01 00:00', '02-01 00:15'));
  await define([per('day')], { time: { field: 't', ...END } });
  await release({ k: 'a', t: '2024-02-02 00:00', v: 8 });
  // The late event is not added to a result whose times were read otherwise.
  expect(await shown()).toContain('02-01T00:00 02-02T00:00 8');
  await apply('recompute', { from: '2024-02-01' });
  expect(await shown()).toEqual(['01-31T00:00 02-01T00:00 3', '02-01T00:00 02-02T00:00 12']);
});

it.each([
  ['1d', { offset: '6h' }, {}, 'offset'],
  ['1d', { anchor: 'since' }, {}, 'anchor'],
  ['1d', { align: 'utc' }, {}, 'align'],
  ['1d', {}, { zone: 'UTC' }, 'time.zone'],
  ['1d', {}, END, 'time.marks'],
  ['1d', {}, { writtenIn: 'UTC' }, 'time.writtenIn'],
  ['1d', { align: 'zone', offset: 0 }, { marks: 'start', writtenIn: NEW_YORK.zone }, undefined],
  ['1h', { align: 'utc' }, { zone: 'Europe/Berlin' }, undefined],
])('open sessions of %s, edited to %j and %j, block on %s', async (period, settings, time, blocking) => {
  const definition = (own, more) => solutionOf([per(period, own)], { time: { field: 't', ...NEW_YORK, ...more } });
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, definition({}, {}));
  await engine.send(...events('06-01 08:00'));
  const plan = await engine.ok('PUT', `${S}?dryRun=true`, definition(settings, time));
  expect(plan.blockedBy.map(({ cause }) => cause)).toEqual(blocking ? [`its ${blocking} changed`] : []);
});

it.each([
  [{ offset: '6h' }, {}, '"offset" needs a period'],
  [{ period: 'day', offset: '06:00' }, {}, 'expected a duration such as 6h'],
  [{ period: 'day', align: 'utc' }, {}, '"day" always follows time.zone'],
  [{ period: '1h', every: '1m', anchor: 'since' }, {}, 'sliding periods cannot have an anchor'],
  [{ period: 'day' }, END, '"marks: end" needs "field"'],
  [{ period: 'day' }, { writtenIn: 'Europe/Berln' }, 'Europe/Berlin'],
])('refuses %j with the time %j', async (aggregate, time, message) => {
  const { status, body } = await (await TestEngine.start()).call('PUT', S, solutionOf([{ aggregate }], { time }));
  expect([status, body.errors]).toEqual([
    400,
    [expect.objectContaining({ message: expect.stringContaining(message) })],
  ]);
});
