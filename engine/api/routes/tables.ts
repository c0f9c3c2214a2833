import { z } from 'zod';

import { fieldValuesSchema, pageQuerySchema, pageSchema } from '../../model/api/common';
import { tableSummarySchema, tableUploadSchema } from '../../model/api/tables';
import { nameSchema } from '../../model/definition/common';
import { LARGEST_BODY_BYTES } from '../../partition/memory/heap';
import { deleteTable, putTable, rowsOf } from '../../services/definitions/tables';
import { bytesOf, fileTypeOf } from '../bodies';
import { pageOf } from '../paging';
import { type Routes, SOLUTION, hostedOf, operation, solutionParams } from '../route';

const TABLE = `${SOLUTION}/tables/:table`;

export const tableRoutes: Routes = (api, services) => {
  const { runtime } = services;
  const params = solutionParams.extend({ table: nameSchema });
  const querystring = pageQuerySchema;

  api.get(
    `${SOLUTION}/tables`,
    {
      schema: {
        ...operation('Viewer', 'List the reference tables'),
        params: solutionParams,
        querystring,
        response: { 200: pageSchema(tableSummarySchema) },
      },
    },
    async (request) => {
      const summaries = [...(await hostedOf(services, request)).tableSummaries.values()];
      return pageOf(
        summaries.sort((one, other) => one.name.localeCompare(other.name)),
        request.query
      );
    }
  );

  api.get(
    TABLE,
    {
      schema: {
        ...operation('Viewer', "List a table's rows"),
        params,
        querystring,
        response: { 200: pageSchema(fieldValuesSchema) },
      },
    },
    async (request) => pageOf(rowsOf(await hostedOf(services, request), request.params.table), request.query)
  );

  api.put(
    TABLE,
    {
      config: { rawBody: true },
      bodyLimit: LARGEST_BODY_BYTES,
      schema: {
        ...operation('Editor', 'Upload a table as CSV, JSON, NDJSON, Parquet or xlsx, replacing it in one step'),
        params,
        response: { 200: tableUploadSchema },
      },
    },
    (request) =>
      putTable(runtime, request.caller, {
        ...request.params,
        body: bytesOf(request),
        format: fileTypeOf(request).format,
      })
  );

  api.delete(
    TABLE,
    {
      schema: {
        ...operation('Editor', 'Delete a table that no lookup reads'),
        params,
        response: { 204: z.undefined() },
      },
    },
    async ({ caller, params: { solution, table } }, reply) => {
      await deleteTable(runtime, caller, solution, table);
      return reply.code(204).send(undefined);
    }
  );
};
