import { between, notices, points } from '../query/testing/asking';
import { correcting, on, per } from '../testing/corrections';
import { S } from '../testing/test-engine';

const PRICED = [{ lookup: { table: 'prices', by: 'k', fields: ['since', 'price'] } }, { map: { v: 'v * price' } }];
const BILLED = [...PRICED, per('month', { anchor: 'since' })];
const b = { k: 'b' };

async function billing(functions = BILLED, ...rest) {
  const tools = await correcting(functions, ...rest);
  const customers = (a = '2023-01-31', price = 1) =>
    tools.table([
      { k: 'a', since: a, price },
      { k: 'b', since: '2024-08-15T09:30Z', price },
    ]);
  await customers();
  return { ...tools, customers };
}

it('gives each group its own periods, through late events, restarts and an undone deletion', async () => {
  const { engine, release, current } = await billing();
  await release(on('02-28', 1), on('02-29', 2), on('03-30', 4), on('03-14', 8, b), on('03-15', 16, b));
  await engine.send(on('03-01', 32), on('05-31', 64), on('05-31', 128, b));
  await engine.restart();
  const { activity } = await engine.act('delete');
  await engine.ok('POST', `${S}/sessions/undo`, { activity });
  await engine.send(on('06-01', 256));
  expect((await engine.sessions('sort=start')).map(({ start, end }) => `${start} ${end}`)).toEqual([
    '2024-02-29T00:00:00.000Z 2024-03-31T00:00:00.000Z',
    '2024-05-15T09:30:00.000Z 2024-06-15T09:30:00.000Z',
    '2024-05-31T00:00:00.000Z 2024-06-30T00:00:00.000Z',
  ]);

  expect(await engine.act('preview', {}, { timeoutAt: '2024-06-20T00:00:00Z' })).toMatchObject({ closingEarly: 1 });

  await engine.pass('15d');
  expect(await current()).toEqual(['01-31 a 1', '02-15 b 8', '02-29 a 38', '03-15 b 16', '05-15 b 128']);
  const { meta } = (await engine.results()).find(({ sum }) => sum === 38);
  expect(meta.revision).toBe(2);
  expect((await engine.items(`/events?result=${meta.key}`)).map(({ event }) => event.v)).toEqual([2, 4, 32]);
});

it('rejects an event with no usable anchor', async () => {
  const { engine, customers } = await billing();
  for (const since of ['', '31', '2024-02-30']) {
    await customers(since);
    await engine.send(on('05-01', 1));
  }
  expect((await engine.items('/streams/s/rejected')).map(({ reason }) => reason).sort()).toEqual([
    expect.stringContaining('the anchor "since" is "2024-02-30", which is not a date or time'),
    expect.stringMatching(/the anchor "since" is "?31"?, which is not a date or time/),
    'the anchor "since" is missing',
  ]);
});

it.each([[[0, 1, 2, 3]], [[3, 2, 1, 0]]])('counts events that disagree by their own anchors: %j', async (order) => {
  const { engine, release } = await correcting([per('month', { anchor: 'since' })]);
  const events = ['2020-01-30', '2020-01-31', '2021-05-31', '2020-01-10'].map((since, at) =>
    on('03-05', 2 ** at, { since })
  );
  await release(events[order[0]]);
  await release(...order.slice(1).map((at) => events[at]));
  const shown = (await engine.results()).map(
    ({ meta, sum }) => `${meta.start.slice(5, 10)} ${meta.end.slice(5, 10)} ${sum}`
  );
  expect(shown.sort()).toEqual(['02-10 03-10 8', '02-29 03-30 1', '02-29 03-31 6']);
});

it('reads a date as a day of the zone, whatever times are written in', async () => {
  const time = { field: 't', zone: 'America/Santiago', writtenIn: 'UTC', format: 'DD.MM.YYYY HH:mm' };
  const { engine } = await correcting([per('month', { anchor: 'since' })], { time });
  // That day had no midnight.
  const anchors = ['2023-09-03', '03.01.2024 12:00'];
  await engine.send(...anchors.map((since) => ({ k: since, since, t: '20.05.2024 00:00', v: 1 })));
  expect((await engine.sessions('sort=start')).map(({ start }) => start)).toEqual([
    '2024-05-03T04:00:00.000Z',
    '2024-05-03T13:00:00.000Z',
  ]);
});

it('follows revised inputs in a later aggregate', async () => {
  const monthly = per('month', { anchor: 'since', values: { sum: { op: 'sum', field: 'sum' } } });
  const { release, customers, apply, current } = await billing([per('day'), PRICED[0], monthly]);
  await release(on('03-10', 1), on('03-31', 2), on('03-10', 4, b));
  await release(on('03-10', 8));
  expect(await current()).toEqual(['02-15 b 4', '02-29 a 9', '03-31 a 2']);
  await customers('2023-01-05');
  await apply('recompute', { from: '2024-03-01', to: '2024-04-01' });
  expect(await current()).toEqual(['02-15 b 4', '03-05 a 11']);
});

