import { MAX_ROWS } from '../../model/query/limits';
import type { Filter } from '../../model/query/parts';
import { rangeOf } from '../../results/filter';
import type { Stream } from '../../streams/stream';
import { fieldReader } from '../../values/fields';
import { chooser, Filters, textOf } from '../filters';
import type { ChosenNodes } from '../nodes';
import { aggregatorSteps, OpenSessions } from '../sessions';
import { canHave, resultShape, type Shape, sessionShape } from '../shape';
import type { QueryContext, SolutionView } from '../view';

import type { Add } from './entries';

interface Wanted {
  field: string;
  filters: readonly Filter[];
  /** The aggregators whose sessions count; by default all. */
  functions: readonly string[];
}

/** The values of a field in a stream's open sessions, and in its results of the time range. */
export async function listValues(
  solution: SolutionView,
  stream: Stream,
  { field, filters, functions }: Wanted,
  add: Add,
  { pacer, from, to }: QueryContext
): Promise<void> {
  const read = fieldReader(field);
  const fields = [field, ...filters.map((filter) => filter.field)];
  const hasFields = (shape: Shape): boolean => fields.every((name) => canHave(shape, name));
  const takesFunction = chooser(functions);

  for (const { name, definition } of aggregatorSteps(stream)) {
    if (takesFunction(name) && hasFields(sessionShape(stream.definition, definition))) {
      const sessions = new OpenSessions(stream, filters, name, solution.elsewhere);
      const { grouping } = sessions.aggregator;
      const needsValues = sessions.filters.testValues || !grouping.fields.includes(field);
      await sessions.each(pacer, (session) => {
        const data = needsValues ? sessions.dataOf(session) : grouping.groupOf(session.key);
        if (sessions.filters.passesValues({ data })) {
          add(textOf(read(data)));
        }
      });
    }
  }
  const shape = resultShape(solution.core, stream.name);
  if (hasFields(shape)) {
    const chosen = new Filters(filters, shape);
    for await (const { block, rows } of (await solution.results(stream.name)).scan(rangeOf(from, to))) {
      block.decode(rows.length > 0 ? [field, ...chosen.fields] : []);
      chosen.passing(block, rows).forEach((row) => add(textOf(block.column(field).value(row))));
    }
  }
}

/** One more than fits is read too, if there is one, so that the list is known to be cut. */
export async function listNodes(
  nodes: ChosenNodes,
  add: Add,
  search: string | undefined,
  by: 'key' | 'id' = 'key'
): Promise<void> {
  const { items, next } = await nodes.page({ limit: MAX_ROWS, search });
  const more = next === null ? [] : (await nodes.page({ limit: 1, search }, next)).items;
  [...items, ...more].filter((node) => nodes.passes(node)).forEach((node) => add(node[by], node.label));
}
