import type { ChoicesQuery, ChoiceSubject } from '../../model/query/choices';
import type { Frame } from '../../model/query/frames';
import { adHocFields, listAdHocValues } from '../lists/ad-hoc-choices';
import { type Add, entryFrames } from '../lists/entries';
import { reducerChoices, type Source, sourcesOf, valueChoices } from '../lists/field-choices';
import { levelChoices, modeChoices, nodesOf, parentLevelChoices } from '../lists/topology-choices';
import {
  chosenStreams,
  type Drafted,
  isUsableSolution,
  named,
  usableFunctions,
  usableStreams,
  usableTopologies,
} from '../lists/usable';
import { listNodes, listValues } from '../lists/values';
import type { ChosenNodes } from '../nodes';
import { OpenSessions } from '../sessions';
import type { QueryContext } from '../view';

import { sessionColumns } from './sessions';

type Lister = (drafted: Drafted, add: Add, query: ChoicesQuery) => void | Promise<void>;

function ofNames(namesOf: (drafted: Drafted) => readonly string[]): Lister {
  return (drafted, add) => namesOf(drafted).forEach((name) => add(name));
}

function ofSources(namesOf: (drafted: Drafted, source: Source) => readonly string[]): Lister {
  return ofNames((drafted) => sourcesOf(drafted).flatMap((source) => namesOf(drafted, source)));
}

function ofNodes(choose: (drafted: Drafted) => ChosenNodes[]): Lister {
  return async (drafted, add, { search }) => {
    for (const nodes of choose(drafted)) {
      await listNodes(nodes, add, search);
    }
  };
}

const solutions = ofNames((drafted) => (isUsableSolution(drafted) ? [drafted.solution.core.definition.name] : []));
const streams = ofNames((drafted) => usableStreams(drafted).map(({ name }) => name));
const functions = ofNames((drafted) =>
  chosenStreams(drafted).flatMap((stream) => usableFunctions(drafted.draft, stream).map(({ name }) => name))
);
const groupFields = ofSources((_, source) => source.groupFields);
const allFields = ofSources((_, { fields }) => fields);

const LISTERS: Record<ChoiceSubject, Lister> = {
  solution: solutions,
  solutions,
  stream: streams,
  streams,
  function: functions,
  functions,
  values: ofSources(valueChoices),
  reducer: ofSources(reducerChoices),
  groupBy: groupFields,
  field: groupFields,
  columns: allFields,
  sort: ofSources(({ solution, context }, { stream, function: name }) => {
    const source = { solution: solution.core.definition.name, stream: stream.name };
    return sessionColumns(new OpenSessions(stream, [], name), source, context.nowMs).map((column) => column.name);
  }),
  topology: ofNames(usableTopologies),
  withTopology: ofNames(usableTopologies),
  level: ofNames(levelChoices),
  parentLevel: ofNames(parentLevelChoices),
  mode: ofNames(modeChoices),
  parents: ofNodes((drafted) => nodesOf(drafted, drafted.draft).map((nodes) => nodes.parents())),
  keys: ofNodes((drafted) => nodesOf(drafted, drafted.draft)),
  kpis: ofNames((drafted) => nodesOf(drafted, {}).flatMap(({ summary }) => summary.kpis)),
  filterField: allFields,
  filterValue: async (drafted, add, { field = '' }) => {
    const { draft, solution, context } = drafted;
    for (const { stream, function: name } of sourcesOf(drafted)) {
      await listValues(
        solution,
        stream,
        { field, filters: draft.filters, functions: name ? [name] : [] },
        add,
        context
      );
    }
  },
  adHocField: ofNames(adHocFields),
  adHocValue: (drafted, add, { field = '', search }) => listAdHocValues(drafted, field, add, search),
};

/** What a setting of a query can be, given its other settings. */
export function choices(query: ChoicesQuery, context: QueryContext): Promise<Frame[]> {
  const { of, draft, search } = query;
  const { engine } = context;
  const takesSolution = LISTERS[of] === solutions ? () => true : named(draft.solution, draft.solutions);
  const isSorted = of === 'filterValue' || of === 'adHocValue';
  return entryFrames({ name: of, search, isSorted }, context, async (add) => {
    for (const name of engine.solutionNames().filter(takesSolution)) {
      await LISTERS[of]({ draft, solution: engine.solution(name), context }, add, query);
    }
  });
}