it('retracts, and recomputes just the events of a range, with the rest of their periods as they were', async () => {
  const byStart = { name: 'f', ...per('day', { values: { sum: { op: 'sum', field: 'sum' } } }) };
  const { engine, release, customers, apply, current } = await billing(
    BILLED,
    {},
    { name: 'later', from: 's', functions: [byStart] }
  );
  await release(on('02-20', 1, b), on('03-10', 2, b), on('03-20', 4, b), on('04-10', 8, b), on('04-20', 16, b));
  await engine.send(on('05-20', 32, b), on('06-01', 64, b));
  await customers(undefined, 10);
  await apply('recompute', { from: '2024-03-01', to: '2024-04-01' });
  expect(await current()).toEqual(['02-15 b 21', '03-15 b 48', '04-15 b 16']);

  await apply('retract', { where: 'v == 1 || v == 4' });
  await apply('recompute', { from: '2024-06-01' });
  await release();
  expect(await current()).toEqual(['02-15 b 20', '03-15 b 8', '04-15 b 16', '05-15 b 672']);
  expect(await current('later')).toEqual(await current());
});

it('counts each event once where a recomputation follows a corrected anchor', async () => {
  const { release, customers, apply, current } = await billing();
  await release(on('02-29', 1), on('03-10', 2), on('03-31', 4), on('04-02', 8));
  await customers('2023-01-05');
  await apply('recompute', { from: '2024-03-01', to: '2024-04-01' });
  expect(await current()).toEqual(['02-29 a 1', '03-05 a 6', '03-31 a 8']);
  await apply('recompute');
  expect(await current()).toEqual(['02-05 a 1', '03-05 a 14']);
});

it('recomputes whole periods of an earlier shape, when an anchor comes and when it goes', async () => {
  const plain = [...PRICED, per('month')];
  const { release, define, apply, current } = await billing(plain);
  await release(on('02-20', 1, b), on('03-10', 2, b), on('03-20', 4, b), on('04-10', 8, b));
  await define(BILLED);
  await apply('recompute', { from: '2024-03-12', to: '2024-03-13' });
  expect(await current()).toEqual(['02-01 b 1', '02-15 b 2', '03-15 b 4', '04-01 b 8']);
  await apply('recompute');
  expect(await current()).toEqual(['02-15 b 3', '03-15 b 12']);
  await define(plain);
  await apply('recompute', { from: '2024-03-12', to: '2024-03-13' });
  expect(await current()).toEqual(['02-01 b 1', '03-01 b 6', '04-01 b 8']);
});

it('refuses a range whose cut periods lack what a new value reads', async () => {
  const { engine, release, define } = await billing();
  await release(on('02-20', 1, b), on('03-10', 2, b));
  const values = { sum: { op: 'sum', field: 'v' }, tax: { op: 'sum', field: 'tax' } };
  await define([PRICED[0], { map: { v: 'v * price', tax: 'v / 5' } }, per('month', { anchor: 'since', values })]);
  const { status, body } = await engine.call('POST', `${S}/streams/s/recompute`, { from: '2024-03-01' });
  expect([status, body.detail]).toEqual([409, expect.stringContaining('some reach beyond this range')]);
});

it('shows a result at its start, and counts the open sessions of the periods that start in a range', async () => {
  const { engine, release } = await billing();
  await release(on('03-10', 1), on('04-10', 2), on('04-10', 4, b));
  const query = { queryType: 'resultValues', mode: 'series', values: ['sum'] };
  const spring = between('2024-02-01', '2024-05-01');
  expect(await points(engine, query, { ...spring, maxDataPoints: 5000 })).toEqual({
    a: [
      ['2024-02-29T00:00:00.000Z', 1],
      ['2024-03-31T00:00:00.000Z', 2],
    ],
    b: [['2024-03-15T09:00:00.000Z', 4]],
  });
  expect(await notices(engine, query, spring)).toEqual([]);

  await engine.send(on('04-01', 8, b));
  const open = async (range) => (await engine.ok('GET', `${S}/streams/s/results?${range}`)).openSessions;
  expect([await open('from=2024-03-15&to=2024-03-16'), await open('from=2024-03-16')]).toEqual([1, 0]);
});

it('fills and carries readings along the periods of each group, through a restart', async () => {
  const values = { sum: { op: 'increase', field: 'v' } };
  const { engine, current } = await billing([
    ...PRICED,
    per('month', { anchor: 'since', fill: { for: '70d' }, values }),
  ]);
  await engine.send(on('01-01', 10), on('01-02', 11), on('04-01', 15), on('03-01', 5, b), on('03-20', 7, b));
  await engine.pass('2h');
  await engine.restart();
  await engine.send(on('02-01', 12));
  await engine.pass('2h');
  expect(await current()).toEqual([
    '01-31 a 1',
    '02-15 b ',
    '02-29 a ',
    '03-15 b 2',
    '03-31 a 3',
    '04-15 b ',
    '04-30 a ',
    '12-31 a 1',
  ]);
});
