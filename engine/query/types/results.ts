import { Problem } from '../../model/api/problem';
import type { Field, Frame, Notice } from '../../model/query/frames';
import { MAX_COLUMNS, MAX_TABLE_LENGTH } from '../../model/query/limits';
import { takesAll } from '../../model/query/parts';
import type { Query } from '../../model/query/query';
import { parsedBytes } from '../../results/allowance';
import type { ResultRows } from '../../results/block/block';
import { rangeOf } from '../../results/filter';
import type { StreamResult } from '../../results/result';
import { jsonOf } from '../../results/storage';
import { nanosToMs } from '../../time/instant';
import { fieldReader } from '../../values/fields';
import type { Fields } from '../../values/value';
import { Doubts } from '../doubts/doubts';
import { stillOpenNotices } from '../doubts/still-open';
import { Filters, textOf } from '../filters';
import { cutNotices, filterColumn, tableFrames, timeColumn, valueColumn } from '../frames/table';
import { Newest } from '../reduce/newest';
import { counted } from '../refusals';
import { checkFields, resultShape, type Shape } from '../shape';
import { resultsIn } from '../sliding';
import { resultRangeOf } from '../steps';
import type { QueryContext, ResultsView } from '../view';

const CELL_BYTES = 16;
const FIRST_STRETCH = 250;

const META_COLUMNS = ['meta.end', 'meta.count', 'meta.reason', 'meta.late', 'meta.parts', 'meta.partial'];
const META_TIMES = ['meta.start', 'meta.end', 'meta.firstEventAt', 'meta.lastEventAt'];

export async function results(query: Query<'results'>, context: QueryContext): Promise<Frame[]> {
  const { limit, columns } = query;
  const solution = context.engine.solution(query.solution);
  const shape = resultShape(solution.core, query.stream);
  const chosen = takesAll(columns) ? undefined : [...new Set(columns)];
  checkFields(shape, chosen ?? []);

  const { stored, from, to } = await resultsIn(solution, query.stream, shape, context);
  const filters = new Filters(query.filters, shape);
  const values = shape.values.filter((field) => chosen?.includes(field) ?? true);
  const methods = values.map((field) => ({ field, method: 'single' as const }));
  const doubts = new Doubts(
    { shape, methods, labels: shape.groupBy, filters, pointOf: (timeMs) => timeMs, isTable: true },
    { solution, stream: query.stream, range: resultRangeOf({ from, to }) },
    context
  );
  const found = await newestResults(stored, query, { filters, doubts }, { ...context, from, to });
  const loaded = await load(stored, found.slice(0, limit), filters, context);
  const shown = loaded.slice(0, limit);
  const rows = shown.map(({ data }) => data);
  const names = chosen ?? namesIn(rows, shape);
  const timeName = names.includes('time') ? 'meta.time' : 'time';
  const times = shown.map(({ time }) => nanosToMs(time));

  const text = `Showing the newest ${counted(limit)} results. The time range has more.`;
  const isCut = Math.max(found.length, loaded.length) > limit;
  await doubts.survey(stored, resultRangeOf({ from: isCut ? (times.at(-1) ?? from) : from, to }));
  const notices: Notice[] = [
    ...(isCut ? [{ severity: 'warning', text } as const] : []),
    ...(await doubts.judge()),
    ...(await stillOpenNotices(query, shape, doubts.seenToMs, context)),
  ];
  context.memory.take(rows.length * Math.min(names.length, MAX_COLUMNS) * CELL_BYTES);
  const fields = [timeColumn(timeName, times)];
  await context.pacer.each(names.slice(0, MAX_COLUMNS), (name) => fields.push(columnOf(name, rows, shape)));
  return tableFrames('results', fields, [...notices, ...cutNotices('first', MAX_COLUMNS, names.length, 'columns')]);
}

/** The numbers of each one's parts, newest first. One more than the limit, if there are more. */
async function newestResults(
  stored: ResultsView,
  query: Query<'results'>,
  { filters, doubts }: { filters: Filters; doubts: Doubts },
  { from, to, memory }: QueryContext
): Promise<number[][]> {
  const newest = new Newest(query.limit + 1, memory);
  if (!(query.combine && filters.testValues)) {
    // The last to be released are mostly the newest, and once those are known, older blocks are not even read.
    for (let upTo = stored.end, stretch = FIRST_STRETCH; upTo > 0; upTo -= stretch, stretch *= 2) {
      const range = rangeOf(Math.max(from, newest.oldestMs), to);
      for await (const { block, rows } of stored.scan(range, Math.max(0, upTo - stretch), upTo)) {
        doubts.glance({ block, rows });
        block.decode(rows.length > 0 ? filters.fields : []);
        newest.addRows(block, filters.passing(block, rows), query.combine);
      }
    }
    return newest.wholes();
  }

  const select = ({ block, rows }: ResultRows): Int32Array => {
    doubts.glance({ block, rows });
    return filters.passingGroup(block, rows);
  };
  for await (const wholes of stored.wholes(rangeOf(from, to), select)) {
    let place = 0;
    for await (const some of stored.joined(wholes, () => true)) {
      for (const unlike of some) {
        const parts = wholes[place++] as number[];
        const whole = unlike.find((each) => filters.passesValues(each));
        if (whole) {
          newest.addWhole(whole, parts);
        }
      }
    }
  }
  return newest.wholes();
}

async function load(
  stored: ResultsView,
  wholes: number[][],
  filters: Filters,
  { memory, pacer }: QueryContext
): Promise<StreamResult[]> {
  const shown: StreamResult[] = [];
  let length = 0;
  for await (const some of stored.joined(wholes)) {
    await pacer.each(some.flat(), (whole) => {
      if (filters.passesValues(whole)) {
        const json = jsonOf(whole);
        if ((length += json.length) > MAX_TABLE_LENGTH) {
          throw new Problem(422, `The rows take more than ${MAX_TABLE_LENGTH / 2 ** 20} MiB. Lower the limit of rows`);
        }
        // Its cells are held as text as well, and then as the answer.
        memory.take(parsedBytes(json) + 3 * json.length);
        shown.push({ data: whole.data, time: whole.time });
      }
    });
  }
  return shown;
}

/** Every field that any row has. Of `meta`, only what tells one row from another. */
function namesIn(rows: readonly Fields[], { others, groupBy, values }: Shape): string[] {
  const names = new Set([...groupBy, ...values.filter((name) => !META_COLUMNS.includes(name))]);
  rows.forEach((row) => Object.keys(row).forEach((name) => names.add(name)));
  if (others === 'event') {
    return [...names];
  }
  names.delete('meta');
  const isGiven = (name: string): boolean => rows.some((row) => fieldReader(name)(row) !== undefined);
  const isRevised = rows.some((row) => Number(fieldReader('meta.revision')(row)) > 1);
  return [...names, ...META_COLUMNS.filter(isGiven), ...(isRevised ? ['meta.revision'] : [])];
}

function columnOf(name: string, rows: readonly Fields[], { others, groupBy, isMissing }: Shape): Field {
  const cells = rows.map(fieldReader(name));
  if (others !== 'event' && META_TIMES.includes(name)) {
    return timeColumn(
      name,
      cells.map((cell) => (cell ? Date.parse(textOf(cell)) : null))
    );
  }
  const column = groupBy.includes(name) ? undefined : valueColumn(name, cells, isMissing);
  // A double may differ from the exact number that a filter would be compared with.
  return column && column.type !== 'string' ? column : filterColumn(name, cells);
}
