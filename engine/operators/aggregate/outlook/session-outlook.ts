import type { AccumulatorTable } from '../../../accumulators/table';
import type { Aggregator } from '../../../sessions/aggregator';
import type { Outlook, Prospect } from '../../../sessions/outlook';
import type { Session } from '../../../sessions/table/session';
import type { Loading } from '../../../state/loading';
import { type Reach, readingSpanOf } from '../timeline/reach';
import type { Tracks } from '../timeline/tracks';

import { gatherInSlices } from './slices';

/** What it costs to look at a session's key, as a share of working it out. */
const LOOK_COST = 0.1;

/** For counters in sessions that have other ends than their periods: a group's open ones go on from each other. */
export class SessionOutlook implements Outlook {
  readonly changesValues = true;

  constructor(
    private readonly host: Aggregator<AccumulatorTable>,
    private readonly reach: Reach,
    private readonly tracks: Tracks
  ) {}

  *ofSessions(ids: Iterable<number>): Generator<Loading<Map<number, Prospect>>> {
    const { host } = this;
    const wanted = new Set<number>();
    const byGroup = new Map<string, number[]>();
    yield* this.each(ids, (id) => {
      const session = host.table.find(id);
      wanted.add(id);
      void (session && byGroup.set(session.key, []));
      return LOOK_COST;
    });
    yield* this.each(host.journal.between(0, host.table.lastId), ({ key, id }) => {
      byGroup.get(key)?.push(id);
      return LOOK_COST;
    });

    const table = host.settings.createStates();
    yield* this.each(byGroup, ([key, own], prospects) => {
      const sessions = own.flatMap((id): Session<AccumulatorTable> | [] => host.table.find(id) ?? []);
      let carry = this.tracks.find(key)?.carry ?? null;
      let cost = 0;
      for (const session of sessions.sort((one, other) => Number(one.first - other.first))) {
        const { id, count, first, last } = session;
        table.clear(0);
        table.merge(0, session.states, session.slot);
        table.follow(0, carry, readingSpanOf(this.reach, { start: first, end: last }));
        carry = table.saveCarry(0);
        cost += host.costOf(session);
        if (wanted.has(id)) {
          const period = host.boundsOf(session);
          prospects.set(id, { key, period, count, values: table.results(0), states: table.saveSummary(0) });
        }
      }
      return cost;
    });
  }

  private each<Item>(
    items: Iterable<Item>,
    take: (item: Item, prospects: Map<number, Prospect>) => number
  ): Iterable<Loading<Map<number, Prospect>>> {
    return gatherInSlices(items, () => new Map<number, Prospect>(), take);
  }
}
