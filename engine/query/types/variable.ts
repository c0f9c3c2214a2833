import { Problem } from '../../model/api/problem';
import type { Frame } from '../../model/query/frames';
import type { Query, VariableList } from '../../model/query/query';
import type { Stream } from '../../streams/stream';
import { chooser } from '../filters';
import { type Add, entryFrames } from '../lists/entries';
import { listNodes, listValues } from '../lists/values';
import { ChosenNodes } from '../nodes';
import { aggregatorSteps, OpenSessions } from '../sessions';
import { resultShape, type Shape } from '../shape';
import type { QueryContext, SolutionView } from '../view';

type VariableQuery = Query<'variable'>;
type Lister = (solution: SolutionView, add: Add, query: VariableQuery, context: QueryContext) => void | Promise<void>;

const LISTS: Record<VariableList, Lister> = {
  solutions: ({ core }, add, { withTopology }) => {
    if (withTopology === undefined || core.topologies.has(withTopology)) {
      add(core.definition.name);
    }
  },
  streams: ({ core }, add) => core.definition.streams.forEach(({ name }) => add(name)),
  functions: ofStreams(({ steps }) => steps.map(({ name }) => name)),
  aggregators: ofStreams((stream) => aggregatorSteps(stream).map(({ name }) => name)),
  groupFields: ofFields(({ groupBy }) => groupBy),
  valueFields: ofFields(({ groupBy, origins }) => [...origins.keys()].filter((name) => !groupBy.includes(name))),
  groupValues,
  topologies: ({ core }, add) => core.definition.topologies.forEach(({ name }) => add(name)),
  levels: ofTopology(({ summary }, add) => summary.levels.toReversed().forEach(({ name }) => add(name))),
  historyLevel: ofTopology(({ summary: { levels }, level }, add) => {
    const nearest = levels.slice(levels.indexOf(level)).find(({ history }) => history);
    // With none, the level itself, so that a query of its history says why.
    add((nearest ?? level).name);
  }),
  kpis: ofTopology(({ summary }, add) => summary.kpis.forEach((name) => add(name))),
  nodes: ofTopology((nodes, add, { search }) => listNodes(nodes, add, search)),
  parents: ofTopology((nodes, add, { search }) => listNodes(nodes.parents(), add, search)),
};

export function variable(query: VariableQuery, context: QueryContext): Promise<Frame[]> {
  const { engine } = context;
  const entries = { name: query.list, search: query.search, isSorted: query.list === 'groupValues' };
  return entryFrames(entries, context, async (add) => {
    for (const name of engine.solutionNames().filter(chooser(query.solutions))) {
      await LISTS[query.list](engine.solution(name), add, query, context);
    }
  });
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

async function groupValues(
  solution: SolutionView,
  add: Add,
  query: VariableQuery,
  context: QueryContext
): Promise<void> {
  const { field } = query;
  if (!field) {
    throw new Problem(400, 'Choose the field whose values to list');
  }
  for (const stream of streamsOf(solution, query)) {
    await listValues(solution, stream, { ...query, field }, add, context);
  }
}

/** Only some lists have a level, so one that a saved query still holds does not fail the others. */
function ofTopology(list: (nodes: ChosenNodes, add: Add, query: VariableQuery) => void | Promise<void>): Lister {
  return async (solution, add, query) => {
    if (!query.topology) {
      throw new Problem(400, 'Choose a topology');
    }
    if (solution.core.topologies.has(query.topology)) {
      const choice = ['nodes', 'parents', 'historyLevel'].includes(query.list) ? query : { parents: [] };
      await list(new ChosenNodes(solution, query.topology, choice), add, query);
    }
  };
}
