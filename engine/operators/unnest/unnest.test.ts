import { correcting, per } from '../../testing/corrections';
import {
  PRICE,
  VALID,
  branch,
  dismiss,
  engineWith,
  expectAccountsToAddUp,
  mend,
  resend,
  valuesIn,
  waiting,
} from '../../testing/rejected';
import { S, TestEngine, solutionOf } from '../../testing/test-engine';

const SPLIT = { name: 'split', unnest: 'items' };
const once = (name, by) => ({ name, deduplicate: { by, within: '1h' } });
const item = (day, v, rest = {}) => ({ t: `2024-05-${day}T10:00:00Z`, v, ...rest });
const kept = (engine, query = '') => engine.items(`/events?${query}`);

test('each item is an event with the outer fields, and every event is accounted for', async () => {
  const engine = await TestEngine.running([{ name: 'split', unnest: 'body.items' }]);
  const answer = await engine.send(
    { k: 'a', v: 0, body: { at: 1, items: [{ v: 1 }, { k: 'b' }, 7, null, [8]] } },
    { body: { items: [] } },
    { body: {} },
    { body: { items: { v: 1 } } },
    { body: { items: '[1' } },
    { body: { items: Array(100_001).fill(0) } },
    { long: 'x'.repeat(100_000), body: { items: Array(1000).fill(0) } }
  );
  const outer = { k: 'a', v: 0, body: { at: 1 } };
  expect(await engine.results()).toEqual([
    { ...outer, v: 1 },
    { ...outer, k: 'b' },
    ...[7, null, [8]].map((each) => ({ ...outer, 'body.items': each })),
  ]);
  expect(answer.errors.map(({ reason }) => reason)).toEqual(
    ['has no list', 'which is no list', 'which is not JSON', 'at most 100,000', '64 MiB'].map((text) =>
      expect.stringContaining(text)
    )
  );
  const [{ functions }] = await engine.items('/streams');
  expect(functions[0]).toMatchObject({ events: { in: 7, passed: 1, filtered: 1, rejected: 5 }, items: 5 });
});

test('a list may be JSON in a cell, longer than a batch, and hold lists and the time', async () => {
  const { engine, release, current } = await correcting([SPLIT, { unnest: 'v' }, per('day')]);
  const items = JSON.stringify([item('01', Array(5000).fill(0.1)), item('02', [1, 2])]);
  const csv = `k,items\na,"${items.replaceAll('"', '""')}"\n`;
  expect(await engine.ok('POST', `${S}/streams/s/events`, csv, { 'content-type': 'text/csv' })).toEqual({
    accepted: 1,
    rejected: 0,
    errors: [],
  });
  await release();
  expect(await current()).toEqual(['05-01 a 500', '05-02 a 3']);
});

test('it is refused after results', async () => {
  const engine = await TestEngine.start();
  const { status, text } = await engine.call('PUT', S, solutionOf([per('day'), SPLIT]));
  expect([status, text]).toEqual([400, expect.stringContaining('cannot split results')]);
});

test('a rejected item waits alone, and a retry of its event brings no sibling again', async () => {
  const engine = await engineWith([once('once', 'id'), SPLIT, VALID], { time: { field: 't' } });
  const event = { id: 1, items: [item('01', 1), item('02', -2), { v: 3 }] };
  expect((await engine.send(event)).errors).toMatchObject([
    { index: 0, item: '2/3' },
    { index: 0, item: '3/3' },
  ]);
  await engine.pass('90m');
  await engine.restart();
  expect(await engine.send(event)).toMatchObject({ duplicates: 1 });
  expect((await waiting(engine)).map((each) => each.event)).toEqual([
    { id: 1, v: 3 },
    { id: 1, ...item('02', -2) },
  ]);
  await mend(engine, item('03', 3));
  await mend(engine, { v: 2 });
  expect([await valuesIn(engine), await waiting(engine)]).toEqual([[1, 3, 2], []]);
  await expectAccountsToAddUp(engine);
});

test('behind it, a deduplicate lets a retry put just the rejected item right, in just its branch', async () => {
  const engine = await engineWith([SPLIT, once('once', 'n')], {}, branch('all'), branch('valid', VALID));
  await engine.send({
    items: [
      { n: 1, v: 1 },
      { n: 2, v: -2 },
      { n: 1, v: 9 },
    ],
  });
  await engine.send({
    items: [
      { n: 1, v: 1 },
      { n: 2, v: 2 },
    ],
  });
  expect([await valuesIn(engine, 'all'), await valuesIn(engine, 'valid')]).toEqual([
    [1, -2],
    [1, 2],
  ]);
  expect(await waiting(engine, 'valid')).toEqual([]);
});

