import type { StreamContext } from '../exchange/context';
import type { SessionAction, SessionName } from '../model/api/sessions';
import type { Aggregator } from '../sessions/aggregator';
import { inClosingOrder } from '../sessions/closing-order';
import { type SessionFilter, candidatesOf, sessionTest } from '../sessions/selection';
import { nameSession } from '../sessions/session-names';
import type { Session } from '../sessions/table/session';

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
  /** Where its answer is kept, for a request that is repeated. */
  receipt?: string | undefined;
  targets: JobTarget[];
}

/** How far a job has come. It is stored with each slice, so the job goes on from there after a restart. */
export interface Progress {
  target: number;
  afterId: number;
  affected: number[];
  /** The first sessions of each target. */
  named?: SessionName[][];
  /** A flush has left sessions open for lack of memory. */
  isCutShort?: boolean;
}

/** What a running job shares with whoever runs it. `turn` changes from slice to slice. */
export interface Bench {
  context: StreamContext;
  progress: Progress;
  /** Takes a session that is about to be deleted. */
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
  const named = (bench.progress.named ??= job.targets.map(() => []))[bench.progress.target] as SessionName[];
  let tests: Array<(session: Session) => boolean> | undefined;
  const chosen = candidatesOf(aggregator, filters, bench.progress.afterId, lastId);
  for (const session of job.action === 'flush' ? withOverdue(chosen, aggregator, lastId, bench) : chosen) {
    if (job.action === 'flush' && aggregator.hold.awaitsMemory) {
      bench.progress.isCutShort = true;
      return;
    }
    // Compiled only now: if the grouping has been edited since, no session of the job's time is left.
    tests ??= filters.map((filter) => sessionTest(aggregator, filter));
    const { id } = session;
    if (!tests.some((matches) => matches(session))) {
      bench.progress.afterId = id;
      yield SCAN_COST * tests.length;
      continue;
    }
    const turns = job.action === 'flush' ? aggregator.turnsOf(session, 'operator', bench.context.nowMs) : [session];
    for (const each of turns) {
      const cost = job.action === 'timeout' ? 1 : aggregator.costOf(each);
      if (each.id <= lastId) {
        nameSession(named, aggregator, each);
        count(bench);
      }
      if (each.id === id) {
        bench.progress.afterId = id;
      }
      act(job, aggregator, each, bench);
      yield cost;
    }
  }
}

/** While a flush is under way, timeouts release some of its sessions, and open empty ones that it must go on through. */
function* withOverdue(
  chosen: Iterable<Session>,
  aggregator: Aggregator,
  lastId: number,
  bench: Bench
): Generator<Session> {
  yield* chosen;
  for (let seenId = lastId, isDone = false; !isDone;) {
    const opened = aggregator.journal.between(seenId, (seenId = aggregator.table.lastId));
    isDone = true;
    for (const session of opened) {
      if (aggregator.isOverdue(session, bench.context.nowMs)) {
        yield session;
        isDone &&= aggregator.table.find(session.id) !== undefined;
      }
    }
  }
}

function act({ action, timeoutAtMs }: Job, aggregator: Aggregator, session: Session, bench: Bench): void {
  if (timeoutAtMs !== undefined) {
    aggregator.pin(session, timeoutAtMs);
  } else if (action === 'flush') {
    aggregator.release(session, 'operator', bench.context);
  } else {
    bench.trash(aggregator, session);
    aggregator.close(session, 'deleted', bench.context);
  }
}

function* backfillSteps({ action, backfill }: Job, aggregator: Aggregator, bench: Bench): Generator<number> {
  for (const session of inClosingOrder(aggregator, (each) => each.backfill === backfill)) {
    if (!session) {
      yield 4 * SCAN_COST;
    } else if (
      action === 'endBackfill' &&
      !aggregator.hold.awaitsMemory &&
      session.pinnedMs === null &&
      aggregator.endMs(session) <= bench.context.nowMs
    ) {
      for (const each of aggregator.turnsOf(session, 'end', bench.context.nowMs)) {
        const cost = aggregator.costOf(each);
        aggregator.release(each, 'end', bench.context);
        count(bench);
        yield cost;
      }
    } else {
      aggregator.table.setBackfill(session.slot, null);
      aggregator.schedule(session);
      yield aggregator.costOf(session);
    }
  }
}
