import BTree from 'sorted-btree';

import type { SessionAction } from '../model/api/sessions';
import type { Aggregator } from '../sessions/aggregator';
import { type SessionFilter, candidatesOf, sessionTest } from '../sessions/selection';
import type { Session } from '../sessions/session';
import type { Turn } from '../streams/item';

/** What it costs to look at a session, as a share of what it costs to release one. */
const SCAN_COST = 0.05;

export interface JobTarget {
  owner: string;
  stream: string;
  function: string;
  /** A session is affected if it matches any of them. */
  filters: SessionFilter[];
  /** The newest session when the job began. */
  lastId: number;
}

/** A piece of work over many sessions, done in slices. */
export interface Job {
  /** Unique within its solution, for ever. */
  id: number;
  action: SessionAction | 'endBackfill' | 'lapseBackfill';
  actor: string;
  startedAtMs: number;
  timeoutAtMs?: number | undefined;
  backfill?: string | undefined;
  /** Lets whoever asked for the job recognise it when it is done. */
  ticket?: string | undefined;
  targets: JobTarget[];
}

/** How far a job has come. It is stored with each slice, so the job goes on from there after a restart. */
export interface Progress {
  target: number;
  afterId: number;
  affected: number[];
}

/** What a running job shares with whoever runs it. `turn` changes from slice to slice. */
export interface Bench {
  turn: Turn;
  progress: Progress;
  trash(aggregator: Aggregator, deleted: Session): void;
}

/** Does the job's work on one aggregator, and yields the cost of each step. */
export function stepsOf(job: Job, target: JobTarget, aggregator: Aggregator, bench: Bench): Generator<number> {
  return job.backfill === undefined
    ? actionSteps(job, target, aggregator, bench)
    : backfillSteps(job, aggregator, bench);
}

function count({ progress }: Bench): void {
  progress.affected[progress.target] = (progress.affected[progress.target] ?? 0) + 1;
}

function* actionSteps(
  job: Job,
  { filters, lastId }: JobTarget,
  aggregator: Aggregator,
  bench: Bench
): Generator<number> {
  let tests: Array<(session: Session) => boolean> | undefined;
  for (const session of candidatesOf(aggregator, filters, bench.progress.afterId, lastId)) {
    // Compiled only now: if the grouping has been edited since, no session of the job's time is left.
    tests ??= filters.map((filter) => sessionTest(aggregator, filter));
    bench.progress.afterId = session.id;
    if (!tests.some((matches) => matches(session))) {
      yield SCAN_COST * tests.length;
      continue;
    }
    if (job.timeoutAtMs !== undefined) {
      aggregator.pin(session, job.timeoutAtMs);
    } else if (job.action === 'flush') {
      aggregator.release(session, 'operator', bench.turn);
    } else {
      aggregator.close(session, 'deleted');
      bench.trash(aggregator, session);
    }
    count(bench);
    yield job.action === 'timeout' ? 1 : aggregator.costOf(session);
  }
}

/** Orders sessions by their end, and then by age. */
export function closingOrder(): BTree<readonly [endMs: number, id: number], Session> {
  return new BTree(undefined, (one, other) => (one[0] === other[0] ? one[1] - other[1] : one[0] - other[0]));
}

function* backfillSteps({ action, backfill }: Job, aggregator: Aggregator, bench: Bench): Generator<number> {
  const { table } = aggregator;
  const isOver = (session: Session): boolean =>
    action === 'endBackfill' && session.pinnedMs === null && aggregator.endMs(session) <= bench.turn.nowMs;
  const letGo = (session: Session): void => {
    session.backfill = null;
    table.touch(session);
    aggregator.schedule(session);
  };

  const held = closingOrder();
  for (const session of table.between(0, table.lastId)) {
    if (session.backfill === backfill) {
      held.set([aggregator.endMs(session), session.id], session);
    }
    yield 4 * SCAN_COST;
  }
  for (const session of held.values()) {
    if (session.status === 'closed' || session.backfill !== backfill) {
      continue;
    }
    if (isOver(session)) {
      aggregator.release(session, 'end', bench.turn);
      count(bench);
    } else {
      letGo(session);
    }
    yield aggregator.costOf(session);
  }
}