test('kept events know what became of each item, through a mend, a recomputation and a retraction', async () => {
  const functions = [once('batches', 'id'), SPLIT, once('once', 'n'), VALID, per('day')];
  const { engine, release, current, apply } = await correcting(functions);
  const items = [
    item('01', 1, { n: 1 }),
    item('01', -2, { n: 2 }),
    item('02', 4, { n: 3, k: 'b' }),
    item('02', -8, { n: 4 }),
  ];
  await engine.send(
    { id: 1, k: 'a', items },
    { id: 2, k: 'a', items: [items[0], item('01', 16, { n: 5 })] },
    { id: 3, k: 'a', items: [items[0]] }
  );
  await dismiss(engine, { ids: [2] });
  await mend(engine, { v: 2 });
  await release();
  expect(await current()).toEqual(['05-01 a 19', '05-02 b 4']);
  expect(await kept(engine)).toMatchObject([
    {
      fate: 'counted',
      itemsNotCounted: [
        { item: '2/4', fate: 'resent' },
        { item: '4/4', fate: 'dismissed' },
      ],
    },
    { fate: 'counted', itemsNotCounted: [{ item: '1/2', fate: 'duplicate' }] },
    { fate: 'duplicate' },
    { fate: 'counted', resendOf: 1, time: '2024-05-01T10:00:00.000Z', event: { id: 1, items: [{ n: 2, v: 2 }] } },
  ]);
  const behind = async ({ meta }) => (await kept(engine, `result=${meta.key}`)).map(({ number }) => number);
  expect(await Promise.all((await engine.results()).map(behind))).toEqual([[1, 2, 4], [1]]);
  expect(await kept(engine, 'from=2024-05-02')).toMatchObject([{ number: 1 }]);

  expect((await apply('recompute')).totals).toMatchObject({ changed: 0, new: 0, withdrawn: 0 });
  await apply('retract', { where: 'id == 1' });
  expect(await current()).toEqual(['05-01 a 16']);
  await apply('restore', { where: 'id == 1' });
  expect(await current()).toEqual(['05-01 a 19', '05-02 b 4']);
});

test('a recomputation lists and clears single items, and judges them by a new deduplicate', async () => {
  const { engine, define, release, current, apply, table } = await correcting([SPLIT, PRICE, per('day')]);
  await table([{ k: 'a', price: 1 }]);
  await release({
    items: [item('01', 1, { k: 'a' }), item('01', 2, { k: 'b' }), item('01', 4, { k: 'c' }), item('01', 1, { k: 'a' })],
  });
  await table(['b', 'c'].map((k) => ({ k, price: 1 })));
  await resend(engine, { ids: [2] });
  await release();
  await apply('recompute');
  expect(await current()).toEqual(['05-01 b 2', '05-01 c 4']);
  expect((await waiting(engine)).map(({ event }) => event.k)).toEqual(['a', 'a']);

  await table(['a', 'b', 'c'].map((k) => ({ k, price: 1 })));
  await define([SPLIT, PRICE, once('once', 'k'), per('day')]);
  await apply('recompute');
  expect([await current(), await waiting(engine)]).toEqual([['05-01 a 1', '05-01 b 2', '05-01 c 4'], []]);
});

test('a re-sent item is re-priced and retracted with its event, whose id it has overridden', async () => {
  const cost = { name: 'cost', map: { v: 'v * price' } };
  const { engine, define, release, current, apply, table } = await correcting([PRICE, SPLIT, VALID, cost, per('day')]);
  await table([{ k: 'a', price: 1 }]);
  await engine.send({ id: 'batch', k: 'a', items: [item('01', 1, { id: 1 }), item('01', -2, { id: 2 })] });
  await mend(engine, { v: -3 });
  await mend(engine, { v: 2 });
  await release();

  await table([{ k: 'a', price: 10 }]);
  await define([once('batches', 'id'), PRICE, SPLIT, VALID, cost, per('day')]);
  await apply('recompute');
  expect([await current(), await waiting(engine)]).toEqual([['05-01 a 30'], []]);
  await apply('retract', { where: 'id == "batch"' });
  expect(await current()).toEqual([]);
});

test('an item of a list that a function has made is kept by itself', async () => {
  const { engine, release, current, apply } = await correcting([
    { map: { items: 'json(text)' } },
    SPLIT,
    VALID,
    per('day'),
  ]);
  await engine.send({ k: 'a', text: JSON.stringify([item('01', 1), item('02', -2)]) });
  await mend(engine, { v: 2 });
  await release();
  await apply('recompute');
  expect(await current()).toEqual(['05-01 a 1', '05-02 a 2']);
});
