import type { Query, QueryType } from '../model/query/query';
import type { Solution } from '../solution/solution';

import { OpenSessions } from './sessions';
import { canHave, EVENT_COUNT, resultShape, type Shape } from './shape';
import { resultRangeOf } from './steps';
import type { QueryContext } from './view';

/** A query on one stream's sessions or results. */
type StreamQuery = Extract<Query, { stream: string }>;

interface Source {
  queryType: QueryType;
  stream: string;
  function?: string | undefined;
}

const OF_SESSIONS: readonly QueryType[] = ['sessions', 'sessionValues', 'periodSoFar'];

/** Such a query sees an aggregator's own fields, and none that a later function sets. */
export function readsSessions(queryType: QueryType): boolean {
  return OF_SESSIONS.includes(queryType);
}

export function sourceShape(solution: Solution, { queryType, stream, function: name }: Source): Shape {
  return readsSessions(queryType)
    ? new OpenSessions(solution.stream(stream), [], name).shape
    : resultShape(solution, stream);
}

/** The fields that a query's source is known to have without reading it, its group's first. */
export function knownFields(solution: Solution, source: Source): string[] {
  const { groupBy, values, origins, others } = sourceShape(solution, source);
  if (readsSessions(source.queryType)) {
    return [...new Set([...groupBy, ...values, EVENT_COUNT])];
  }
  const seen = others === 'event' ? solution.stream(source.stream).record.fields : [];
  return [...new Set([...groupBy, ...origins.keys(), ...seen])];
}

/** Those of the fields that the source has. Where its definition cannot tell, as for a script, the range's results do. */
export async function fieldsAmong(
  fields: readonly string[],
  query: StreamQuery,
  context: QueryContext
): Promise<string[]> {
  const solution = context.engine.solution(query.solution);
  const shape = sourceShape(solution.core, query);
  const found = new Set(knownFields(solution.core, query));
  let sought = readsSessions(query.queryType)
    ? []
    : fields.filter((field) => !found.has(field) && canHave(shape, field));

  const stored = sought.length > 0 ? await solution.results(query.stream) : undefined;
  for await (const { block, rows } of stored?.scan(resultRangeOf(context)) ?? []) {
    block.decode(rows.length > 0 ? sought : []);
    const isGiven = (field: string): boolean => rows.some((row) => (block.column(field).value(row) ?? null) !== null);
    sought.filter(isGiven).forEach((field) => found.add(field));
    sought = sought.filter((field) => !found.has(field));
    if (sought.length === 0) {
      break;
    }
  }
  return fields.filter((field) => found.has(field));
}
