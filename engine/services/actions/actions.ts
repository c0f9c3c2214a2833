import { setImmediate as nextTurn } from 'node:timers/promises';

import type { TouchedSessions } from '../../model/api/activity';
import { Problem } from '../../model/api/problem';
import {
  type ActionAnswer,
  type ActionPreview,
  type Affected,
  type JobAnswer,
  SESSION_ACTIONS,
  type SessionAction,
  type SessionActionRequest,
} from '../../model/api/sessions';
import type { Actor } from '../../partition/context';
import type { Hosted } from '../../partition/hosted';
import type { Transaction } from '../../partition/transaction';
import type { Aggregator } from '../../sessions/aggregator';
import { type SessionFilter, candidatesOf, sessionTest } from '../../sessions/selection';
import { timestampOf } from '../../sessions/views';
import type { JobRequest } from '../../solution/agenda';
import type { Solution } from '../../solution/solution';
import { msToNanos } from '../../time/instant';
import { keepAnswer } from '../once/receipts';

import { recordActivity, sessionsIn } from './activity';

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

function timeoutOf(action: SessionAction, { timeoutAt }: SessionActionRequest, nowMs: number): number | undefined {
  if ((action === 'timeout') !== (timeoutAt !== undefined)) {
    throw new Problem(400, action === 'timeout' ? '"timeoutAt" is missing' : `"timeoutAt" does not apply to ${action}`);
  }
  const timeoutAtMs = timeoutAt === undefined ? undefined : Date.parse(timeoutAt);
  if (timeoutAtMs !== undefined && timeoutAtMs <= nowMs) {
    throw new Problem(400, `${timeoutAt} is in the past. To release the sessions now, flush them.`);
  }
  return timeoutAtMs;
}

/** A job, with the sessions of each aggregator that it is for. */
export interface JobPlan {
  job: JobRequest;
  filters: ReadonlyMap<Aggregator, SessionFilter[]>;
}

/** Carries out a job wherever the sessions are kept. `plan` throws a refusal if the request does not fit. */
export type JobRunner = (
  scope: { org: number; solution: string },
  plan: (solution: Solution, nowMs: number) => JobPlan
) => Promise<JobAnswer>;

export interface Actions {
  act(actor: Actor, solution: string, action: SessionAction, request: SessionActionRequest): Promise<ActionAnswer>;
  endBackfill(actor: Actor, solution: string, backfill: string): Promise<Affected>;
}

export function actionsOver(runJob: JobRunner): Actions {
  return {
    async act({ org, name: actor, receipt }, name, action, request) {
      const { isCutShort, affected, activity } = await runJob({ org, solution: name }, (solution, nowMs) => ({
        job: { action, actor, receipt, timeoutAtMs: timeoutOf(action, request, nowMs) },
        filters: filtersOf(solution, request),
      }));
      if (isCutShort) {
        throw new Problem(
          503,
          `${affected} sessions were flushed. Others stay open, since there is no memory for those that they would ` +
            'open downstream. Flush the aggregators that they feed, and then these again.'
        );
      }
      return { affected, activity };
    },
    async endBackfill({ org, name: actor }, name, backfill) {
      const { affected } = await runJob({ org, solution: name }, ({ aggregators }) => ({
        job: { action: 'endBackfill', actor, backfill },
        filters: new Map(aggregators.map((aggregator) => [aggregator, []])),
      }));
      return { affected };
    },
  };
}

/** Notes a finished job in the activity, if it is an operator's action. `trash` numbers the ledger of what it deleted. */
export function recordAction(
  transaction: Transaction,
  hosted: Hosted | undefined,
  { action: asked, actor, timeoutAtMs, receipt }: JobRequest,
  {
    aggregators,
    trash,
    isCutShort,
  }: { aggregators: TouchedSessions[]; trash: number; isCutShort?: boolean | undefined }
): JobAnswer {
  const action = SESSION_ACTIONS.find((each) => each === asked);
  const timeoutAt = timestampOf(timeoutAtMs) ?? undefined;
  const activity =
    hosted && action ? recordActivity(transaction, hosted, { action, actor, job: trash, timeoutAt, aggregators }) : 0;
  const answer: ActionAnswer = { affected: sessionsIn(aggregators), activity };
  if (receipt !== undefined && !isCutShort) {
    // A job outlasts a restart, and its request does not. Undo needs the answer.
    keepAnswer(transaction, receipt, { status: 200, body: JSON.stringify(answer) });
  }
  return { ...answer, ...(isCutShort && { isCutShort }) };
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
        preview.closingEarly += periods && aggregator.boundsOf(session).end > closesAt ? 1 : 0;
      }
      if ((tested += tests.length) >= PREVIEW_SLICE) {
        tested = 0;
        await nextTurn();
      }
    }
  }
  return preview;
}
