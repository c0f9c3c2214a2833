import fc from 'fast-check';

import { batchesOf } from '../../batch/batch';
import { timedItem } from '../../batch/item';
import { resultsLedger, replacementsLedger } from '../../partition/ledgers';
import { keyEndOf } from '../../results/result-key';
import { ON_EVENT_TIME, S, START, TestEngine, at, solutionOf, summing } from '../../testing/test-engine';
import { watchBlocks } from '../../testing/watch-blocks';
import { msToNanos } from '../../time/instant';

const RESULTS = `${S}/streams/s/results`;
const HOUR_MS = 3_600_000;
const FUNCTIONS = [summing({ period: 'hour' })];

const msOf = (hour) => Date.parse(START) + hour * HOUR_MS;
const ids = (rows) => rows.map(({ meta }) => meta.id);

/** Stores revisions as a stream would, in ways that a stream seldom does, and keeps a list of them all. */
class Ledger {
  rows = [];

  constructor(readonly engine) {}

  static async start(stream = {}) {
    return new Ledger(await TestEngine.running(FUNCTIONS, { ...ON_EVENT_TIME, ...stream }));
  }

  get current() {
    const last = new Map(this.rows.map((row) => [row.k, row]));
    return this.rows.filter((row) => last.get(row.k) === row && !row.meta.withdrawn);
  }

  /** One commit. Each change is the next revision of the result `k`. */
  release(...changes) {
    const { runtime, clock } = this.engine;
    const last = new Map(this.rows.map((row) => [row.k, row]));
    return runtime.run((transaction) => {
      const hosted = transaction.state.hosted(1, 'test');
      const { recipe } = hosted.solution.aggregator('s', 'f');
      const items = changes.map(({ k, hour = 0, withdraws = false, hasPart = true }) => {
        const earlier = last.get(k);
        const id = `a-${(this.serial += 1)}`;
        const key = earlier?.meta.key ?? id + keyEndOf(msOf(hour));
        const isWithdrawn = withdraws && earlier !== undefined;
        const revision = (earlier?.meta.revision ?? 0) + 1;
        const meta = { id, key, revision, start: at(3600 * hour), end: at(3600 * (hour + 1)) };
        const data = { k, sum: 1, meta: isWithdrawn ? { ...meta, withdrawn: true } : meta };
        const row = { ...data, hour, atMs: clock.timeMs };
        last.set(k, row);
        this.rows.push(row);
        const part = hasPart ? { key: String(k), states: [], recipe, lookedUp: [] } : undefined;
        const replaces = earlier && { key, time: msToNanos(msOf(earlier.hour)), isWithdrawn };
        return { ...timedItem(data, msToNanos(msOf(hour)), undefined, part), replaces };
      });
      for (const batch of batchesOf(items)) {
        transaction.touch(hosted).results('s', batch);
      }
    });
  }

  async paged(query, limit, path = RESULTS) {
    const items = [];
    for (let cursor = ''; cursor !== undefined;) {
      const page = await this.engine.ok('GET', `${path}?${query}&limit=${limit}${cursor}`);
      items.push(...page.items);
      cursor = (page.more ?? page.next) ? `&cursor=${page.next}` : undefined;
    }
    return items;
  }

  async storedCounts() {
    const hosted = await this.engine.runtime.hosted(1, 'test');
    const counts = [0, 0];
    for (const [index, nameOf] of [resultsLedger, replacementsLedger].entries()) {
      for await (const { count } of this.engine.runtime.context.store.heads(
        hosted.ledger(nameOf(hosted.solution.stream('s')))
      )) {
        counts[index] += count;
      }
    }
    return counts;
  }

  private serial = 0;
}

const change = fc.record({
  k: fc.nat(24),
  hour: fc.constantFrom(0, 0, 0, 1, 2),
  withdraws: fc.constantFrom(false, false, false, true),
  hasPart: fc.constantFrom(true, true, true, false),
});

test.each([1, 2, 3])('reads and retention follow a plain list of revisions (seed %d)', async (seed) => {
  const ledger = await Ledger.start({ retention: '150m' });
  const { engine } = ledger;
  for (const changes of fc.sample(fc.array(change, { minLength: 1, maxLength: 12 }), { seed, numRuns: 12 })) {
    await ledger.release(...changes);
    await engine.pass('1h');
    const lastMs = new Map(ledger.rows.map(({ k, atMs }) => [k, atMs]));
    ledger.rows = ledger.rows.filter(({ k }) => engine.clock.timeMs - lastMs.get(k) < 2.5 * HOUR_MS);

    const { current, rows } = ledger;
    expect(ids(await ledger.paged('combine=false', 100))).toEqual(ids(rows));
    expect(ids(await ledger.paged('', 7))).toEqual(ids(current));
    expect(ids(await ledger.paged('combine=true', 7))).toEqual(ids(current));
    expect(ids(await engine.results(`from=${at(3600)}&to=${at(7200)}`))).toEqual(
      ids(current.filter(({ hour }) => hour === 1))
    );
    const [{ k, meta }] = rows;
    const revisions = await ledger.paged('', 2, `${RESULTS}/${meta.key}/revisions`);
    expect(ids(revisions.map(({ result }) => result))).toEqual(ids(rows.filter((row) => row.k === k)));
  }
  await engine.pass('3h');
  expect(await ledger.storedCounts()).toEqual([0, 0]);
});

