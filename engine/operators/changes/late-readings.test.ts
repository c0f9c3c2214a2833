import { tmpdir } from 'node:os';

import fc from 'fast-check';

import { asDecoded } from '../../batch/events';
import { solutionSchema } from '../../model/definition/solution';
import { spillSpaceIn } from '../../partition/spill-files';
import { rootOf } from '../../services/topology/testing/fleet';
import { OfflineRun } from '../../solution/offline';
import { offerSpillSpace } from '../../state/spill';
import { expectAccountsToAddUp } from '../../testing/rejected';
import { type Json, ON_EVENT_TIME, S, START, TestEngine, at, solutionOf } from '../../testing/test-engine';

const DAY = 86_400;

/** The events that pass, for whole values. */
function model(events: Json[], deadband = 0) {
  const last = new Map();
  const inOrder = events.toSorted((one, other) => one.t.localeCompare(other.t));
  return inOrder.filter(({ k, v }) => {
    const passes = v !== null && (!last.has(k) || Math.abs(v - last.get(k)) > deadband);
    return passes && last.set(k, v);
  });
}

function definitionOf(deadband?: number) {
  const values = { moves: { op: 'count' }, peak: { op: 'max', field: 'n' } };
  const solution = solutionOf(
    [{ changes: { by: 'k', field: 'v', deadband } }],
    ON_EVENT_TIME,
    { name: 'daily', from: 's', functions: [{ name: 'f', aggregate: { groupBy: 'k', period: 'day', values } }] },
    {
      name: 'high',
      from: 's',
      functions: [
        { name: 'double', map: { n: 'n * 2' } },
        { name: 'f', filter: 'v > 2' },
      ],
    }
  );
  const levels = [{ name: 'sensor', key: 'k' }, { name: 'all' }];
  return {
    ...solution,
    topologies: [{ name: 't', stream: 's', levels, kpis: [{ name: 'v', op: 'sum', field: 'v' }] }],
  };
}

function expectedOf(passed: Json[]) {
  const days = new Map();
  for (const { k, t, n } of passed) {
    const name = `${k} ${t.slice(0, 10)}`;
    days.set(name, [...(days.get(name) ?? []), n]);
  }
  return {
    s: passed.map(({ n }) => `${n}`).sort(),
    high: passed.flatMap(({ n, v }) => (v > 2 ? `${2 * n}` : [])).sort(),
    daily: Array.from(days, ([name, all]) => `${name} ${all.length} ${Math.max(...all)}`).sort(),
  };
}

function shown({ k, n, moves, peak, meta }: Json) {
  return moves === undefined ? `${n}` : `${k} ${meta.start.slice(0, 10)} ${moves} ${peak}`;
}

function runOffline(definition: Json, events: Json[], spillAboveKb: number) {
  const results = { s: [], high: [], daily: [] };
  const run = new OfflineRun(solutionSchema.parse(definition), {
    tables: new Map(),
    nowMs: Date.parse(START),
    onResult: (stream, { data }) => results[stream].push(shown(data)),
  });
  run.solution.journals.forEach((journal) => offerSpillSpace(journal, spillSpaceIn(tmpdir(), { spillAboveKb }, fail)));
  run.send('s', asDecoded(events));
  const { bytes } = run;
  run.end();
  Object.values(results).forEach((list) => list.sort());
  return { results, bytes };
}

function fail(message: string) {
  throw new Error(message);
}

async function currentIn(engine: TestEngine) {
  await engine.act('flush', { stream: 'daily' });
  const of = async (stream) => (await engine.results('limit=10000', stream)).map(shown).sort();
  return { s: await of('s'), high: await of('high'), daily: await of('daily') };
}

const reading = fc.record({
  k: fc.constantFrom('a', 'a', 'b'),
  v: fc.option(fc.integer({ min: 0, max: 5 }), { freq: 12 }),
  // Some lie close together or tie, and some days apart.
  ago: fc.oneof(fc.nat(6), fc.nat(600), fc.nat(4 * DAY)),
});

const request = fc.record({
  readings: fc.array(reading, { minLength: 1, maxLength: 8 }),
  then: fc.constantFrom('wait', 'wait', 'wait', 'flush', 'flush', 'restart'),
});

test('late or not, a run and an engine give what the model does, in the stream and all that reads it', async () => {
  const scenario = fc.record({
    deadband: fc.constantFrom(undefined, 1, 2),
    spillAboveKb: fc.constantFrom(0, 1, 1024),
    requests: fc.array(request, { minLength: 3, maxLength: 10 }),
  });
  const property = fc.asyncProperty(scenario, async ({ deadband, spillAboveKb, requests }) => {
    const [definition, events] = [definitionOf(deadband), []];
    const engine = await TestEngine.start({ settings: { spillAboveKb } });
    await engine.ok('PUT', S, definition);
    for (const { readings, then } of requests) {
      const sent = readings.map(({ k, v, ago }, index) => ({ k, v, t: at(-ago), n: events.length + index }));
      events.push(...sent);
      await engine.send(...sent);
      await (then === 'flush' ? engine.act('flush', { stream: 'daily' }) : then === 'restart' && engine.restart());
    }

    const passed = model(events, deadband);
    expect(await currentIn(engine)).toEqual(expectedOf(passed));
    expect(runOffline(definition, events, spillAboveKb).results).toEqual(expectedOf(passed));
    expect(await engine.account()).toMatchObject({ in: events.length, passed: passed.length });
    await expectAccountsToAddUp(engine);
    // Among equal times, a leaf takes the last to reach it.
    const newest = ['a', 'b'].map((key) => passed.filter(({ k }) => k === key).slice(-2));
    if (passed.length > 0 && newest.every(([one, other]) => !other || one.t !== other.t)) {
      expect((await rootOf(engine)).kpis.v).toBe(newest.reduce((sum, own) => sum + (own.at(-1)?.v ?? 0), 0));
    }
    await engine.stop();
  });
  await fc.assert(property, { seed: 1, numRuns: 15 });
}, 120_000);

