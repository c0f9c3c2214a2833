import pLimit from 'p-limit';

import { Problem } from '../../model/api/problem';
import type { QueryType } from '../../model/query/query';
import { queryAnswerSchema, queryRequestSchema } from '../../model/query/request';
import { runQuery } from '../../services/results/queries';
import { type Routes, operation } from '../route';

/** Each running query may hold its limit of points in memory. */
const RUNNING = 2;
const WAITING = 500;

/** The engine's own alerts must not wait behind a slow panel. */
const LIGHT_TYPES: readonly QueryType[] = ['metrics', 'annotations'];

export const queryRoutes: Routes = (api, services) => {
  const [light, heavy] = [pLimit(RUNNING), pLimit(RUNNING)];

  api.post(
    '/v1/query',
    {
      schema: {
        ...operation('Viewer', 'Answer the query of a panel, a variable or an alert rule'),
        body: queryRequestSchema,
        response: { 200: queryAnswerSchema },
      },
    },
    async ({ caller, body }, reply) => {
      const inTurn = LIGHT_TYPES.includes(body.query.queryType) ? light : heavy;
      if (inTurn.pendingCount >= WAITING) {
        throw new Problem(429, 'Too many queries are waiting for the engine');
      }
      const abandoned = new AbortController();
      reply.raw.once('close', () => abandoned.abort(new Problem(408, 'The caller no longer waits for the answer')));
      const frames = await inTurn(() => {
        abandoned.signal.throwIfAborted();
        return runQuery(services, caller.org, body, abandoned.signal);
      });
      return { frames };
    }
  );
};
