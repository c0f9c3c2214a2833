import type { Field, Frame } from '../../model/query/frames';
import type { Query } from '../../model/query/query';
import type { Session } from '../../sessions/table/session';
import { shownTimeoutMs } from '../../sessions/views';
import { nanosToMs } from '../../time/instant';
import { compareValues } from '../../values/numbers';
import { Top } from '../../values/top';
import type { Value } from '../../values/value';
import { cutNotices, filterColumn, tableFrames, textColumn, timeColumn, valueColumn } from '../frames/table';
import { sessionLink } from '../links';
import { secondsSince } from '../metrics/readings';
import { findNamed } from '../refusals';
import { OpenSessions } from '../sessions';
import { EVENT_COUNT } from '../shape';
import type { QueryContext } from '../view';

interface Column {
  name: string;
  read(session: Session): Value;
  field(name: string, cells: Value[]): Field;
}

export async function sessions(query: Query<'sessions'>, { engine, nowMs, pacer }: QueryContext): Promise<Frame[]> {
  const { solution, stream, limit } = query;
  const { core, elsewhere, load } = engine.solution(solution);
  const open = new OpenSessions(core.stream(stream), query.filters, query.function, elsewhere);
  const columns = sessionColumns(open, { solution, stream }, nowMs);

  const direction = query.sort.startsWith('-') ? -1 : 1;
  const sortBy = findNamed('column', direction < 0 ? query.sort.slice(1) : query.sort, columns);
  const best = new Top<{ session: Session; value: Value }>(
    limit,
    (one, other) => direction * (compareValues(one.value, other.value) || one.session.id - other.session.id)
  );
  await open.eachWithValues({ pacer, nowMs }, load, (session) => {
    if (!open.filters.testValues || open.filters.passesValues({ data: open.dataOf(session) })) {
      best.offer({ session, value: sortBy.read(session) });
    }
  });

  const rows: Value[][] = [];
  await pacer.each(
    best.items(),
    ({ session }) => session.isOpen && rows.push(columns.map(({ read }) => read(session)))
  );
  const closed = best.items().length - rows.length;
  const fields = columns.map(({ name, field }, index) =>
    field(
      name,
      rows.map((row) => row[index] ?? null)
    )
  );
  return tableFrames('sessions', fields, cutNotices('first', rows.length, best.total - closed, 'sessions'));
}

export function sessionColumns(
  open: OpenSessions,
  source: { solution: string; stream: string },
  nowMs: number
): Column[] {
  const link = sessionLink({ ...source, function: open.step.name });
  const { aggregator, shape } = open;
  const own = [
    ...shape.groupBy.map((name): Column => ({
      name,
      read: ({ key }) => aggregator.grouping.valuesOf(key)[aggregator.grouping.fields.indexOf(name)] ?? null,
      field: filterColumn,
    })),
    ...shape.values
      .filter((name) => name !== EVENT_COUNT)
      .map((name): Column => ({ name, read: (session) => open.measure(session, name), field: valueColumn })),
  ];
  const time = (name: string, read: (session: Session) => number): Column => ({
    name,
    read: (session) => (Number.isFinite(read(session)) ? Math.floor(read(session)) : null),
    field: (title, cells) => timeColumn(title, cells as Array<number | null>),
  });
  const common: Column[] = [
    { name: 'count', read: ({ count }) => count, field: valueColumn },
    time('start', (session) => nanosToMs(aggregator.shownBoundsOf(session).start)),
    time('end', (session) => nanosToMs(aggregator.shownBoundsOf(session).end)),
    time('createdAt', ({ createdAtMs }) => createdAtMs),
    time('updatedAt', ({ updatedAtMs }) => updatedAtMs),
    time('timeoutAt', (session) => shownTimeoutMs(aggregator, session, nowMs)),
    {
      name: 'age',
      read: ({ createdAtMs }) => secondsSince(createdAtMs, nowMs),
      field: (name, cells) => ({ ...valueColumn(name, cells), config: { unit: 's' } }),
    },
    {
      name: 'id',
      read: (session) => aggregator.idOf(session),
      field: (name, cells) => textColumn(name, cells, { links: [link] }),
    },
  ];
  const isTaken = (name: string): boolean => own.some((column) => column.name === name);
  return [
    ...own,
    ...common.map((column) => (isTaken(column.name) ? { ...column, name: `meta.${column.name}` } : column)),
  ];
}
