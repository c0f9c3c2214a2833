import { correcting, on, per } from '../../testing/corrections';
import { S } from '../../testing/test-engine';

const LOOKUP = { lookup: { table: 'prices', by: 'k', fields: ['price'] } };
const PRICED = [LOOKUP, { map: { v: 'v * price' } }];
const ONCE = { deduplicate: { by: 'id', within: '30d' } };
const WRONG = { where: 'v == 9999' };

it('takes 9,999 out of { 10, 9999 } in every stream, and puts it back', async () => {
  const values = { sum: { op: 'sum', field: 'v' }, count: { op: 'count' }, max: { op: 'max', field: 'v' } };
  const peak = { name: 'peak', ...per('month', { values: { sum: { op: 'max', field: 'sum' } } }) };
  const rig = await correcting([per('day', { values })], {}, { name: 'm', from: 's', functions: [peak] });
  const { engine, release, apply, current } = rig;
  await release(on('05-01', 10), on('05-01', 9999), on('05-02', 50), on('05-01', 9999, { k: 'b' }));

  expect(await apply('retract', { ...WRONG, reason: 'meter fault' })).toMatchObject({
    events: 2,
    from: '2024-05-01T00:00:00.000Z',
    to: '2024-05-02T00:00:00.000Z',
    totals: { changed: 2, withdrawn: 2 },
  });
  await engine.restart();
  expect(await engine.results('to=2024-05-02')).toMatchObject([
    { sum: 10, count: 1, max: 10, meta: { reason: 'retraction', previous: { sum: 10009 } } },
  ]);
  expect(await current('m')).toEqual(['05-01 a 50']);
  expect(await engine.account()).toMatchObject({ in: 4, released: 2, deleted: 2 });
  expect((await engine.items('/activity'))[1]).toMatchObject({
    action: 'retract',
    correction: { reason: 'meter fault' },
  });
  expect((await apply('recompute')).changes).toEqual([]);

  expect((await apply('restore', WRONG)).totals).toMatchObject({ changed: 2, new: 2 });
  expect(await current('m')).toEqual(['05-01 a 10009', '05-01 b 9999']);
  const ofBranch = (await engine.results('', 'm')).find(({ k }) => k === 'a');
  expect(await apply('retract', { result: ofBranch.meta.key })).toMatchObject({ events: 3 });
});

it('chooses by result, by time and by number, and rewrites open sessions', async () => {
  const { engine, release, apply, current } = await correcting([per('day')]);
  await release(on('05-01', 1), on('05-02', 2), on('05-03', 4), on('05-03', 8));
  await engine.send(on('05-04', 16), on('05-04', 32), on('05-05', 64), on('05-03', 128));
  const [first] = await engine.results();
  await apply('retract', { result: first.meta.key });
  await apply('retract', { from: '2024-05-02', to: '2024-05-03' });
  await apply('retract', { events: [3, 5, 7] });
  expect(await current()).toEqual(['05-03 a 136']);
  expect(await engine.sessions()).toMatchObject([{ count: 1, values: { sum: 32 } }]);
});

it('re-prices nothing, before or after the aggregate', async () => {
  const functions = (fee: number) => [
    { name: 'price', ...LOOKUP },
    { name: 'priced', map: { v: `v * price + ${fee}` } },
    { name: 'daily', ...per('day', { values: { sum: { op: 'sum', field: 'v' }, due: { formula: `sum + ${fee}` } } }) },
    { name: 'again', ...LOOKUP },
  ];
  const { engine, release, table, define, apply } = await correcting(functions(0));
  await table([{ k: 'a', price: 1 }]);
  await release(on('05-01', 10), on('05-01', 9999), on('05-01', 7));
  await table([{ k: 'a', price: 2 }]);
  await release(on('05-01', 100));
  await table([{ k: 'a', price: 3 }]);
  await define(functions(1000));
  await apply('retract', WRONG);
  expect(await engine.results()).toMatchObject([{ sum: 217, due: 217, price: 1 }]);

  await apply('recompute');
  await table([{ k: 'a', price: 4 }]);
  await apply('retract', { where: 'v == 7' });
  expect(await engine.results()).toMatchObject([{ sum: 2330, due: 3330, price: 3 }]);
});

