import { z } from 'zod';

import { readDefinition } from '../../formats/definition';
import { activitySchema } from '../../model/api/activity';
import { pageQuerySchema, pageSchema } from '../../model/api/common';
import { solutionSummarySchema, streamStatusSchema } from '../../model/api/solutions';
import { trialRequestSchema, trialSchema } from '../../model/api/trial';
import { activityOf } from '../../services/actions/activity';
import { deleteSolution } from '../../services/definitions/definitions';
import { LARGEST_SOURCE_BYTES } from '../../services/definitions/tables';
import { successionOf } from '../../services/edits/edit';
import { pauseOrResume } from '../../services/edits/pause';
import { tryDraft } from '../../services/ingest/trial';
import { hideUrls } from '../../services/secrets/urls';
import { numberOf, pageOf, takePage } from '../paging';
import { type Routes, SOLUTION, STREAM, hostedOf, operation, solutionParams, streamParams } from '../route';

export const solutionRoutes: Routes = (api, services) => {
  const { runtime, provisioning } = services;
  const { sandbox, keys } = runtime.context;
  const params = solutionParams;
  const querystring = pageQuerySchema;

  api.get(
    '/v1/solutions',
    {
      schema: {
        ...operation('Viewer', 'List the solutions'),
        querystring,
        response: { 200: pageSchema(solutionSummarySchema) },
      },
    },
    async ({ caller, query }) =>
      pageOf(
        (await runtime.state({ org: caller.org })).solutionsOf(caller.org).map(({ summary }) => summary),
        query
      )
  );

  api.delete(
    SOLUTION,
    {
      schema: {
        ...operation('Editor', 'Delete a solution that has no open sessions, with all that it holds'),
        description: 'It takes an Admin if the solution has scripts, connectors or a merge.',
        params,
        response: { 204: z.undefined() },
      },
    },
    async ({ caller: { org, role }, params: { solution: name } }, reply) => {
      const hasFile = (file: string): boolean => provisioning.backs(org, name, file);
      await deleteSolution(runtime, { org, name, isAdmin: role === 'Admin', hasFile });
      return reply.code(204).send(undefined);
    }
  );

  api.get(
    `${SOLUTION}/streams`,
    {
      schema: {
        ...operation('Viewer', 'List the streams, with what became of their events'),
        params,
        querystring,
        response: { 200: pageSchema(streamStatusSchema) },
      },
    },
    async (request) => {
      const hosted = await hostedOf(services, request);
      const streams = hosted.solution.definition.streams.map(({ name }) => hosted.solution.stream(name));
      return pageOf(
        streams.map((stream) => hosted.statusOf(stream)),
        request.query
      );
    }
  );

  for (const [action, summary] of [
    ['pause', "Stop a stream's input: requests get 503, and connectors leave messages at the broker"],
    ['resume', 'Let a paused stream take input again'],
  ] as const) {
    api.post(
      `${STREAM}/${action}`,
      { schema: { ...operation('Editor', summary), params: streamParams, response: { 200: streamStatusSchema } } },
      (request) => pauseOrResume(runtime, request.caller, request.params, action)
    );
  }

  api.get(
    `${SOLUTION}/activity`,
    {
      schema: {
        ...operation('Viewer', 'List who did what, newest first'),
        params,
        querystring,
        response: { 200: pageSchema(activitySchema) },
      },
    },
    async (request) => {
      const { limit, cursor } = request.query;
      const hosted = await hostedOf(services, request);
      const entries = activityOf(runtime, hosted, { newestFirst: true, before: numberOf(cursor) });
      const { items, next } = await takePage(entries, limit, ({ activity }) => activity.id);
      return { items: items.map(({ activity }) => activity), next };
    }
  );

  api.post(
    '/v1/try',
    {
      bodyLimit: LARGEST_SOURCE_BYTES,
      schema: {
        ...operation('Editor', 'Run a sample through a draft, storing nothing'),
        body: trialRequestSchema,
        response: { 200: trialSchema },
      },
    },
    async ({ caller, body }) => {
      const draft = { ...readDefinition(body.definition, sandbox), text: body.definition };
      const saved = (await runtime.state({ org: caller.org })).find(caller.org, draft.definition.name);
      const { definition } = hideUrls(keys, caller.org, saved?.record, draft);
      // For its refusal: a draft's script runs here too.
      successionOf(saved, definition, { isAdmin: caller.role === 'Admin' });
      return tryDraft(runtime.context, caller.org, definition, saved, body);
    }
  );
};
