import type { IncomingHttpHeaders } from 'node:http';

import { z } from 'zod';

import { statusOf } from '../../core/streams/status';
import { readDefinition, writeDefinition } from '../../formats/definition';
import { MAX_DEFINITION_BYTES } from '../../formats/limits';
import { decodeText } from '../../formats/text';
import { activitySchema } from '../../model/api/activity';
import { pageQuerySchema, pageSchema } from '../../model/api/common';
import { Problem } from '../../model/api/problem';
import { solutionSummarySchema, solutionTextSchema, streamStatusSchema } from '../../model/api/solutions';
import { trialRequestSchema, trialSchema } from '../../model/api/trial';
import { readActivity } from '../../runtime/activity';
import { define, deleteSolution, refusePrivilegedChange } from '../../runtime/definitions';
import { LARGEST_BODY_BYTES } from '../../runtime/heap';
import { tryDraft } from '../../runtime/trial';
import { bytesOf } from '../bodies';
import { numberOf, pageOf, takePage } from '../paging';
import { type Routes, SOLUTION, hostedOf, operation, solutionParams } from '../route';

function expectedRevisionOf(headers: IncomingHttpHeaders): number | null | undefined {
  const match = headers['if-match'];
  if (match === undefined) {
    return headers['if-none-match'] === '*' ? null : undefined;
  }
  const [, revision] = /^(?:W\/)?"?(\d{1,15})"?$/.exec(match) ?? [];
  if (revision === undefined) {
    throw new Problem(400, 'If-Match must be the ETag of the solution: its revision, in quotes');
  }
  return Number(revision);
}

/** A definition that was sent as JSON is shown as YAML. */
function yamlOf(text: string, source: Parameters<typeof writeDefinition>[0]): string {
  return text.trimStart().startsWith('{') ? writeDefinition(source) : text;
}

export const solutionRoutes: Routes = (api, services) => {
  const { runtime, provisioning } = services;
  const { store, sandbox, clock } = runtime.context;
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
        (await runtime.state()).solutionsOf(caller.org).map(({ summary }) => summary),
        query
      )
  );

  api.put(
    SOLUTION,
    {
      config: { rawBody: true },
      bodyLimit: MAX_DEFINITION_BYTES,
      schema: {
        ...operation('Editor', 'Create or change a solution'),
        description:
          'The body is the definition, as YAML or JSON. `If-Match` and `If-None-Match: *` guard against overwriting.',
        params,
        response: { 200: solutionSummarySchema, 201: solutionSummarySchema },
      },
    },
    async (request, reply) => {
      const { caller, headers } = request;
      const text = decodeText(bytesOf(request));
      const read = readDefinition(text, sandbox);
      const { name, org = caller.org } = read.definition;
      if (name !== request.params.solution) {
        throw new Problem(400, `The definition is named "${name}", but is being saved as "${request.params.solution}"`);
      }
      if (org !== caller.org) {
        throw new Problem(403, `The definition names organisation ${org}, but you are in organisation ${caller.org}`);
      }
      const isAdmin = caller.role === 'Admin';
      const { summary, created } = await define(runtime, caller, {
        ...read,
        text,
        isAdmin,
        expected: expectedRevisionOf(headers),
      });
      return reply
        .code(created ? 201 : 200)
        .header('etag', `"${summary.revision}"`)
        .send(summary);
    }
  );

  api.get(
    SOLUTION,
    {
      schema: {
        ...operation('Viewer', 'Get a definition, as JSON or, with Accept: application/yaml, as it was written'),
        params,
      },
    },
    async (request, reply) => {
      const { text, source, revision } = (await hostedOf(services, request)).record;
      reply.header('etag', `"${revision}"`);
      return request.headers.accept?.includes('yaml')
        ? reply.type('application/yaml').send(yamlOf(text, source))
        : source;
    }
  );

  api.get(
    `${SOLUTION}/source`,
    {
      schema: {
        ...operation('Viewer', "Get a solution's summary and its YAML"),
        params,
        response: { 200: solutionTextSchema },
      },
    },
    async (request) => {
      const { summary, record } = await hostedOf(services, request);
      return { ...summary, yaml: yamlOf(record.text, record.source) };
    }
  );

  api.delete(
    SOLUTION,
    {
      schema: {
        ...operation('Editor', 'Delete a solution that has no open sessions, with its results'),
        params,
        response: { 204: z.undefined() },
      },
    },
    async ({ caller: { org }, params: { solution } }, reply) => {
      await deleteSolution(runtime, org, solution, (file) => provisioning.backs(org, solution, file));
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
        streams.map((stream) => statusOf(stream, hosted.isPaused(stream))),
        request.query
      );
    }
  );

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
      const entries = readActivity(
        store,
        await hostedOf(services, request),
        { newestFirst: true, before: numberOf(cursor) },
        clock.nowMs()
      );
      const { items, next } = await takePage(entries, limit, ({ activity }) => activity.id);
      return { items: items.map(({ activity }) => activity), next };
    }
  );

  api.post(
    '/v1/try',
    {
      bodyLimit: LARGEST_BODY_BYTES,
      schema: {
        ...operation('Editor', 'Run a sample through a draft, storing nothing'),
        body: trialRequestSchema,
        response: { 200: trialSchema },
      },
    },
    async ({ caller, body }) => {
      const { definition } = readDefinition(body.definition, sandbox);
      const saved = (await runtime.state()).find(caller.org, definition.name);
      if (caller.role !== 'Admin') {
        refusePrivilegedChange(saved, definition);
      }
      return tryDraft(runtime.context, definition, saved, body);
    }
  );
};
