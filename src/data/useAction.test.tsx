import { act, renderHook } from '@testing-library/react';

import { DataProvider } from './DataProvider';
import { isAwaited, useAction } from './useAction';

const never = () => new Promise<never>(() => {});

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test.each<[string, Parameters<typeof useAction>[0]]>([
  ['its request', { mutationFn: (_, action) => action.send(never) }],
  ['the plan before it', { mutationFn: (_, action) => action.wait(never) }],
  ['the refresh after it', { mutationFn: async () => 'done', onSuccess: never }],
  ['the refresh after its failure', { mutationFn: () => Promise.reject(new Error('Refused')), onError: never }],
])('an action lets go of its dialog if %s hangs', async (_, options) => {
  const { result } = renderHook(() => useAction(options), { wrapper: DataProvider });
  act(() => result.current.mutate(undefined));
  await act(() => jest.advanceTimersByTimeAsync(1000));
  expect(isAwaited(result.current)).toBe(true);

  await act(() => jest.advanceTimersByTimeAsync(30_000));
  expect(isAwaited(result.current)).toBe(false);
});
