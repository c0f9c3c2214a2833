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
import type { Aggregator } from '../../sessions/aggregator';
import { type ListRequest, type Listing, listSessions } from '../../sessions/listing';
import { localNumberOf } from '../../sessions/selection';
import type { Session } from '../../sessions/table/session';
import { summaryOf, viewOf } from '../../sessions/views';
import type { Fields } from '../../values/value';

import { type Actions, actionsOver, previewAction } from './actions';
import { jobRunnerOf } from './jobs';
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
      const aggregator = await aggregatorAt(runtime, place);
      const nowMs = clock.nowMs();
      const { entries, ...rest } = listSessions(aggregator, request, nowMs);
      return {
        ...rest,
        entries: entries.map((each) => ({ ...each, session: viewOf(aggregator, each.session, nowMs) })),
      };
    },
    async one(place, id) {
      const aggregator = await aggregatorAt(runtime, place);
      return viewOf(aggregator, sessionOf(aggregator, id), clock.nowMs());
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
