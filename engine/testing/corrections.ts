import { type Json, S, TestEngine, solutionOf } from './test-engine';

export const KEPT = { time: { field: 't' }, keepEvents: '400d' };

const SUM = { sum: { op: 'sum', field: 'v' } };

export function per(period: string, settings: Json = {}) {
  return { aggregate: { groupBy: ['k'], period, values: SUM, ...settings } };
}

/** An event on a day of 2024, such as `05-01`. The clock starts on 1 June. */
export function on(day: string, v: unknown, rest: Json = {}) {
  return { k: 'a', t: `2024-${day}T10:00:00Z`, v, ...rest };
}

/** An engine whose stream "s" keeps its events. */
export async function correcting(functions: Json[], stream: Json = {}, ...others: Json[]) {
  return correctingOn(await TestEngine.start(), functions, stream, ...others);
}

export async function correctingOn(engine: TestEngine, functions: Json[], stream: Json = {}, ...others: Json[]) {
  const define = (own: Json[], settings: Json = {}, ...branches: Json[]) =>
    engine.ok('PUT', `${S}?flush=true&allowLoss=true`, solutionOf(own, { ...KEPT, ...settings }, ...branches));
  await define(functions, stream, ...others);

  const start = async (kind: string, body: Json = {}) =>
    (await engine.ok('POST', `${S}/streams/s/${kind}`, { ...body, apply: true })).job;
  const ended = async ({ id }: Json) => {
    for (;;) {
      const job = await engine.ok('GET', `${S}/jobs/${id}`);
      if (job.endedAt) {
        return job;
      }
    }
  };
  const plan = async (kind: string, body: Json = {}) => (await engine.ok('POST', `${S}/streams/s/${kind}`, body)).plan;

  return {
    engine,
    define,
    start,
    ended,
    plan,
    /** Sends events, and releases all sessions. */
    async release(...events: Json[]) {
      await (events.length > 0 && engine.send(...events));
      for (const { stream: name, function: aggregator } of await engine.items('/aggregators')) {
        await engine.act('flush', { stream: name, function: aggregator });
      }
    },
    /** The job must do what its plan said, leave every account balanced, and change nothing when it is run again. */
    async apply(kind: string, body: Json = {}) {
      const planned = await plan(kind, body);
      const job = await ended(await start(kind, body));
      const { events, totals, notes } = planned;
      expect(job).toMatchObject({ state: 'done', error: null, progress: 1, events, totals, notes });
      for (const { events: account } of (await engine.items('/streams')).flatMap((each) => each.functions)) {
        const { in: arrived, ...outcomes } = account as Record<string, number>;
        expect(Object.values(outcomes).reduce((sum, count) => sum + count)).toBe(arrived);
        expect(Math.min(...Object.values(outcomes))).toBeGreaterThanOrEqual(0);
      }
      expect((await ended(await start(kind, body))).totals).toEqual({ changed: 0, new: 0, withdrawn: 0, sessions: 0 });
      return planned;
    },
    /** The current results, as `day group value`. */
    async current(stream = 's', value = 'sum') {
      const results = await engine.results('limit=10000', stream);
      return results.map((each) => [each.meta.start.slice(5, 10), each.k, each[value]].join(' ')).sort();
    },
    revisions: (stream = 's') => engine.results('combine=false&limit=10000', stream),
    table: (rows: Json[]) => engine.ok('PUT', `${S}/tables/prices`, rows),
  };
}
