import { Problem } from '../../model/api/problem';
import type { Draft } from '../../model/query/choices';
import { possibleMetrics } from '../../model/query/metric-labels';
import { METRICS } from '../../model/query/metrics';
import type { Step, Stream } from '../../streams/stream';
import { chooser } from '../filters';
import { presentOf } from '../present';
import { aggregatorSteps, OpenSessions } from '../sessions';
import { readsSessions } from '../source';
import type { QueryContext, SolutionView } from '../view';

const TOPOLOGY_LISTS = ['topologies', 'levels', 'historyLevel', 'kpis', 'nodes', 'parents'];

/** One of the solutions that a draft may be about. */
export interface Drafted {
  draft: Draft;
  solution: SolutionView;
  context: QueryContext;
}

/** Runs a query's own check, so that what is offered cannot drift from what is accepted. */
export function accepts(check: () => unknown): boolean {
  try {
    check();
    return true;
  } catch (error) {
    if (error instanceof Problem) {
      return false;
    }
    throw error;
  }
}

/** A query names one, or has a list. Until it does either, any will do. */
export function named(one: string | undefined, list: readonly string[]): (name: string) => boolean {
  return one ? (name) => name === one : chooser(list);
}

function measures(draft: Draft, subject: string): boolean {
  return possibleMetrics(draft.metrics).some((name) => METRICS[name].subjects.some((each) => each === subject));
}

export function isUsableSolution(drafted: Drafted): boolean {
  const { queryType, list = 'solutions' } = drafted.draft;
  const isOfTopology = queryType === 'kpis' || (queryType === 'variable' && TOPOLOGY_LISTS.includes(list));
  return (isOfTopology ? usableTopologies(drafted) : usableStreams(drafted)).length > 0;
}

export function usableStreams({ draft, solution, context }: Drafted): Stream[] {
  const { queryType } = draft;
  const hasConnector = ({ name }: Stream): boolean => solution.connectors.some(({ stream }) => stream === name);
  return [...solution.core.streams.values()].filter((stream) => {
    switch (queryType) {
      case 'periodSoFar':
        return accepts(() => presentOf(stream, new OpenSessions(stream, []).step, context.nowMs));
      case 'connectors':
        return hasConnector(stream);
      case 'metrics':
        return (
          measures(draft, 'stream') ||
          (measures(draft, 'connector') && hasConnector(stream)) ||
          usableFunctions(draft, stream).length > 0
        );
      default:
        return !(readsSessions(queryType) || draft.list === 'aggregators') || aggregatorSteps(stream).length > 0;
    }
  });
}

export function chosenStreams(drafted: Drafted): Stream[] {
  const takes = named(drafted.draft.stream, drafted.draft.streams);
  return usableStreams(drafted).filter(({ name }) => takes(name));
}

export function usableFunctions(draft: Draft, stream: Stream): Step[] {
  return draft.queryType === 'metrics'
    ? stream.steps.filter(({ aggregator }) => measures(draft, aggregator ? 'aggregator' : 'function'))
    : aggregatorSteps(stream);
}

export function usableTopologies({ draft, solution }: Drafted): string[] {
  // A query starts at the top level.
  const hasHistory = (name: string): boolean => solution.topology(name).summary().levels.at(-1)?.history ?? false;
  return [...solution.core.topologies.keys()].filter((name) => draft.mode !== 'history' || hasHistory(name));
}
