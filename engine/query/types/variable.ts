import { Problem } from '../../model/api/problem';
import type { Frame, Notice } from '../../model/query/frames';
import { MAX_ROWS } from '../../model/query/limits';
import type { Query, VariableList } from '../../model/query/query';
import { rangeOf } from '../../results/filter';
import type { Stream } from '../../streams/stream';
import { fieldReader } from '../../values/fields';
import { detach } from '../../values/grouping';
import { compareValues } from '../../values/numbers';
import { chooser, Filters, textOf } from '../filters';
import { tableFrames, textColumn } from '../frames/table';
import { ChosenNodes } from '../nodes';
import { counted } from '../refusals';
import { aggregatorSteps, OpenSessions } from '../sessions';
import { canHave, resultShape, type Shape } from '../shape';
import type { QueryContext, SolutionView } from '../view';

type VariableQuery = Query<'variable'>;
type Add = (value: string, text?: string) => void;
type Lister = (solution: SolutionView, add: Add, query: VariableQuery, context: QueryContext) => void | Promise<void>;

const NO_VALUE = '(none)';
const ENTRY_BYTES = 200;

const LISTS: Record<VariableList, Lister> = {
  solutions: ({ core }, add) => add(core.definition.name),
  streams: ({ core }, add) => core.definition.streams.forEach(({ name }) => add(name)),
  functions: ofStreams(({ steps }) => steps.map(({ name }) => name)),
  aggregators: ofStreams((stream) => aggregatorSteps(stream).map(({ name }) => name)),
  groupFields: ofFields(({ groupBy }) => groupBy),
  valueFields: ofFields(({ groupBy, origins }) => [...origins.keys()].filter((name) => !groupBy.includes(name))),
  groupValues,
  topologies: ({ core }, add) => core.definition.topologies.forEach(({ name }) => add(name)),
  levels: ofTopology(({ summary }, add) => summary.levels.toReversed().forEach(({ name }) => add(name))),
  kpis: ofTopology(({ summary }, add) => summary.kpis.forEach((name) => add(name))),
  nodes: ofTopology(listNodes),
  parents: ofTopology((nodes, add, query) => listNodes(nodes.parents(), add, query)),
};

export async function variable(query: VariableQuery, context: QueryContext): Promise<Frame[]> {
  const { engine } = context;
  const search = query.search?.toLowerCase() ?? '';
  const texts = new Map<string, string>();
  let isCut = false;
  const add: Add = (value, text = value || NO_VALUE) => {
    if (!isCut && !texts.has(value) && (text.toLowerCase().includes(search) || value.toLowerCase().includes(search))) {
      isCut = texts.size >= MAX_ROWS;
      if (!isCut) {
        context.memory.take(ENTRY_BYTES + 4 * (value.length + text.length));
        texts.set(detach(value), detach(text));
      }
    }
  };
  for (const name of engine.solutionNames().filter(chooser(query.solutions))) {
    await LISTS[query.list](engine.solution(name), add, query, context);
  }

  const entries = [...texts];
  if (query.list === 'groupValues') {
    entries.sort(([one], [other]) => compareValues(one, other));
  }
  const fields = [
    textColumn(
      'text',
      entries.map(([, text]) => text)
    ),
    textColumn(
      'value',
      entries.map(([value]) => value)
    ),
  ];
  const cut: Notice = { severity: 'warning', text: `Showing ${counted(MAX_ROWS)} entries. Search to find the others.` };
  return tableFrames(query.list, fields, isCut ? [cut] : []);
}

function streamsOf({ core }: SolutionView, { streams }: VariableQuery): Stream[] {
  const takes = chooser(streams);
  return [...core.streams.values()].filter(({ name }) => takes(name));
}

function ofStreams(namesOf: (stream: Stream) => string[]): Lister {
  return (solution, add, query) =>
    streamsOf(solution, query)
      .flatMap(namesOf)
      .forEach((name) => add(name));
}

function chosenSessions(stream: Stream, { functions }: VariableQuery): OpenSessions[] {
  const names = aggregatorSteps(stream).map(({ name }) => name);
  return names.filter(chooser(functions)).map((name) => new OpenSessions(stream, [], name));
}

/** Fields of the chosen aggregators' sessions; with none chosen, of the results. */
function ofFields(fieldsOf: (shape: Shape) => readonly string[]): Lister {
  return (solution, add, query) => {
    for (const stream of streamsOf(solution, query)) {
      const shapes =
        query.functions.length > 0
          ? chosenSessions(stream, query).map(({ shape }) => shape)
          : [resultShape(solution.core, stream.name)];
      shapes.flatMap(fieldsOf).forEach((name) => add(name));
      if (shapes.some(({ others }) => others === 'event')) {
        stream.record.fields.forEach((name) => add(name));
      }
    }
  };
}

/** From the open sessions, and the results of the time range. */
async function groupValues(
  solution: SolutionView,
  add: Add,
  query: VariableQuery,
  context: QueryContext
): Promise<void> {
  const { field, filters } = query;
  const { pacer, from, to } = context;
  if (!field) {
    throw new Problem(400, 'Choose the field whose values to list');
  }
  const read = fieldReader(field);
  const fields = [field, ...filters.map((filter) => filter.field)];
  const hasFields = (shape: Shape): boolean => fields.every((name) => canHave(shape, name));

  for (const stream of streamsOf(solution, query)) {
    for (const { step } of chosenSessions(stream, query).filter(({ shape }) => hasFields(shape))) {
      const sessions = new OpenSessions(stream, filters, step.name, solution.elsewhere);
      const { grouping } = sessions.aggregator;
      const needsValues = sessions.filters.testValues || !grouping.fields.includes(field);
      await sessions.each(pacer, (session) => {
        const data = needsValues ? sessions.dataOf(session) : grouping.groupOf(session.key);
        if (sessions.filters.passesValues({ data })) {
          add(textOf(read(data)));
        }
      });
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
}

function ofTopology(list: (nodes: ChosenNodes, add: Add, query: VariableQuery) => void | Promise<void>): Lister {
  return async (solution, add, query) => {
    if (!query.topology) {
      throw new Problem(400, 'Choose a topology');
    }
    if (solution.core.topologies.has(query.topology)) {
      await list(new ChosenNodes(solution, query.topology, query), add, query);
    }
  };
}

/** One more than fits is read too, if there is one, so that the list is known to be cut. */
async function listNodes(nodes: ChosenNodes, add: Add, { search }: VariableQuery): Promise<void> {
  const { items, next } = await nodes.page({ limit: MAX_ROWS, search });
  const more = next === null ? [] : (await nodes.page({ limit: 1, search }, next)).items;
  [...items, ...more].forEach(({ key, label }) => add(key, label));
}