test('a cursor meets each later revision and withdrawal, and skips what was replaced before it was shown', async () => {
  const ledger = await Ledger.start();
  await ledger.release({ k: 'A' }, { k: 'A' }, { k: 'B' }, { k: 'C' }, { k: 'D' }, { k: 'D', withdraws: true });
  const first = await ledger.engine.ok('GET', `${RESULTS}?limit=1`);
  await ledger.release({ k: 'A' }, { k: 'A', withdraws: true }, { k: 'B' });
  const items = [...first.items, ...(await ledger.engine.results(`cursor=${first.next}`))];
  expect(items.map(({ k, meta }) => k + meta.revision)).toEqual(['A2', 'C1', 'A3', 'A4', 'B2']);
  expect((await ledger.engine.results('withdrawn=true')).map(({ k, meta }) => k + meta.revision)).toEqual([
    'C1',
    'D2',
    'A4',
    'B2',
  ]);
});

test('a combined list shows each result once, though they are revised between its pages', async () => {
  const ledger = await Ledger.start();
  await ledger.release({ k: 'A' }, { k: 'B' });
  const { next } = await ledger.engine.ok('GET', `${RESULTS}?combine=true&limit=1`);
  await ledger.release({ k: 'A' }, { k: 'B' });
  expect(await ledger.engine.results(`combine=true&cursor=${next}`)).toMatchObject([{ k: 'B', meta: { revision: 1 } }]);
});

test('an export is one snapshot, whatever is revised while it is sent', async () => {
  const ledger = await Ledger.start();
  const all = Array.from({ length: 4500 }, (_, k) => ({ k }));
  await ledger.release(...all, ...all.slice(0, 10));
  const expected = ids(ledger.current);
  let revising;
  watchBlocks(ledger.engine.runtime.context.store, () => (revising ??= ledger.release(...all)));
  const { text } = await ledger.engine.call('GET', `${RESULTS}/export?format=csv`);
  expect(text.match(/a-\d+(?=,)/g)).toEqual(expected);
  expect(ledger.rows).toHaveLength(9010);
});

test('a read of one hour takes no block of another, however much was revised there', async () => {
  const ledger = await Ledger.start();
  await ledger.release({ k: 'A', hour: 1 }, { k: 'A', hour: 1 });
  for (let revision = 0; revision < 10; revision++) {
    await ledger.release({ k: 'B' });
  }
  let read = 0;
  watchBlocks(ledger.engine.runtime.context.store, () => read++);
  expect(await ledger.engine.results(`from=${at(3600)}`)).toMatchObject([{ k: 'A', meta: { revision: 2 } }]);
  expect(read).toBe(2);
});

test('a result that is revised for long keeps only its own revisions, through a restart', async () => {
  const ledger = await Ledger.start({ retention: '90m' });
  for (let hour = 0; hour < 4; hour++) {
    await ledger.release(
      ...Array.from({ length: 50 }, (_, index) => ({ k: index === 20 ? 'long' : `${hour} ${index}` }))
    );
    await ledger.engine.restart();
    await ledger.engine.pass('1h');
  }
  const stored = await ledger.paged('combine=false', 1000);
  expect(stored.filter(({ k }) => k === 'long').map(({ meta }) => meta.revision)).toEqual([1, 2, 3, 4]);
  expect(stored).toHaveLength(53);
});

test('an edit counts results, and those that a shorter retention loses by their last revision', async () => {
  const ledger = await Ledger.start();
  await ledger.release({ k: 'A' }, { k: 'B' }, { k: 'B' }, { k: 'C' }, { k: 'D' }, { k: 'D', withdraws: true });
  await ledger.engine.pass('2h');
  await ledger.release({ k: 'A' }, { k: 'A' });
  await ledger.release({ k: 'C', withdraws: true }, { k: 'C' });
  const { keeps } = await ledger.engine.ok('PUT', `${S}?dryRun=true`, solutionOf(FUNCTIONS, ON_EVENT_TIME));
  expect(keeps).toMatchObject([{ what: 'results', count: 3 }]);
  const shorter = solutionOf(FUNCTIONS, { ...ON_EVENT_TIME, retention: '1h' });
  expect(await ledger.engine.ok('PUT', `${S}?dryRun=true`, shorter)).toMatchObject({
    keeps: [{ what: 'results', count: 2 }],
    loses: [{ what: 'results', count: 1 }],
  });
});

test('an unknown key is not found, and a cursor that is none is refused', async () => {
  const { engine } = await Ledger.start();
  for (const key of ['nonsense', 'a-1_0', 'a_zzzzzzzzzzz']) {
    expect(await engine.call('GET', `${RESULTS}/${key}/revisions`)).toMatchObject({ status: 404 });
  }
  expect(await engine.call('GET', `${RESULTS}?cursor=1-x`)).toMatchObject({ status: 400 });
});
