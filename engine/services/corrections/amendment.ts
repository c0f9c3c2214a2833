import type { StreamContext } from '../../exchange/context';
import type { Totals } from '../../operators/aggregate/wholes/whole';
import type { Restatement } from '../../operators/aggregate/wholes/wholes';
import type { Recipe } from '../../results/result';
import type { Aggregator } from '../../sessions/aggregator';
import type { Session } from '../../sessions/table/session';
import { nanosToMs } from '../../time/instant';
import { unaccountedEvents } from '../../streams/status';

import type { Bench } from './bench';
import { type Cell, inSlices, inSteps, sessionsIn } from './cells';
import { type Changes, type SessionState, stateOf } from './changes';
import { type Reach, aggregatorsIn, wholesOf } from './reach';
import type { Span } from './span';

const RESTATED_AT_ONCE = 256;

export function totalsOf({ recipe }: Aggregator, { count, first, last, states, slot }: Session): Totals {
  return { count, first, last, recipe: recipe as Recipe, states: states.save(slot) };
}

/** One commit's changes to what a stream's aggregators hold. Each result gets one revision at most. */
export class Amendment {
  readonly context: StreamContext;
  /** By later aggregate: its sessions, and the id of the newest, before anything changed. */
  private readonly earlier = new Map<Aggregator, { lastId: number; sessions: Map<number, SessionState> }>();

  private constructor(
    readonly bench: Bench,
    readonly reach: Reach,
    readonly span: Span,
    readonly reason: 'retraction' | 'recomputation',
    readonly changes: Changes
  ) {
    const { exchange } = bench.context;
    const streams = new Map(reach.revised.map((stream) => [stream.address, stream]));
    const send: typeof exchange.send = (address, message, context) => {
      const stream = streams.get(address);
      if (stream && message.kind === 'results' && !message.batch.scope) {
        changes.addResults(stream, message.batch);
      }
      exchange.send(address, message, context);
    };
    this.context = { ...bench.context, exchange: { send }, isAfresh: reason === 'recomputation' };
  }

  static async begin(...parts: [Bench, Reach, Span, Amendment['reason'], Changes]): Promise<Amendment> {
    const amendment = new Amendment(...parts);
    const { bench, reach, span } = amendment;
    for (const aggregate of reach.later) {
      const sessions = new Map<number, SessionState>();
      await inSlices(bench, sessionsIn(aggregate, span), (each) => sessions.set(each.id, stateOf(aggregate, each)));
      amendment.earlier.set(aggregate, { lastId: aggregate.table.lastId, sessions });
      aggregate.results?.publisher.hold();
    }
    return amendment;
  }

  /** Puts the fresh session of each cell in the place of what the aggregator holds there. Withdrawals leave first. */
  async replace(aggregator: Aggregator, cells: readonly Cell[]): Promise<void> {
    for (const isEmptied of [true, false]) {
      await this.replaceAll(
        aggregator,
        cells.filter(({ fresh }) => !fresh === isEmptied)
      );
    }
  }

  /**
   * Has each later aggregate follow, and releases the sessions that this opens in periods that are over. `sweep` comes
   * before an aggregate hands anything on.
   */
  async follow(sweep?: (aggregate: Aggregator) => Promise<void>): Promise<void> {
    const { bench, context, reach, span, changes } = this;
    reach.inlets.forEach(({ aggregate }) => aggregate.endBatch(context));
    for (const [aggregate, { lastId, sessions }] of this.earlier) {
      const wholes = wholesOf(aggregate);
      await bench.load(wholes.settle());
      await sweep?.(aggregate);
      await inSlices(bench, aggregate.journal.between(lastId, aggregate.table.lastId), (session) => {
        if (aggregate.endMs(session) <= context.nowMs) {
          aggregate.release(session, this.reason, context);
        }
      });
      await bench.load(wholes.settle());
      await inSteps((aggregate.results ?? wholes).publisher.resume(context), bench.pause);
      aggregate.endBatch(context);
      await inSlices(bench, sessionsIn(aggregate, span), (session) => {
        changes.addSession(aggregate, sessions.get(session.id), stateOf(aggregate, session));
        sessions.delete(session.id);
      });
      sessions.forEach((state, id) => aggregate.table.find(id) || changes.addSession(aggregate, state, undefined));
    }
    await bench.load(bench.hosted.solution.settle());
    aggregatorsIn(reach).forEach(balance);
  }

  private async replaceAll(aggregator: Aggregator, cells: readonly Cell[]): Promise<void> {
    const { bench, context, reason } = this;
    const { tally } = aggregator.setup;
    const restatements: Restatement[] = [];
    const restate = (): void => aggregator.wholes?.restate(restatements.splice(0), reason, context);
    await inSlices(bench, cells, ({ group, period, wholes, open, fresh }) => {
      const standing = wholes.filter(({ count }) => count > 0);
      const isOver = period !== undefined && nanosToMs(period.end) <= context.nowMs;
      const isReleased = standing.length > 0 || (open.length === 0 && isOver && aggregator.wholes !== undefined);
      const earlier = standing.find(({ isPartial }) => !isPartial) ?? standing[0] ?? wholes[0];
      this.replaceOpen(aggregator, open, isReleased ? undefined : fresh);
      if (isReleased) {
        restatements.push({ group, period, earlier, totals: fresh && totalsOf(aggregator, fresh) });
        tally.released += standing.reduce((gain, { count }) => gain - count, fresh?.count ?? 0);
        tally.sessionsReleased += fresh && !earlier ? 1 : 0;
        tally.sessionsOpened += fresh && !earlier ? 1 : 0;
      }
      for (const other of wholes.filter((each) => !isReleased || each !== earlier)) {
        restatements.push({ group, period, earlier: other, totals: undefined });
      }
      if (restatements.length >= RESTATED_AT_ONCE) {
        restate();
      }
    });
    restate();
  }

  private replaceOpen(
    aggregator: Aggregator,
    [first, ...others]: readonly Session[],
    fresh: Session | undefined
  ): void {
    const { table, setup } = aggregator;
    const drop = (session: Session): void => {
      this.changes.addSession(aggregator, stateOf(aggregator, session), undefined);
      // Its events count elsewhere now, or nowhere. `balance` says which.
      setup.tally.deleted -= session.count;
      aggregator.close(session, 'deleted');
    };
    others.forEach(drop);
    if (!fresh) {
      return first && drop(first);
    }
    const before = first && stateOf(aggregator, first);
    table.keys.set(fresh.key);
    table.keys.finish(0, fresh.firstMs, fresh.firstNanos, fresh.anchor);
    const session = first ?? table.at(table.open(0, fresh.firstMs, fresh.firstNanos, this.context.nowMs, false));
    session.states.clear(session.slot);
    session.states.load(session.slot, fresh.states.save(fresh.slot), []);
    table.restate(session.slot, fresh.count, fresh.first, fresh.last);
    if (first) {
      aggregator.schedule(session);
    } else {
      setup.tally.sessionsOpened += 1;
      setup.tally.deleted += session.count;
      aggregator.reopen(session, this.context);
    }
    this.changes.addSession(aggregator, before, stateOf(aggregator, session));
  }
}

/** Events that an aggregator has gained count as having come in, and those that it has lost as deleted. */
function balance({ setup: { tally }, table }: Aggregator): void {
  tally.released = Math.max(0, tally.released);
  const lost = unaccountedEvents({ tally }) - table.events;
  tally[lost > 0 ? 'deleted' : 'in'] += Math.abs(lost);
}
