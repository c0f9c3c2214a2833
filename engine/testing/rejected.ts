import { type Json, S, TestEngine, solutionOf } from './test-engine';

export const ONCE = { name: 'once', deduplicate: { by: 'id', within: '1h' } };
export const VALID = { name: 'valid', require: 'v >= 0' };
export const PRICE = { name: 'price', lookup: { table: 'prices', by: 'k', fields: ['price'] } };

export async function engineWith(functions: Json[], stream: Json = {}, ...branches: Json[]) {
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, solutionOf(functions, stream, ...branches));
  return engine;
}

export function branch(name: string, ...functions: Json[]) {
  return { name, from: 's', functions };
}

export function waiting(engine: TestEngine, stream = 's') {
  return engine.items(`/streams/${stream}/rejected`);
}

export function resend(engine: TestEngine, body: Json = {}, stream = 's') {
  return engine.ok('POST', `${S}/streams/${stream}/rejected/resend`, body);
}

/** Changes some fields of the newest rejected event, as the list gives it. */
export async function mend(engine: TestEngine, changes: Json, stream = 's') {
  const [{ id, event }] = await waiting(engine, stream);
  return resend(engine, { ids: [id], event: { ...event, ...changes } }, stream);
}

export function dismiss(engine: TestEngine, body: Json = {}, stream = 's') {
  return engine.ok('POST', `${S}/streams/${stream}/rejected/dismiss`, body);
}

export function uploadPrices(engine: TestEngine, csv: string) {
  return engine.ok('PUT', `${S}/tables/prices`, csv, { 'content-type': 'text/csv' });
}

/** The `v` of each result. */
export async function valuesIn(engine: TestEngine, stream = 's') {
  return (await engine.results('', stream)).map(({ v }) => v);
}

/** Every function's account adds up, and what is counted as rejected is what waits or was given up. */
export async function expectAccountsToAddUp(engine: TestEngine) {
  for (const { name, rejected, functions } of await engine.items('/streams')) {
    const list = await engine.ok('GET', `${S}/streams/${name}/rejected?limit=10000`);
    let allRejected = rejected;
    for (const { events } of functions) {
      const { in: arrived, ...fates } = events as Record<string, number>;
      expect(Object.values(fates).reduce((sum, count) => sum + count)).toBe(arrived);
      allRejected += events.rejected;
    }
    expect([list.items.length, list.waiting + list.dismissed + list.dropped]).toEqual([list.waiting, allRejected]);
  }
}