it.each([
  ['a value', per('day', { values: { sum: { op: 'sum', field: 'w' } } })],
  ['a value, to one that rejects the event', per('day', { values: { sum: { op: 'sum', field: 'k' } } })],
  ['an operation', per('day', { values: { sum: { op: 'percentile', field: 'v', p: 50 } } })],
  ['the grouping', per('day', { groupBy: ['w'] })],
  ['the period', per('month')],
  ['the aggregate', { name: 'other', ...per('hour', { values: { n: { op: 'count' } } }) }],
])('refuses after an edit of %s, until a recomputation', async (_, edited) => {
  const { engine, release, define, start, ended, apply, revisions } = await correcting([per('day')]);
  await release(on('05-01', 9999, { w: 1 }));
  await define([edited]);
  expect((await engine.call('POST', `${S}/streams/s/retract`, WRONG)).body.detail).toMatch(/Recompute .* first/);
  expect(await ended(await start('retract', WRONG))).toMatchObject({
    state: 'failed',
    error: expect.stringContaining('Recompute'),
  });
  expect(await revisions()).toHaveLength(1);
  await apply('recompute');
  await apply('retract', WRONG);
  expect(await engine.results()).toEqual([]);
});

it('keeps a copy out, lets a correction count, and restores only what has not been replaced', async () => {
  const { engine, release, apply, current } = await correcting([ONCE, per('day')]);
  await release(on('05-01', 10, { id: 1 }), on('05-01', 9999, { id: 2 }), on('05-01', 9999, { id: 2 }));
  await apply('retract', { events: [2] });
  expect(await engine.send(on('05-01', 9999, { id: 2 }))).toMatchObject({ duplicates: 1, copiesOfRetracted: 1 });
  await apply('recompute', { from: '2024-05-01' });
  expect(await current()).toEqual(['05-01 a 10']);

  await release(on('05-01', 99, { id: 2 }), on('05-01', 99, { id: 2 }));
  expect(await current()).toEqual(['05-01 a 109']);
  const refused = await engine.call('POST', `${S}/streams/s/restore`, { events: [2] });
  expect(refused.body.detail).toMatch(/Event 2 cannot be restored: a later one with the same id/);

  await apply('recompute', { from: '2024-05-01' });
  await apply('retract', { events: [5] });
  expect((await engine.call('POST', `${S}/streams/s/restore`, { where: 'true' })).status).toBe(409);
  await apply('restore', { events: [2] });
  await release(on('05-01', 99, { id: 2 }));
  expect(await current()).toEqual(['05-01 a 10009']);
});

it('restores the rest of a file that was retracted whole, corrected and sent again', async () => {
  const { release, apply, current } = await correcting([ONCE, per('day')]);
  await release(on('05-01', 1, { id: 1 }), on('05-01', 9999, { id: 2 }), on('05-02', 9999, { id: 3 }));
  await apply('retract', { where: 'true' });
  await release(on('05-01', 1, { id: 1 }), on('05-01', 20, { id: 2 }), on('05-02', 40, { id: 3 }));
  expect(await apply('restore', { where: 'true' })).toMatchObject({
    events: 1,
    notes: [expect.stringMatching(/stay retracted.*: 2\./)],
  });
  expect(await current()).toEqual(['05-01 a 21', '05-02 a 40']);
});

it('dismisses an event that waits as rejected', async () => {
  const { engine, table, apply, current } = await correcting([...PRICED, per('day')]);
  await engine.send(on('05-01', 9999), on('05-01', 1));
  expect((await apply('retract', WRONG)).notes).toEqual(['Events that leave the list of rejected ones: 1.']);
  await table([{ k: 'a', price: 1 }]);
  await apply('recompute');
  expect(await current()).toEqual(['05-01 a 1']);
  expect((await apply('restore', WRONG)).notes).toEqual([expect.stringMatching(/stay dismissed.*: 1\./)]);
});

it('takes the events of a deleted session out of the trash, and refuses to bring back others', async () => {
  const { engine, release, apply, current } = await correcting([per('day')]);
  await engine.send(on('05-01', 9999), on('05-02', 1), on('05-02', 2));
  const { activity } = await engine.act('delete');
  await apply('retract', WRONG);
  expect((await engine.call('POST', `${S}/streams/s/retract`, { where: 'v == 1' })).status).toBe(409);
  await engine.ok('POST', `${S}/sessions/undo`, { activity });
  await release();
  expect(await current()).toEqual(['05-02 a 3']);
});

