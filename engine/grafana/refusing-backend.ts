import { Problem } from '../model/api/problem';

import type { Backend } from './protocol/server';
import { answerQueries } from './queries';
import { passThrough } from './resources';

/** Answers everything with the reason why the real backend cannot run. */
export function refusingBackend(reason: string): Backend {
  const refuse = (): Promise<never> => Promise.reject(new Problem(503, reason));
  return {
    queryData: (request, signal) => answerQueries(request, signal, refuse),
    callResource: (request, signal) => passThrough(request, signal, refuse),
    checkHealth: async () => ({ status: 'ERROR', message: reason }),
    close: async () => undefined,
  };
}
