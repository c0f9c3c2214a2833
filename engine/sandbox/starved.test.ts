import { HARD_TIME_LIMIT_MS } from './limits';
import { Machine } from './machine';
import { loadSandbox } from './quickjs';

it('loads a good script even if the machine stands still for longer than the time limit', async () => {
  const sandbox = await loadSandbox();
  sandbox.compile('function onEvent() {}');
  const newContext = jest.spyOn(Machine.prototype, 'newContext').mockImplementationOnce(() => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10 * HARD_TIME_LIMIT_MS);
    throw new Error('The call was not stopped');
  });
  const script = sandbox.compile('function onEvent(event, session) { session.flush(event); }');
  expect(newContext.mock.calls.length).toBeGreaterThan(1);
  const call = { event: '{"a":1}', key: 'null', data: '{}', meta: () => ({}) };
  expect(script.onEvents(1, () => call, 0)[0].records).toEqual([{ a: 1 }]);
});