/** One a second, up to the clock's start. */
function readingsOf(count: number, valueAt: (n: number) => number, rest: Json = {}) {
  return Array.from({ length: count }, (_, n) => ({ k: 'a', v: valueAt(n), t: at(n - count), n, ...rest }));
}

test('a late reading may change what every later one is compared with, more than a search holds', async () => {
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, definitionOf(10));
  const events = readingsOf(3000, (n) => (n === 2990 ? 8 : 0), { note: 'x'.repeat(3000) });
  for (let from = 0; from < events.length; from += 1000) {
    await engine.send(...events.slice(from, from + 1000));
  }
  // After the first two, the others are compared with -5 and not with 0.
  const late = [-20, -5, 4, -12].map((v, n) => ({
    k: 'a',
    v,
    t: at([-2995.5, -2995.2, -1500.5, -700.5][n]),
    n: -n - 1,
  }));
  for (const each of late) {
    events.push(each);
    await engine.send(each);
    expect(await currentIn(engine)).toEqual(expectedOf(model(events, 10)));
  }
});

test('readings in order read nothing, and a late one only the pages around it', async () => {
  const engine = await TestEngine.running([{ changes: { by: 'k', field: 'v' } }], ON_EVENT_TIME);
  const pages = jest.spyOn(engine.runtime.context.store, 'blocksAt');
  const events = readingsOf(40_000, (n) => Math.floor(n / 1000));
  for (let from = 0; from < events.length; from += 4000) {
    await engine.send(...events.slice(from, from + 4000));
  }
  expect(pages).not.toHaveBeenCalled();
  await engine.send({ k: 'a', v: -1, t: at(-34_500.5) });
  expect(new Set(pages.mock.calls.flatMap(([, numbers]) => numbers)).size).toBe(1);
  expect(await engine.account()).toMatchObject({ passed: 42 });
});

describe('a shuffled backfill', () => {
  /** Of three groups, with many equal times, and more than one slice holds. */
  async function backfilled(definition: Json) {
    const engine = await TestEngine.start();
    await engine.ok('PUT', S, definition);
    const events = Array.from({ length: 4000 }, (_, n) => {
      const place = (n * 1543 + 3999) % 4000;
      const t = at(100 * Math.floor(place / 8) - 3 * DAY);
      return { k: 'abc'[place % 3], v: (Math.floor(place / 90) % 4) + (place % 2), t, n, note: 'x'.repeat(1500) };
    });
    const send = (from: number, backfill = 'one') =>
      engine.ok('POST', `${S}/streams/s/events?backfill=${backfill}`, events.slice(from, from + 1000));
    const end = (backfill = 'one') => engine.ok('POST', `${S}/backfills/${backfill}/end`, {});
    return { engine, events, send, end };
  }

  test('reads nothing until it ends, and then gives what the model does, through a restart', async () => {
    const { engine, events, send, end } = await backfilled(definitionOf(1));
    const pages = jest.spyOn(engine.runtime.context.store, 'blocksAt');
    await send(0);
    await send(1000, 'other');
    await send(2000);
    expect(pages).not.toHaveBeenCalled();
    await expectAccountsToAddUp(engine);
    await engine.restart();
    await end();
    expect(await engine.account()).toMatchObject({ in: 3000, passed: model(events.slice(0, 3000), 1).length });
    await send(3000, 'other');
    await end('other');
    await end('other');
    expect(await currentIn(engine)).toEqual(expectedOf(model(events, 1)));
    expect(await engine.account()).toMatchObject({ in: 4000, passed: model(events, 1).length });
  }, 30_000);

  test('outlasts retention, and is judged when it lapses', async () => {
    const stream = { ...ON_EVENT_TIME, retention: 0 };
    const { engine, events, send } = await backfilled(solutionOf([{ changes: { by: 'k', field: 'v' } }], stream));
    for (const from of [0, 1000, 2000, 3000]) {
      await engine.pass('20h');
      await send(from);
    }
    expect((await engine.call('PUT', S, solutionOf([], stream))).text).toContain('wait for a backfill to end');
    await engine.pass('25h');
    expect(await engine.account()).toMatchObject({ in: 4000, rejected: 0, passed: model(events).length });
  }, 30_000);
});

test('a run keeps the readings that wait on disk', () => {
  const events = readingsOf(20_000, (n) => Math.floor(n / 7) % 5).reverse();
  const [spilled, held] = [1024, Infinity].map((kb) => runOffline(definitionOf(), events, kb));
  expect(spilled.results).toEqual(expectedOf(model(events)));
  expect(spilled.bytes).toBeLessThan(held.bytes / 3);
});
