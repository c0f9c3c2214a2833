import type { StreamContext } from '../../exchange/context';
import type { ReleaseReason } from '../../model/api/results';
import type { Interval } from '../../periods/periods';
import type { Aggregator } from '../../sessions/aggregator';
import type { Session } from '../../sessions/table/session';
import { nanosToMs } from '../../time/instant';

import type { Bench } from './bench';
import { inSlices } from './cells';
import { wholesOf } from './reach';
import { type Span, reachesInto } from './span';

/** The ids of those whose periods are over, or whose results have left before, in the order of their periods. */
async function dueAmong(
  bench: Bench,
  aggregate: Aggregator,
  sessions: Iterable<Session>,
  nowMs: number
): Promise<number[]> {
  const due: Array<{ endMs: number; id: number }> = [];
  const early: Array<{ group: string; period: Interval; id: number }> = [];
  await inSlices(bench, sessions, (session) => {
    const [endMs, { id, key: group, count }] = [aggregate.endMs(session), session];
    if (endMs <= nowMs && !aggregate.isHeld(session)) {
      due.push({ endMs, id });
    } else if (count === 0) {
      early.push({ group, period: aggregate.boundsOf(session), id });
    }
  });
  const { corrector } = wholesOf(aggregate);
  for (const { period, id } of corrector && early.length > 0 ? await bench.load(corrector.answered(early)) : []) {
    due.push({ endMs: nanosToMs(period.end), id });
  }
  return due.sort((one, other) => one.endMs - other.endMs).map(({ id }) => id);
}

/** Releases the sessions that a correction has opened, as far as they are due. Each release may open the empty session of the next. */
export async function releaseOpenedSince(
  { bench, context, span, reason }: { bench: Bench; context: StreamContext; span: Span; reason: ReleaseReason },
  aggregate: Aggregator,
  lastId: number
): Promise<void> {
  const { table, journal, setup, settings } = aggregate;
  // A result outside the span keeps its prices, unless its time says nothing of that of its events.
  const beyond = { ...context, isAfresh: context.isAfresh && setup.upstream.revisable?.isRetimed };
  for (let seenId = lastId; seenId < table.lastId;) {
    const opened = journal.between(seenId, table.lastId);
    seenId = table.lastId;
    await inSlices(bench, await dueAmong(bench, aggregate, opened, context.nowMs), (id) => {
      const session = table.find(id);
      const period = session && settings.rules.periodOf(session)?.interval;
      void (session && aggregate.release(session, reason, !period || reachesInto(span, period) ? context : beyond));
    });
    if (seenId === table.lastId) {
      aggregate.endBatch(context);
      await bench.load(wholesOf(aggregate).settle());
    }
    await bench.pause();
  }
}
