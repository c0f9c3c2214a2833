import type { AccumulatorTable } from '../../accumulators/table';
import { timedItem } from '../../batch/item';
import type { ReleaseReason } from '../../model/api/results';
import type { Interval } from '../../periods/periods';
import type { Recipe, StreamResult } from '../../results/result';
import { type Source, metaOf } from '../../sessions/meta';
import { OutgoingItems } from '../../sessions/outgoing';
import type { Session } from '../../sessions/table/session';
import type { SessionIds } from '../../sessions/table/session-ids';
import type { Grouping } from '../../values/grouping';

type AggregateSession = Session<AccumulatorTable>;

/** The results of the sessions that an aggregate has just released. */
export class ReleasedSessions extends OutgoingItems {
  /** The recipe by which results carry their states; undefined if they carry none. */
  partRecipe: Recipe | undefined;

  constructor(
    private readonly source: Source,
    private readonly grouping: Grouping
  ) {
    super();
  }

  /** It takes all that it needs at once, since the session is about to close. */
  addSession(session: AggregateSession, ids: SessionIds, reason: ReleaseReason, bounds: Interval): void {
    const { data, time, part } = this.resultOf(session, ids, reason, bounds);
    this.add(timedItem(data, time, bounds.end, part));
  }

  resultOf(session: AggregateSession, ids: SessionIds, reason: ReleaseReason, bounds: Interval): StreamResult {
    const { key, states, slot } = session;
    const { partRecipe: recipe } = this;
    const data = Object.assign(this.grouping.groupOf(key), states.results(slot));
    data.meta = metaOf(this.source, ids, session, { reason, bounds, content: () => states.results(slot) });
    return { data, time: bounds.start, part: recipe && { key, states: states.save(slot), recipe, lookedUp: [] } };
  }
}
