import { Readable } from 'node:stream';

import type { z } from 'zod';

import type { StreamResult } from '../../results/result';
import { jsonOf } from '../../results/storage';
import { parseInstant } from '../../time/instant';
import { CsvColumns } from '../../formats/export';
import { CONTENT_TYPES } from '../../decode/format';
import { pageSchema } from '../../model/api/common';
import { exportQuerySchema, resultQuerySchema, resultSchema } from '../../model/api/results';
import { type ResultFilter, type ResultPage, StoredResults } from '../../services/results/results';
import { groupOf } from '../bodies';
import { numberOf } from '../paging';
import { type Routes, STREAM, hostedOf, operation, streamParams } from '../route';

/** Each page of wholes reads their periods again, so an export takes them in few, large pages. */
const EXPORT_PAGE = { plain: 5000, combined: 100_000 };

type Selection = Pick<z.output<typeof resultQuerySchema>, 'from' | 'to' | 'group' | 'combine'>;

/** Checks the selection, and returns the function that reads its pages. */
function pagerOf(
  stored: StoredResults,
  { from, to, group, combine }: Selection
): (after: number, limit: number) => Promise<ResultPage> {
  const filter: ResultFilter = {
    from: from === undefined ? undefined : parseInstant(from),
    to: to === undefined ? undefined : parseInstant(to),
    group: groupOf(group),
  };
  return (after, limit) =>
    combine === 'true' ? stored.combinedPage(filter, after, limit) : stored.page(filter, after, limit);
}

type Pages = () => AsyncIterable<StreamResult[]>;

function pagesOf(stored: StoredResults, selection: Selection): Pages {
  const pageAfter = pagerOf(stored, selection);
  const limit = selection.combine === 'true' ? EXPORT_PAGE.combined : EXPORT_PAGE.plain;
  return async function* () {
    for (let after = 0; after < stored.end;) {
      const { results, cursor } = await pageAfter(after, limit);
      yield results;
      after = cursor;
    }
  };
}

async function* ndjsonOf(pages: Pages): AsyncGenerator<string> {
  for await (const results of pages()) {
    yield results.map((result) => `${jsonOf(result)}\n`).join('');
  }
}

/** Reads the results twice, since the header must name the fields of them all. */
async function* csvOf(pages: Pages): AsyncGenerator<string> {
  const columns = new CsvColumns();
  for await (const results of pages()) {
    columns.learn(results.map(({ data }) => data));
  }
  // The byte order mark is how Excel knows that a file is UTF-8.
  yield `\uFEFF${columns.header()}`;
  for await (const results of pages()) {
    yield columns.lines(results.map(({ data }) => data));
  }
}

export const resultRoutes: Routes = (api, services) => {
  const { store } = services.runtime.context;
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
    async (request, reply) => {
      const { query } = request;
      const stored = new StoredResults(store, await hostedOf(services, request), request.params.stream);
      const { results, cursor } = await pagerOf(stored, query)(numberOf(query.cursor) ?? 0, query.limit);
      const next = query.combine === 'true' && cursor >= stored.end ? null : String(cursor);
      // Results are stored as JSON, so the page is put together without parsing them.
      const page = `{"items":[${results.map(jsonOf).join()}],"next":${JSON.stringify(next)}}`;
      return reply.type(CONTENT_TYPES.json).send(page as never);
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
    async (request, reply) => {
      const { format } = request.query;
      const { stream } = request.params;
      const pages = pagesOf(new StoredResults(store, await hostedOf(services, request), stream), request.query);
      return reply
        .type(`${CONTENT_TYPES[format]}; charset=utf-8`)
        .header('content-disposition', `attachment; filename*=UTF-8''${encodeURIComponent(stream)}.${format}`)
        .send(Readable.from(format === 'csv' ? csvOf(pages) : ndjsonOf(pages), { objectMode: false }));
    }
  );
};
