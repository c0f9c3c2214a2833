import type { z } from 'zod';

import { CONTENT_TYPES } from '../../decode/format';
import { CsvExport } from '../../formats/export-lines';
import { pageSchema } from '../../model/api/common';
import { exportQuerySchema, resultQuerySchema, resultSchema } from '../../model/api/results';
import { LINE_FEED } from '../../results/block/layout';
import { type PageRequest, type ResultSelection, linesOf } from '../../services/results/lines';
import { StoredResults } from '../../services/results/results';
import { parseInstant } from '../../time/instant';
import { type Pieces, sendRead } from '../answers';
import { groupOf } from '../bodies';
import { numberOf } from '../paging';
import { type Routes, STREAM, hostedOf, operation, streamParams } from '../route';

const COMMA = 0x2c;

/** What a column of a CSV file takes while the header is gathered. */
const COLUMN_BYTES = 1000;

function selectionOf({
  from,
  to,
  group,
  combine,
}: Omit<z.output<typeof exportQuerySchema>, 'format'>): ResultSelection {
  return {
    from: from === undefined ? undefined : parseInstant(from),
    to: to === undefined ? undefined : parseInstant(to),
    group: groupOf(group),
    combine: combine === 'true',
  };
}

/** Results are stored as JSON, so the page is put together without parsing them. */
async function* pageOf(stored: StoredResults, selection: ResultSelection, page: PageRequest): Pieces {
  let [cursor, separator] = [page.after, ''];
  yield '{"items":[';
  for await (const lines of linesOf(stored, selection, page)) {
    cursor = lines.cursor;
    if (lines.bytes.length > 0) {
      const items = Buffer.from(lines.bytes.subarray(0, -1));
      for (let at = items.indexOf(LINE_FEED); at >= 0; at = items.indexOf(LINE_FEED, at)) {
        items[at] = COMMA;
      }
      yield separator;
      yield items;
      separator = ',';
    }
  }
  yield `],"next":${selection.combine && cursor >= stored.end ? null : `"${cursor}"`}}`;
}

async function* ndjsonOf(stored: StoredResults, selection: ResultSelection): Pieces {
  for await (const { bytes } of linesOf(stored, selection)) {
    yield bytes;
  }
}

/** Reads the results twice, since the header must name the fields of them all. */
async function* csvOf(stored: StoredResults, selection: ResultSelection): Pieces {
  const csv = new CsvExport();
  for await (const { bytes } of linesOf(stored, selection)) {
    const known = csv.columns.count;
    csv.learn(bytes);
    stored.context.memory.take((csv.columns.count - known) * COLUMN_BYTES);
  }
  // The byte order mark is how Excel knows that a file is UTF-8.
  yield `\uFEFF${csv.columns.header()}`;
  for await (const { bytes } of linesOf(stored, selection)) {
    yield* csv.write(bytes);
  }
}

export const resultRoutes: Routes = (api, services) => {
  const { context } = services.runtime;
  const params = streamParams;

  api.get(
    `${STREAM}/results`,
    {
      schema: {
        ...operation('Viewer', 'List results in release order'),
        description:
          '`next` also fetches results that are released later, so the list ends at an empty page. With `combine`, it ends when `next` is null.',
        params,
        querystring: resultQuerySchema,
        response: { 200: pageSchema(resultSchema) },
      },
    },
    (request, reply) => {
      const { query, caller } = request;
      const headers = { 'content-type': `${CONTENT_TYPES.json}; charset=utf-8` };
      return sendRead(
        context,
        reply,
        { org: caller.org, lane: 'pages', purpose: 'This page', headers },
        async (read) => {
          const stored = await StoredResults.open(read, await hostedOf(services, request), request.params.stream);
          return pageOf(stored, selectionOf(query), { after: numberOf(query.cursor) ?? 0, limit: query.limit });
        }
      );
    }
  );

  api.get(
    `${STREAM}/results/export`,
    {
      schema: {
        ...operation('Viewer', 'Download every result that matches, as CSV or NDJSON'),
        params,
        querystring: exportQuerySchema,
      },
    },
    (request, reply) => {
      const { query, caller } = request;
      const { stream } = request.params;
      const headers = {
        'content-type': `${CONTENT_TYPES[query.format]}; charset=utf-8`,
        'content-disposition': `attachment; filename*=UTF-8''${encodeURIComponent(stream)}.${query.format}`,
      };
      return sendRead(
        context,
        reply,
        { org: caller.org, lane: 'exports', purpose: 'This export', headers },
        async (read) => {
          const stored = await StoredResults.open(read, await hostedOf(services, request), stream);
          return (query.format === 'csv' ? csvOf : ndjsonOf)(stored, selectionOf(query));
        }
      );
    }
  );
};
