import { z } from 'zod';

import { CONTENT_TYPES } from '../../decode/format';
import { pageQuerySchema, pageSchema } from '../../model/api/common';
import {
  EXPORT_HEADERS,
  exportQuerySchema,
  resultPageSchema,
  resultQuerySchema,
  revisionSchema,
} from '../../model/api/results';
import { resultShape } from '../../query/shape';
import { ResultSearch } from '../../results/search';
import type { ResultSelection } from '../../services/results/lines';
import { type OpenCount, openSessionsOf } from '../../services/results/open-sessions';
import { type ReadContext, type ScanOptions, StoredResults } from '../../services/results/results';
import { parseInstantIn } from '../../time/zoned';
import { sendRead } from '../answers';
import { groupOf } from '../bodies';
import { downloadHeaders } from '../downloads';
import { numberOf } from '../paging';
import { type Caller, type Routes, STREAM, type Services, hostedOf, operation, streamParams } from '../route';

import { EXPORTERS, pageOf, placeOf, revisionPageOf } from './results-answers';

const JSON_HEADERS = { 'content-type': `${CONTENT_TYPES.json}; charset=utf-8` };

interface ResultsRequest {
  caller: Caller;
  params: z.output<typeof streamParams>;
  query: Omit<z.output<typeof exportQuerySchema>, 'format'>;
}

async function openResults(
  services: Services,
  read: ReadContext,
  request: ResultsRequest,
  options: ScanOptions = {}
): Promise<{ stored: StoredResults; selection: ResultSelection; open: OpenCount }> {
  const { from, to, group, search, combine, withdrawn } = request.query;
  const { stream } = request.params;
  const hosted = await hostedOf(services, request);
  const { zone } = hosted.solution.stream(stream).definition.time;
  const selection: ResultSelection = {
    from: from === undefined ? undefined : parseInstantIn(zone, from),
    to: to === undefined ? undefined : parseInstantIn(zone, to),
    group: groupOf(group),
    search: ResultSearch.of(search, resultShape(hosted.solution, stream).groupBy),
    shows: combine === undefined ? 'current' : combine === 'true' ? 'combined' : 'revisions',
  };
  const open = await openSessionsOf(hosted, stream, selection, read.pacer);
  // What has been released meanwhile is in the store once the solution can be read again.
  const settled = await hostedOf(services, request);
  const stored = await StoredResults.open(read, settled, stream, { ...options, withWithdrawn: withdrawn === 'true' });
  return { stored, selection, open };
}

export const resultRoutes: Routes = (api, services) => {
  const { context } = services.runtime;
  const params = streamParams;

  api.get(
    `${STREAM}/results`,
    {
      schema: {
        ...operation('Viewer', 'List the current results in release order'),
        description:
          '`next` also fetches the results, revisions and withdrawals that are released later, so the list ends when `more` is false. With `combine=true` or `order=desc`, `next` is then null.',
        params,
        querystring: resultQuerySchema,
        response: { 200: resultPageSchema },
      },
    },
    (request, reply) => {
      const { query, caller } = request;
      const page = { org: caller.org, lane: 'pages', purpose: 'This page', headers: JSON_HEADERS } as const;
      return sendRead(context, reply, page, async (read) => {
        const place = placeOf(query.cursor);
        const newestFirst = query.order === 'desc';
        // Such a list does not follow the stream, and shows each result once only if its revision stays the same.
        const revisedUpTo = newestFirst || query.combine === 'true' ? place.listedUpTo : undefined;
        const { stored, selection, open } = await openResults(services, read, request, { isPage: true, revisedUpTo });
        return pageOf(stored, selection, place, { limit: query.limit, newestFirst }, open);
      });
    }
  );

  api.get(
    `${STREAM}/results/export`,
    {
      schema: {
        ...operation('Viewer', 'Download every result that matches, as CSV, NDJSON or Parquet'),
        description: `The header \`${EXPORT_HEADERS.openSessions}\` says how many sessions of its periods are still open, and \`${EXPORT_HEADERS.zone}\` the stream's zone.`,
        params,
        querystring: exportQuerySchema,
      },
    },
    (request, reply) => {
      const { query, caller } = request;
      const headers = downloadHeaders(request.params.stream, query.format);
      const file = { org: caller.org, lane: 'exports', purpose: 'This export', headers } as const;
      return sendRead(context, reply, file, async (read) => {
        const { stored, selection, open } = await openResults(services, read, request);
        headers[EXPORT_HEADERS.zone] = stored.stream.definition.time.zone;
        if (open.total !== null) {
          headers[EXPORT_HEADERS.openSessions] = String(open.total);
        }
        return EXPORTERS[query.format](stored, selection);
      });
    }
  );

  api.get(
    `${STREAM}/results/:key/revisions`,
    {
      schema: {
        ...operation('Viewer', 'List the revisions of one result, oldest first'),
        params: params.extend({ key: z.string().describe('Its `meta.key`.') }),
        querystring: pageQuerySchema,
        response: { 200: pageSchema(revisionSchema) },
      },
    },
    (request, reply) => {
      const { query, caller } = request;
      const { stream, key } = request.params;
      const page = { org: caller.org, lane: 'pages', purpose: 'This page', headers: JSON_HEADERS } as const;
      return sendRead(context, reply, page, async (read) => {
        const stored = await StoredResults.open(read, await hostedOf(services, request), stream);
        return revisionPageOf(stored, key, numberOf(query.cursor) ?? 0, query.limit);
      });
    }
  );
};
