import { z } from 'zod';

import { pageQuerySchema, pageSchema } from '../../model/api/common';
import { connectorStatusSchema, refusedChoiceSchema, refusedResultSchema } from '../../model/api/connectors';
import { affectedSchema } from '../../model/api/sessions';
import { readRefused, settleRefused } from '../../services/outputs/refused-results';
import { numberOf, pageOf, takePage } from '../paging';
import { type Routes, SOLUTION, STREAM, hostedOf, operation, solutionParams, streamParams } from '../route';

const REFUSED = `${STREAM}/outputs/:output/refused`;

const outputParams = streamParams.extend({ output: z.string() });

const SETTLEMENTS = [
  ['redeliver', 'Queue refused results to be sent again, each once'],
  ['discard', 'Give up refused results: the output will never send them'],
] as const;

export const connectorRoutes: Routes = (api, services) => {
  api.get(
    `${SOLUTION}/connectors`,
    {
      schema: {
        ...operation('Viewer', "List the streams' inputs and outputs, with their state, lag and last error"),
        params: solutionParams,
        querystring: pageQuerySchema,
        response: { 200: pageSchema(connectorStatusSchema) },
      },
    },
    async (request) => pageOf((await hostedOf(services, request)).connectors(), request.query)
  );

  api.get(
    REFUSED,
    {
      schema: {
        ...operation('Viewer', "List the results that an output's receiver refused, newest first"),
        params: outputParams,
        querystring: pageQuerySchema,
        response: { 200: pageSchema(refusedResultSchema) },
      },
    },
    async (request) => {
      const { limit, cursor } = request.query;
      const hosted = await hostedOf(services, request);
      const refused = readRefused(services.runtime.context.store, hosted, request.params, numberOf(cursor));
      return takePage(refused, limit, ({ id }) => id);
    }
  );

  for (const [action, summary] of SETTLEMENTS) {
    api.post(
      `${REFUSED}/${action}`,
      {
        schema: {
          ...operation('Editor', summary),
          params: outputParams,
          body: refusedChoiceSchema,
          response: { 200: affectedSchema },
        },
      },
      ({ caller, params, body }) => settleRefused(services.runtime, caller, params, action, body.ids)
    );
  }
};
