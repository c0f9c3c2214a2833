import { z } from 'zod';

import { fieldValuesSchema, pageQuerySchema, pageSchema } from '../../model/api/common';
import { aggregatorSchema, sessionPageSchema, sessionQuerySchema, sessionSchema } from '../../model/api/sessions';
import type { AggregatorAddress } from '../../services/actions/sessions';
import type { ListPosition } from '../../sessions/listing';
import { parseJson, stringifyJson } from '../../values/json';
import { groupOf } from '../bodies';
import { badCursor, numberOf, pageOf, takePage } from '../paging';
import { type Caller, type Routes, SOLUTION, STREAM, operation, solutionParams, streamParams } from '../route';

const SESSIONS = `${STREAM}/functions/:function/sessions`;

const functionParams = streamParams.extend({ function: z.string() });
const sessionParams = functionParams.extend({ id: z.string() });
const positionSchema = z.tuple([z.unknown(), z.int()]);

function positionOf(cursor: string): ListPosition {
  try {
    return positionSchema.parse(parseJson(Buffer.from(cursor, 'base64url').toString())) as ListPosition;
  } catch {
    throw badCursor();
  }
}

function placeOf({ caller, params }: { caller: Caller; params: z.output<typeof functionParams> }): AggregatorAddress {
  return { org: caller.org, solution: params.solution, stream: params.stream, function: params.function };
}

export const sessionRoutes: Routes = (api, { sessions }) => {
  api.get(
    `${SOLUTION}/aggregators`,
    {
      schema: {
        ...operation('Viewer', 'List the aggregators of every stream'),
        params: solutionParams,
        querystring: pageQuerySchema,
        response: { 200: pageSchema(aggregatorSchema) },
      },
    },
    async ({ caller, params, query }) => pageOf(await sessions.aggregators(caller.org, params.solution), query)
  );

  api.get(
    SESSIONS,
    {
      schema: {
        ...operation('Viewer', 'List open sessions'),
        params: functionParams,
        querystring: sessionQuerySchema,
        response: { 200: sessionPageSchema },
      },
    },
    async (request) => {
      const { limit, cursor, sort, search, start, group } = request.query;
      const filter = { search, start, group: groupOf(group) };
      const after = cursor === undefined ? undefined : positionOf(cursor);
      const { entries, total, hasMore } = await sessions.list(placeOf(request), { filter, sort, limit, after });
      const next = hasMore ? Buffer.from(stringifyJson(entries.at(-1)?.position)).toString('base64url') : null;
      return { items: entries.map(({ session }) => session), total, next };
    }
  );

  api.get(
    `${SESSIONS}/:id`,
    {
      schema: {
        ...operation('Viewer', 'Get one open session'),
        params: sessionParams,
        response: { 200: sessionSchema },
      },
    },
    (request) => sessions.one(placeOf(request), request.params.id)
  );

  api.get(
    `${SESSIONS}/:id/events`,
    {
      schema: {
        ...operation('Viewer', "List the events in a window's buffer"),
        params: sessionParams,
        querystring: pageQuerySchema,
        response: { 200: pageSchema(fieldValuesSchema) },
      },
    },
    async (request) => {
      const { limit, cursor } = request.query;
      const from = numberOf(cursor) ?? 0;
      const events = await sessions.events(placeOf(request), request.params.id, from, from + limit + 1);
      return takePage(events, limit, (_, count) => from + count);
    }
  );
};