it('takes events out of a time window, released or open', async () => {
  const window = { name: 'w', window: { type: 'time', size: 1, unit: 'hours' } };
  const summed = {
    aggregate: { groupBy: ['k'], close: { batchEnd: true }, values: { sum: { op: 'sum', field: 'v' } } },
  };
  const { engine, release, apply, current } = await correcting([window, summed]);
  await release(on('05-01', 1), on('05-01', 9999), on('05-01', 2, { k: 'b' }));
  await engine.send(on('05-02', 4), on('05-02', 9999), on('05-01', 8, { k: 'b' }));
  await apply('retract', WRONG);
  expect(await current()).toEqual(['05-01 a 1', '05-01 b 10']);
  await release();
  expect(await current()).toEqual(['05-01 a 1', '05-01 b 10', '05-02 a 4']);
});

describe('an aggregate that gives no revisions', () => {
  const total = { aggregate: { groupBy: ['k'], values: { sum: { op: 'sum', field: 'v' } } } };

  it('is corrected while its sessions are open', async () => {
    const { engine, apply } = await correcting([total]);
    await engine.send(on('05-01', 10), on('05-02', 9999), on('05-02', 9999, { k: 'b' }));
    const [{ id }] = await engine.sessions();
    expect(await apply('retract', WRONG)).toMatchObject({ totals: { sessions: 2 }, notes: [] });
    expect(await engine.sessions()).toMatchObject([{ id, count: 1, values: { sum: 10 } }]);
    await apply('restore', WRONG);
    expect(await engine.sessions()).toMatchObject([{ id, values: { sum: 10009 } }, { values: { sum: 9999 } }]);
  });

  it('is corrected although its alertAfter has changed', async () => {
    const { engine, define, apply } = await correcting([total]);
    await engine.send(on('05-01', 10), on('05-02', 9999));
    await define([{ aggregate: { ...total.aggregate, alertAfter: '1h' } }]);
    await apply('retract', WRONG);
    expect(await engine.sessions()).toMatchObject([{ values: { sum: 10 } }]);
  });

  it('splits a session where the event bridged a gap', async () => {
    const { engine, apply } = await correcting([{ aggregate: { ...total.aggregate, close: { idle: '36h' } } }]);
    await engine.send(on('05-01', 1), on('05-02', 9999), on('05-03', 2));
    await apply('retract', WRONG);
    expect(await engine.sessions()).toMatchObject([{ values: { sum: 1 } }, { values: { sum: 2 } }]);
    await apply('restore', WRONG);
    expect(await engine.sessions()).toMatchObject([{ count: 3, values: { sum: 10002 } }]);
  });

  it('stays as it is once released, which is a refusal unless another stream can be revised', async () => {
    const branch = (name: string, aggregate: object) => ({ name, from: 's', functions: [{ name, ...aggregate }] });
    const { engine, release, define, apply, current } = await correcting([], {}, branch('all', total));
    await release(on('05-01', 10));
    const refused = await engine.call('POST', `${S}/streams/s/retract`, { where: 'true' });
    expect(refused.body.detail).toMatch(/^all\/all stays as it is.*Nothing was changed/);

    await define([], {}, branch('all', total), branch('daily', per('day')));
    await release(on('05-02', 9999));
    expect((await apply('retract', WRONG)).notes[0]).toMatch(/^all\/all stays as it is/);
    expect(await current('daily')).toEqual([]);
    await engine.pass('1s');
    await engine.send(on('05-03', 1));
    await apply('restore', WRONG);
    await release();
    expect(await current('all')).toEqual(['05-01 a 10', '05-02 a 9999', '05-03 a 1']);
  });
});

it('refuses a choice that is missing or wrong before any job begins', async () => {
  const { engine, release } = await correcting([per('day')]);
  await release(on('05-01', 1, { carrier: 'HA' }));
  for (const [choice, status] of [
    [{}, 400],
    [{ where: 'v ==' }, 400],
    [{ events: [2] }, 404],
    [{ result: 'none' }, 404],
  ] as const) {
    expect((await engine.call('POST', `${S}/streams/s/retract`, { ...choice, apply: true })).status).toBe(status);
  }
  expect(await engine.items('/jobs')).toEqual([]);
  const { plan } = await engine.ok('POST', `${S}/streams/s/retract`, { where: 'carier == "HA"' });
  expect(plan.notes).toEqual([expect.stringMatching(/not lately seen the field "carier".*carrier/)]);
});
