import { CsvExport } from '../../formats/export-lines';
import { MetaColumns } from '../../formats/export-meta';
import type { ExportFormat } from '../../model/api/exports';
import { Problem } from '../../model/api/problem';
import type { ResultPage } from '../../model/api/results';
import { LINE_FEED } from '../../results/block/layout';
import { MAX_PAGE_BYTES, type ResultSelection, linesOf } from '../../services/results/lines';
import type { OpenCount } from '../../services/results/open-sessions';
import type { StoredResults } from '../../services/results/results';
import { revisionsOf } from '../../services/results/revisions';
import { timestampOf } from '../../sessions/views';
import { quote } from '../../values/expect';
import type { Pieces } from '../answers';
import { COLUMN_BYTES, parquetOf, SOME_TIME } from '../downloads';
import { numberOf } from '../paging';

const COMMA = 0x2c;

/** Where a list stands. Its cursor is `after`, and until that reaches `listedUpTo`, a hyphen and that number. */
interface Place {
  after?: number | undefined;
  listedUpTo?: number | undefined;
}

export function placeOf(cursor: string | undefined): Place {
  const [, after = cursor, listedUpTo] = /^(\d+)-(\d+)$/.exec(cursor ?? '') ?? [];
  return { after: numberOf(after), listedUpTo: numberOf(listedUpTo) };
}

/** Results are stored as JSON, so the page is put together without parsing them. */
export async function* pageOf(
  stored: StoredResults,
  selection: ResultSelection,
  place: Place,
  { limit, newestFirst }: { limit: number; newestFirst: boolean },
  open: OpenCount
): Pieces {
  const isAsOfFirstPage = newestFirst || selection.shows === 'combined';
  const listedUpTo = isAsOfFirstPage ? stored.revisedUpTo : (place.listedUpTo ?? place.after ?? stored.end);
  let [cursor, separator] = [newestFirst ? Math.min(place.after ?? Infinity, listedUpTo + 1) : (place.after ?? 0), ''];
  yield '{"items":[';
  for await (const lines of linesOf(stored, selection, { after: cursor, limit, listedUpTo, newestFirst })) {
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
  const more = newestFirst ? cursor > 1 : cursor < stored.end;
  const next = isAsOfFirstPage || cursor < listedUpTo ? `${cursor}-${listedUpTo}` : String(cursor);
  const rest: Omit<ResultPage, 'items'> = {
    next: isAsOfFirstPage && !more ? null : next,
    more,
    zone: stored.stream.definition.time.zone,
    openSessions: open.total,
    openSessionsBy: open.byAggregator,
  };
  yield `],${JSON.stringify(rest).slice(1)}`;
}

export async function* revisionPageOf(stored: StoredResults, key: string, after: number, limit: number): Pieces {
  let [cursor, count, length] = [after, 0, 0];
  yield '{"items":[';
  for await (const { block, row } of revisionsOf(stored, key, after)) {
    if (count >= limit || length >= MAX_PAGE_BYTES) {
      return yield `],"next":"${cursor}"}`;
    }
    const json = block.json(row);
    const releasedAt = block.releasedMs === null ? null : timestampOf(block.releasedMs);
    yield `${count++ > 0 ? ',' : ''}{"releasedAt":${JSON.stringify(releasedAt)},"result":${json}}`;
    [cursor, length] = [block.first + row, length + json.length];
  }
  if (cursor === 0) {
    throw new Problem(
      404,
      `"${stored.stream.name}" has no result whose meta.key is ${quote(key)}. Retention may have dropped it`
    );
  }
  yield '],"next":null}';
}

async function* ndjsonOf(stored: StoredResults, selection: ResultSelection): AsyncGenerator<Buffer, void> {
  for await (const { bytes } of linesOf(stored, selection)) {
    yield bytes;
  }
}

function metaColumnsOf(
  { stream: { output, definition } }: StoredResults,
  { shows }: ResultSelection
): MetaColumns | undefined {
  return output.hasMeta ? new MetaColumns(definition.time.zone, shows === 'revisions') : undefined;
}

/** Reads the results twice, since the header must name the fields of them all. */
async function* csvOf(stored: StoredResults, selection: ResultSelection): Pieces {
  const csv = new CsvExport(metaColumnsOf(stored, selection));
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

export const EXPORTERS: Record<ExportFormat, (stored: StoredResults, selection: ResultSelection) => Pieces> = {
  csv: csvOf,
  ndjson: ndjsonOf,
  parquet(stored, selection) {
    const meta = metaColumnsOf(stored, selection);
    const last = meta && {
      meta: { start: SOME_TIME, end: SOME_TIME, firstEventAt: SOME_TIME, lastEventAt: SOME_TIME },
    };
    return parquetOf(() => ndjsonOf(stored, selection), stored.context, { meta, last });
  },
};
