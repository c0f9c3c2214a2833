import type { StreamContext } from '../../exchange/context';
import { type Totals, type Whole, stands } from '../../operators/aggregate/wholes/whole';
import type { Restatement } from '../../operators/aggregate/wholes/wholes';
import type { Recipe } from '../../results/result';
import type { Aggregator } from '../../sessions/aggregator';
import type { Session } from '../../sessions/table/session';
import { nanosToMs } from '../../time/instant';
import { unaccountedEvents } from '../../streams/status';

import type { Bench } from './bench';
import { type Cell, inSlices, inSteps } from './cells';
import { type Changes, type SessionState, stateOf } from './changes';
import { releaseOpenedSince } from './opened';
import { type Reach, aggregatorsIn, wholesOf } from './reach';
import { type Watched, addDifferences, statesOf } from './session-watch';
import { ALL_TIME, type Span } from './span';

const RESTATED_AT_ONCE = 256;

export function totalsOf({ recipe }: Aggregator, { count, first, last, states, slot }: Session): Totals {
  return { count, first, last, recipe: recipe as Recipe, states: states.save(slot) };
}

/** One commit's changes to what a stream's aggregators hold. Each result gets one revision at most. */
export class Amendment {
  readonly context: StreamContext;
  /** Each aggregate whose results wait until all is settled, with its sessions and the id of the newest before anything changed. */
  private readonly earlier = new Map<
    Aggregator,
    { lastId: number; watched: Watched; sessions: Map<number, SessionState> }
  >();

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

  /** `groupsOf` gives the only groups of an inlet that will change, if that is known. */
  static async begin(
    parts: [Bench, Reach, Span, Amendment['reason'], Changes],
    groupsOf?: (inlet: Aggregator) => ReadonlySet<string> | undefined
  ): Promise<Amendment> {
    const amendment = new Amendment(...parts);
    const { bench, reach } = amendment;
    const carrying = reach.inlets.flatMap(({ aggregate }) => (aggregate.wholes?.corrector ? aggregate : []));
    // What is carried across periods may reach any time.
    const span = aggregatorsIn(reach).some(({ wholes }) => wholes?.corrector) ? ALL_TIME : amendment.span;
    for (const aggregate of [...carrying, ...reach.later]) {
      const watched = { span, groups: carrying.includes(aggregate) ? groupsOf?.(aggregate) : undefined };
      const sessions = await statesOf(bench, aggregate, watched);
      amendment.earlier.set(aggregate, { lastId: aggregate.table.lastId, watched, sessions });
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
   * Has the following periods and each later aggregate follow, and releases the sessions that this opens in periods that
   * are over. `sweep` comes before an aggregate hands anything on.
   */
  async follow(sweep?: (aggregate: Aggregator) => Promise<void>): Promise<void> {
    const { bench, context, reach, changes } = this;
    reach.inlets.forEach(({ aggregate }) => aggregate.endBatch(context));
    for (const [aggregate, { lastId, watched, sessions }] of this.earlier) {
      const wholes = wholesOf(aggregate);
      await bench.load(wholes.settle());
      await sweep?.(aggregate);
      await bench.load(wholes.settle());
      await releaseOpenedSince(this, aggregate, lastId);
      await inSteps((aggregate.results ?? wholes).publisher.resume(context), bench.pause);
      aggregate.endBatch(context);
      addDifferences(changes, aggregate, sessions, await statesOf(bench, aggregate, watched));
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
      const standing = wholes.filter(stands);
      const isOver = period !== undefined && nanosToMs(period.end) <= context.nowMs;
      const isReleased = standing.length > 0 || (open.length === 0 && isOver && aggregator.wholes !== undefined);
      const earlier = standing.find(({ isPartial }) => !isPartial) ?? standing[0] ?? wholes[0];
      // An empty session is owed, or not, by the periods before it.
      const stays = isReleased ? undefined : fresh;
      this.replaceOpen(
        aggregator,
        open.filter(({ count }) => count > 0 || stays),
        stays
      );
      if (isReleased) {
        restatements.push({ group, period, earlier, totals: fresh && totalsOf(aggregator, fresh) });
        tally.released += standing.reduce((gain, whole) => gain - eventsIn(aggregator, whole), fresh?.count ?? 0);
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
    const changes = this.earlier.has(aggregator) ? undefined : this.changes;
    const drop = (session: Session): void => {
      changes?.addSession(aggregator, stateOf(aggregator, session), undefined);
      // Its events count elsewhere now, or nowhere. `balance` says which.
      setup.tally.deleted -= session.count;
      aggregator.close(session, 'deleted', this.context);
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
    changes?.addSession(aggregator, before, stateOf(aggregator, session));
  }
}

/** Its share of the aggregator's account. An event is in several of the results that it gave while its periods slid. */
function eventsIn({ wholes, results }: Aggregator, { count, period, recipe: { everyMs } }: Whole): number {
  return period && everyMs !== undefined && wholes === results
    ? (count * everyMs) / nanosToMs(period.end - period.start)
    : count;
}

/** Events that an aggregator has gained count as having come in, and those that it has lost as deleted. */
function balance({ setup: { tally }, table }: Aggregator): void {
  tally.released = Math.max(0, Math.round(tally.released));
  const lost = unaccountedEvents({ tally }) - table.events;
  tally[lost > 0 ? 'deleted' : 'in'] += Math.abs(lost);
}
