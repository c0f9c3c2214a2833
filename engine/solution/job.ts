import type { StreamContext } from '../exchange/context';
import type { SessionAction, SessionName } from '../model/api/sessions';
import type { Aggregator } from '../sessions/aggregator';
import { ClosingOrder } from '../sessions/closing-order';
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
  for (const session of candidatesOf(aggregator, filters, bench.progress.afterId, lastId)) {
    if (job.action === 'flush' && aggregator.hold.awaitsMemory) {
      bench.progress.isCutShort = true;
      return;
    }
    // Compiled only now: if the grouping has been edited since, no session of the job's time is left.
    tests ??= filters.map((filter) => sessionTest(aggregator, filter));
    bench.progress.afterId = session.id;
    if (!tests.some((matches) => matches(session))) {
      yield SCAN_COST * tests.length;
      continue;
    }
    nameSession(named, aggregator, session);
    const cost = job.action === 'timeout' ? 1 : aggregator.costOf(session);
    if (job.timeoutAtMs !== undefined) {
      aggregator.pin(session, job.timeoutAtMs);
    } else if (job.action === 'flush') {
      aggregator.release(session, 'operator', bench.context);
    } else {
      bench.trash(aggregator, session);
      aggregator.close(session, 'deleted');
    }
    count(bench);
    yield cost;
  }
}

function* backfillSteps({ action, backfill }: Job, aggregator: Aggregator, bench: Bench): Generator<number> {
  const held = new ClosingOrder();
  for (const session of aggregator.journal.between(0, aggregator.table.lastId)) {
    if (session.backfill === backfill) {
      held.add(aggregator.endMs(session), session.id);
    }
    yield 4 * SCAN_COST;
  }
  for (const id of held.sessions()) {
    const session = aggregator.table.find(id);
    if (!session || session.backfill !== backfill) {
      continue;
    }
    const cost = aggregator.costOf(session);
    if (
      action === 'endBackfill' &&
      !aggregator.hold.awaitsMemory &&
      session.pinnedMs === null &&
      aggregator.endMs(session) <= bench.context.nowMs
    ) {
      aggregator.release(session, 'end', bench.context);
      count(bench);
    } else {
      aggregator.table.setBackfill(session.slot, null);
      aggregator.schedule(session);
    }
    yield cost;
  }
}
