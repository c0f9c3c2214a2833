import { Action, Overdue, UnknownOutcome } from './Action';
import { ApiError } from './ApiError';

const LOST = new ApiError(0, 'Grafana did not answer.');

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

/** Sends one request whose copies fail so, in turn. The copy after those is answered. */
function sending(...failures: ApiError[]) {
  const keys: string[] = [];
  const seen: { doubt?: UnknownOutcome | null } = {};
  const action = new Action((doubt) => (seen.doubt = doubt));
  const outcome = action
    .send((key) => {
      const failure = failures[keys.push(key) - 1];
      return failure ? Promise.reject(failure) : Promise.resolve('done');
    })
    .catch((error: unknown) => error);
  return { keys, seen, outcome };
}

test.each([
  ['a refusal', new ApiError(409, 'Sessions are open', {})],
  ['an engine that was not reached', new ApiError(503, 'The engine cannot be reached', {})],
  ["a proxy's refusal", new ApiError(413, 'Too large')],
])('%s is final at once', async (_, failure) => {
  const { keys, outcome } = sending(failure);

  expect(await outcome).toBe(failure);
  expect(keys).toHaveLength(1);
});

test.each([
  ['a time-out of a proxy', new ApiError(504, 'Gateway Time-out')],
  ['an engine that was not reached', new ApiError(503, 'The engine cannot be reached', {})],
  ['an engine that was interrupted', new ApiError(409, 'Interrupted', { outcome: 'unknown' })],
  ['too many requests', new ApiError(429, 'Too many', {})],
  ["Grafana's own 404", new ApiError(404, 'Plugin not found')],
])('after a lost answer, %s settles nothing', async (_, failure) => {
  const { keys, seen, outcome } = sending(LOST, failure);
  await jest.advanceTimersToNextTimerAsync();
  expect(seen.doubt).toMatchObject({ message: failure.message });
  await jest.runAllTimersAsync();

  expect(await outcome).toBe('done');
  expect(keys).toEqual([keys[0], keys[0], keys[0]]);
  expect(seen.doubt).toBeNull();
});

test("after a lost answer, the engine's refusal is the outcome", async () => {
  const refusal = new ApiError(409, 'Sessions are open', {});
  const { outcome } = sending(LOST, refusal);
  await jest.runAllTimersAsync();

  expect(await outcome).toBe(refusal);
});

test('it stops repeating by itself, and asks again under the same key when it is told to', async () => {
  const { keys, seen, outcome } = sending(...Array(7).fill(LOST));
  await jest.runAllTimersAsync();
  expect(keys).toHaveLength(7);

  seen.doubt?.asking?.again?.();
  expect(await outcome).toBe('done');
  expect(keys).toEqual(Array(8).fill(keys[0]));
});

test('once it is given up, nothing more is sent and the outcome stays unknown', async () => {
  const { keys, seen, outcome } = sending(LOST);
  await jest.advanceTimersByTimeAsync(0);
  seen.doubt?.asking?.stop();
  await jest.runAllTimersAsync();

  expect(await outcome).toBeInstanceOf(UnknownOutcome);
  expect(keys).toHaveLength(1);
});

describe('a request that neither answers nor fails', () => {
  async function overdue() {
    const copies: Array<{ key: string; resolve: (answer: string) => void; reject: (error: Error) => void }> = [];
    const seen: { doubt?: UnknownOutcome | null } = {};
    const outcome = new Action((doubt) => (seen.doubt = doubt))
      .send((key) => new Promise((resolve, reject) => copies.push({ key, resolve, reject })))
      .catch((error: unknown) => error);
    await jest.runAllTimersAsync();
    expect(seen.doubt).toBeInstanceOf(Overdue);
    expect(copies).toHaveLength(1);
    return { copies, seen, outcome };
  }

  test.each([0, 1])('can be sent again under its key, and the answer to copy %d counts', async (index) => {
    const { copies, seen, outcome } = await overdue();
    seen.doubt?.asking?.again?.();
    expect(copies[1].key).toBe(copies[0].key);
    copies[index].resolve('done');

    expect(await outcome).toBe('done');
    expect(seen.doubt).toBeNull();
  });

  test('has not failed because its second copy is turned away', async () => {
    const { copies, seen, outcome } = await overdue();
    seen.doubt?.asking?.again?.();
    copies[1].reject(new ApiError(429, 'Too many', {}));
    await jest.advanceTimersByTimeAsync(1000);
    copies[2].resolve('done');

    expect(await outcome).toBe('done');
  });

  test('can be given up, and its outcome stays unknown', async () => {
    const { copies, seen, outcome } = await overdue();
    seen.doubt?.asking?.stop();
    await jest.runAllTimersAsync();

    expect(await outcome).toBeInstanceOf(UnknownOutcome);
    expect(copies).toHaveLength(1);
    expect(seen.doubt).toBeNull();
  });
});
