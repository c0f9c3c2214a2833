import type { IncomingHttpHeaders } from 'node:http';

import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';

import { MAX_DEFINITION_BYTES } from '../../decode/limits';
import { decodeText } from '../../decode/text';
import { readDefinition, yamlOf } from '../../formats/definition';
import { pageQuerySchema, pageSchema } from '../../model/api/common';
import {
  type EditOptions,
  type PastDefinition,
  editOptionsSchema,
  editPlanSchema,
  pastDefinitionSchema,
  pastDefinitionTextSchema,
  rollbackRequestSchema,
  sourceRequestSchema,
} from '../../model/api/edits';
import { Problem } from '../../model/api/problem';
import { solutionSummarySchema, solutionTextSchema } from '../../model/api/solutions';
import type { SolutionRecord } from '../../partition/hosted';
import { exportSolution } from '../../services/definitions/export';
import { LARGEST_SOURCE_BYTES, tableFilesOf } from '../../services/definitions/tables';
import type { EditRequest } from '../../services/edits/edit';
import { definitionAt, pastDefinitionOf, readDefinitions } from '../../services/edits/history';
import { revealUrls } from '../../services/secrets/urls';
import { bytesOf } from '../bodies';
import { downloadHeaders } from '../downloads';
import { numberOf, takePage } from '../paging';
import { type Caller, type Routes, SOLUTION, hostedOf, operation, solutionParams } from '../route';

const EDITING = {
  description:
    '`If-Match` and `If-None-Match: *` guard against overwriting. An edit that would lose something, or that open sessions block, gets 409 with its `plan`.',
  params: solutionParams,
  querystring: editOptionsSchema,
  response: { 200: z.union([solutionSummarySchema, editPlanSchema]), 201: solutionSummarySchema },
};

type Written = Pick<SolutionRecord, 'text' | 'source'>;

type EditCall = Pick<FastifyRequest, 'caller' | 'headers'> & { params: { solution: string }; query: EditOptions };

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

export const definitionRoutes: Routes = (api, services) => {
  const { store, sandbox, keys } = services.runtime.context;
  const params = solutionParams;

  /** Only an Admin reads the whole URL of a webhook. */
  const shownTo = ({ role }: Caller, current: SolutionRecord, record = current): Written =>
    role === 'Admin' ? revealUrls(keys, current, record.text) : record;

  const save = async (
    { caller, headers, params: { solution }, query: { dryRun, allowLoss, flush } }: EditCall,
    reply: FastifyReply,
    given: Pick<EditRequest, 'text' | 'tables' | 'restores'>
  ): Promise<never> => {
    const read = readDefinition(given.text, sandbox);
    const { name, org = caller.org } = read.definition;
    if (name !== solution) {
      throw new Problem(400, `The definition is named "${name}", but is being saved as "${solution}"`);
    }
    if (org !== caller.org) {
      throw new Problem(403, `The definition names organisation ${org}, but you are in organisation ${caller.org}`);
    }
    const { plan, summary, created } = await services.edit(caller, {
      ...read,
      ...given,
      dryRun,
      flush,
      allows: () => allowLoss,
      isAdmin: caller.role === 'Admin',
      expected: expectedRevisionOf(headers),
    });
    if (!dryRun) {
      reply.code(created ? 201 : 200).header('etag', `"${summary.revision}"`);
    }
    return reply.send(dryRun ? plan : summary) as never;
  };

  api.put(
    SOLUTION,
    {
      config: { rawBody: true },
      bodyLimit: MAX_DEFINITION_BYTES,
      schema: { ...operation('Editor', 'Create or change a solution, from a body of YAML or JSON'), ...EDITING },
    },
    (request, reply) => save(request, reply, { text: decodeText(bytesOf(request)), tables: [] })
  );

  api.put(
    `${SOLUTION}/source`,
    {
      bodyLimit: LARGEST_SOURCE_BYTES,
      schema: {
        ...operation('Editor', 'Create or change a solution and its tables, in one commit'),
        ...EDITING,
        body: sourceRequestSchema,
      },
    },
    (request, reply) => {
      const { yaml, tables } = request.body;
      return save(request, reply, { text: decodeText(Buffer.from(yaml)), tables: tableFilesOf(tables) });
    }
  );

  api.post(
    `${SOLUTION}/rollback`,
    {
      schema: {
        ...operation('Editor', 'Save an earlier definition again, as the next revision'),
        ...EDITING,
        body: rollbackRequestSchema,
      },
    },
    async (request, reply) => {
      const restores = await definitionAt(store, await hostedOf(services, request), request.body.to);
      return save(request, reply, { text: restores.text, tables: [], restores });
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
      const { record } = await hostedOf(services, request);
      reply.header('etag', `"${record.revision}"`);
      const shown = shownTo(request.caller, record);
      return request.headers.accept?.includes('yaml')
        ? reply.type('application/yaml').send(yamlOf(shown))
        : shown.source;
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
      return { ...summary, yaml: yamlOf(shownTo(request.caller, record)) };
    }
  );

  api.get(
    `${SOLUTION}/export`,
    {
      schema: {
        ...operation('Viewer', 'Download the definition and its tables, as a zip of a folder of solutions'),
        description: "It holds no secrets: an output's URL is a placeholder, for an Admin too.",
        params,
      },
    },
    async (request, reply) => {
      const zip = await exportSolution(services.runtime.context, await hostedOf(services, request));
      return reply.headers(downloadHeaders(request.params.solution, 'zip')).send(zip);
    }
  );

  api.get(
    `${SOLUTION}/history`,
    {
      schema: {
        ...operation('Viewer', 'List the revisions of a definition, newest first'),
        params,
        querystring: pageQuerySchema,
        response: { 200: pageSchema(pastDefinitionSchema) },
      },
    },
    async (request) => {
      const { limit, cursor } = request.query;
      const hosted = await hostedOf(services, request);
      const revisions = async function* (): AsyncGenerator<PastDefinition> {
        for await (const record of readDefinitions(store, hosted, numberOf(cursor))) {
          yield pastDefinitionOf(record);
        }
      };
      return takePage(revisions(), limit, ({ revision }) => revision);
    }
  );

  api.get(
    `${SOLUTION}/history/:revision`,
    {
      schema: {
        ...operation('Viewer', 'Get one revision of a definition'),
        params: params.extend({ revision: z.coerce.number<number>().int().positive() }),
        response: { 200: pastDefinitionTextSchema },
      },
    },
    async (request) => {
      const hosted = await hostedOf(services, request);
      const record = await definitionAt(store, hosted, request.params.revision);
      return { ...pastDefinitionOf(record), yaml: yamlOf(shownTo(request.caller, hosted.record, record)) };
    }
  );
};
