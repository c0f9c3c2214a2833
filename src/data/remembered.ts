import { useCallback, useSyncExternalStore } from 'react';

const remembered = new Map<string, Map<string, unknown>>();
const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function remember(solution: string, key: string, value: unknown): void {
  remembered.set(solution, new Map(remembered.get(solution)).set(key, value));
  listeners.forEach((listener) => listener());
}

/** For when a name passes to a new solution. */
export function forgetRemembered(solution: string): void {
  remembered.delete(solution);
}

/** Of any solution. */
export function isRemembered(key: string): boolean {
  return [...remembered.values()].some((values) => values.get(key) !== undefined);
}

/** All that is remembered of a solution, for a view that needs several keys. */
export function useAllRemembered(solution: string): ReadonlyMap<string, unknown> | undefined {
  return useSyncExternalStore(subscribe, () => remembered.get(solution));
}

/** State of a solution, such as a draft or a sample, that outlives its view until the browser's page is reloaded. */
export function useRemembered<Value>(
  solution: string,
  key: string
): [Value | undefined, (value: Value | undefined) => void] {
  return [
    useSyncExternalStore(subscribe, () => remembered.get(solution)?.get(key) as Value | undefined),
    useCallback((value) => remember(solution, key, value), [solution, key]),
  ];
}
