import { Problem } from '../../model/api/problem';
import type {
  ActionPreview,
  Affected,
  AggregatorSummary,
  SessionActionRequest,
  SessionView,
} from '../../model/api/sessions';
import type { Actor } from '../../partition/context';
import type { Runtime } from '../../partition/runtime';
import { Pacer } from '../../query/pacer';
import type { Aggregator } from '../../sessions/aggregator';
import { type ListRequest, type Listing } from '../../sessions/listing';
import type { Load } from '../../sessions/outlook';
import { localNumberOf } from '../../sessions/selection';
import type { Session } from '../../sessions/table/session';
import { summaryOf } from '../../sessions/views';
import type { Fields } from '../../values/value';
import { loaderOf } from '../results/loader';

import { type Actions, actionsOver, previewAction } from './actions';
import { jobRunnerOf } from './jobs';
import { pageOf, viewsOf } from './session-views';
import { undoDeletion } from './trash';

/** Names an aggregator. */
export interface AggregatorAddress {
  org: number;
  solution: string;
  stream: string;
  function: string;
}

/** All that the API does with open sessions, wherever they are kept. */
export interface Sessions extends Actions {
  aggregators(org: number, solution: string): Promise<AggregatorSummary[]>;
  list(place: AggregatorAddress, request: ListRequest): Promise<Listing<SessionView>>;
  one(place: AggregatorAddress, id: string): Promise<SessionView>;
  /** Part of a window's buffer. */
  events(place: AggregatorAddress, id: string, from: number, to: number): Promise<Fields[]>;
  preview(org: number, solution: string, request: SessionActionRequest): Promise<ActionPreview>;
  undo(actor: Actor, solution: string, activity: number): Promise<Affected>;
}

export async function aggregatorAt(runtime: Runtime, place: AggregatorAddress): Promise<Aggregator> {
  return (await runtime.hosted(place.org, place.solution)).solution.aggregator(place.stream, place.function);
}

async function readerAt(runtime: Runtime, place: AggregatorAddress): Promise<[Aggregator, Load]> {
  const hosted = await runtime.hosted(place.org, place.solution);
  return [hosted.solution.aggregator(place.stream, place.function), loaderOf(runtime, hosted, new Pacer())];
}

function sessionOf(aggregator: Aggregator, id: string): Session {
  const session = aggregator.table.find(localNumberOf(aggregator, id) ?? 0);
  if (!session) {
    throw new Problem(404, `No session "${id}" is open. It may have been released, deleted or merged into another.`);
  }
  return session;
}

/** The sessions in one runtime's memory. */
export function sessionsOf(runtime: Runtime): Sessions {
  const { clock } = runtime.context;
  return {
    async aggregators(org, solution) {
      const hosted = await runtime.hosted(org, solution);
      return hosted.solution.aggregators.map((each) => summaryOf(each, hosted.censusOf(each)));
    },
    async list(place, request) {
      const [aggregator, load] = await readerAt(runtime, place);
      return pageOf(aggregator, request, clock.nowMs(), load);
    },
    async one(place, id) {
      const [aggregator, load] = await readerAt(runtime, place);
      const [view] = await viewsOf(aggregator, [sessionOf(aggregator, id)], clock.nowMs(), load);
      return view as SessionView;
    },
    async events(place, id, from, to) {
      const aggregator = await aggregatorAt(runtime, place);
      const session = sessionOf(aggregator, id);
      if (!aggregator.eventsOf) {
        throw new Problem(400, 'Only a window keeps the events of its sessions');
      }
      return aggregator.eventsOf(session, from, to);
    },
    preview: async (org, solution, request) =>
      previewAction((await runtime.hosted(org, solution)).solution, request, clock.nowMs()),
    ...actionsOver(jobRunnerOf(runtime)),
    undo: (...request) => undoDeletion(runtime, ...request),
  };
}
