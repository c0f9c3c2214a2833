import type { StreamResult } from '../../results/result';
import { nanosToMs } from '../../time/instant';
import { fieldReader } from '../../values/fields';
import type { Fields } from '../../values/value';
import type { Field, Frame, Notice } from '../../model/query/frames';
import { MAX_COLUMNS } from '../../model/query/limits';
import { takesAll } from '../../model/query/parts';
import type { Query } from '../../model/query/query';
import { Filters, textOf } from '../filters';
import { cutNotices, tableFrames, textColumn, timeColumn, valueColumn } from '../frames/table';
import { Newest } from '../reduce/newest';
import { Wholes } from '../reduce/wholes';
import { counted } from '../refusals';
import { checkFields, resultShape, type Shape } from '../shape';
import type { Context } from '../view';

const META_COLUMNS = ['meta.end', 'meta.count', 'meta.reason', 'meta.late', 'meta.parts'];
const META_TIMES = ['meta.start', 'meta.end', 'meta.firstEventAt', 'meta.lastEventAt'];

export async function results(query: Query<'results'>, context: Context): Promise<Frame[]> {
  const { limit, columns } = query;
  const shape = resultShape(context.engine.solution(query.solution).core, query.stream);
  const chosen = takesAll(columns) ? undefined : [...new Set(columns)];
  checkFields(shape, chosen ?? []);

  const found = await newestResults(query, shape, context);
  const shown = found.slice(0, limit);
  const rows: Fields[] = [];
  await context.pacer.each(shown, ({ data }) => rows.push(data));
  const names = chosen ?? namesIn(rows, shape);
  const timeName = names.includes('time') ? 'meta.time' : 'time';
  const times = shown.map(({ time }) => nanosToMs(time));

  const text = `Showing the newest ${counted(limit)} results. The time range has more.`;
  const notices: Notice[] = found.length > limit ? [{ severity: 'warning', text }] : [];
  const fields = [timeColumn(timeName, times)];
  await context.pacer.each(names.slice(0, MAX_COLUMNS), (name) => fields.push(columnOf(name, rows, shape)));
  return tableFrames('results', fields, [...notices, ...cutNotices('first', MAX_COLUMNS, names.length, 'columns')]);
}

/** One more than the limit, if there are more. */
async function newestResults(query: Query<'results'>, shape: Shape, context: Context): Promise<StreamResult[]> {
  const { engine, pacer, from, to } = context;
  const filters = new Filters(query.filters, shape);
  const newest = new Newest(query.limit + 1, query.combine);
  const wholes = query.combine && filters.testValues ? new Wholes() : undefined;
  const add = (result: StreamResult): void => {
    if (filters.passesValues(result)) {
      newest.add(result);
    }
  };

  await pacer.eachInBlocks(
    engine.solution(query.solution).results(query.stream, { fromMs: from, toMs: to }),
    (result) => {
      if (filters.passesGroup(result) && !wholes?.gather(result)) {
        add(result);
      }
    }
  );
  await pacer.each(wholes?.combined() ?? [], add);

  const found: StreamResult[] = [];
  await pacer.each(newest.results(), (result) => found.push(result));
  return found;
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
  return [...names, ...META_COLUMNS.filter(isGiven)];
}

function columnOf(name: string, rows: readonly Fields[], { others, groupBy, isMissing }: Shape): Field {
  const cells = rows.map(fieldReader(name));
  if (others !== 'event' && META_TIMES.includes(name)) {
    return timeColumn(
      name,
      cells.map((cell) => (cell ? Date.parse(textOf(cell)) : null))
    );
  }
  return groupBy.includes(name) ? textColumn(name, cells) : valueColumn(name, cells, isMissing);
}
