import { setImmediate as nextTurn } from 'node:timers/promises';

import { Problem } from '../../model/api/problem';
import type {
  ActionAnswer,
  ActionPreview,
  Affected,
  SessionAction,
  SessionActionRequest,
} from '../../model/api/sessions';
import type { Aggregator } from '../../sessions/aggregator';
import { type SessionFilter, candidatesOf, sessionTest } from '../../sessions/selection';
import type { Solution } from '../../solution/solution';
import { msToNanos } from '../../time/instant';

import type { Actor } from '../../partition/context';
import { runJob } from './jobs';
import type { Runtime } from '../../partition/runtime';

const PREVIEW_SLICE = 100_000;

/** Throws a Problem if a target names something that is not there. */
export function filtersOf(solution: Solution, { targets }: SessionActionRequest): Map<Aggregator, SessionFilter[]> {
  const filters = new Map<Aggregator, SessionFilter[]>();
  for (const { stream, function: name, ...filter } of targets) {
    const aggregator = solution.aggregator(stream, name);
    sessionTest(aggregator, filter);
    filters.set(aggregator, [...(filters.get(aggregator) ?? []), filter]);
  }
  return filters;
}

export function timeoutOf(
  action: SessionAction,
  { timeoutAt }: SessionActionRequest,
  nowMs: number
): number | undefined {
  if ((action === 'timeout') !== (timeoutAt !== undefined)) {
    throw new Problem(400, action === 'timeout' ? '"timeoutAt" is missing' : `"timeoutAt" does not apply to ${action}`);
  }
  const timeoutAtMs = timeoutAt === undefined ? undefined : Date.parse(timeoutAt);
  if (timeoutAtMs !== undefined && timeoutAtMs <= nowMs) {
    throw new Problem(400, `${timeoutAt} is in the past. To release the sessions now, flush them.`);
  }
  return timeoutAtMs;
}

export function actOnSessions(
  runtime: Runtime,
  actor: Actor,
  solutionName: string,
  action: SessionAction,
  request: SessionActionRequest
): Promise<ActionAnswer> {
  return runJob(runtime, { org: actor.org, solution: solutionName }, ({ state, nowMs }) => {
    const hosted = state.hosted(actor.org, solutionName);
    const job = { action, actor: actor.name, timeoutAtMs: timeoutOf(action, request, nowMs) };
    return { hosted, jobId: hosted.solution.agenda.start(job, filtersOf(hosted.solution, request), nowMs) };
  });
}

export async function endBackfill(
  runtime: Runtime,
  actor: Actor,
  solutionName: string,
  backfill: string
): Promise<Affected> {
  const { affected } = await runJob(runtime, { org: actor.org, solution: solutionName }, ({ state, nowMs }) => {
    const hosted = state.hosted(actor.org, solutionName);
    return { hosted, jobId: hosted.solution.agenda.endBackfill(backfill, actor.name, nowMs) };
  });
  return { affected };
}

/** What an action would affect. */
export async function previewAction(
  solution: Solution,
  request: SessionActionRequest,
  nowMs: number
): Promise<ActionPreview> {
  const closesAt = msToNanos(request.timeoutAt === undefined ? nowMs : Date.parse(request.timeoutAt));
  const preview = { sessions: 0, events: 0, closingEarly: 0 };
  let tested = 0;
  for (const [aggregator, filters] of filtersOf(solution, request)) {
    const tests = filters.map((filter) => sessionTest(aggregator, filter));
    const { periods } = aggregator.settings.rules;
    for (const session of candidatesOf(aggregator, filters, 0, aggregator.table.lastId)) {
      if (tests.some((matches) => matches(session))) {
        preview.sessions += 1;
        preview.events += session.count;
        preview.closingEarly += periods && periods(session.first).end > closesAt ? 1 : 0;
      }
      if ((tested += tests.length) >= PREVIEW_SLICE) {
        tested = 0;
        await nextTurn();
      }
    }
  }
  return preview;
}
