import { Problem } from '../model/api/problem';

import type { Engines } from './engines';
import { checkEngine } from './health';
import { identityHeaders, roleOf } from './identity';
import type { Backend } from './protocol/server';
import { answerQueries } from './queries';
import { passThrough } from './resources';

/** Always acts as a Viewer: alert rules run as an Admin, and anyone who may query can write any query. */
export function dataSourceBackend(engines: Engines): Backend {
  return {
    // Grafana has already decided who may query, and an alert rule or a shared dashboard has no member behind it.
    queryData: (request, signal) =>
      answerQueries(request, signal, async () => ({
        identity: identityHeaders(request.context, 'Viewer'),
        client: await engines.clientFor(request.context.orgId, request.context.dataSource),
      })),
    callResource: (request, signal) =>
      passThrough(request, signal, async () => {
        const { context, method } = request;
        roleOf(context);
        if (method !== 'GET') {
          throw new Problem(403, 'The data source only reads');
        }
        const identity = identityHeaders(context, 'Viewer');
        return { identity, client: await engines.clientFor(context.orgId, context.dataSource) };
      }),
    checkHealth: ({ context }, signal) =>
      checkEngine({ context, signal, client: engines.clientFor(context.orgId, context.dataSource), whenWarned: 'OK' }),
    close: async () => undefined,
  };
}
