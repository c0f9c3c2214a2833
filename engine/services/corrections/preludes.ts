import type { TimedBatch } from '../../batch/batch';
import type { Corrector, Prelude, Preludes } from '../../operators/aggregate/wholes/corrector';
import type { Interval } from '../../periods/periods';
import type { Aggregator } from '../../sessions/aggregator';
import type { Stage } from '../../streams/stream';
import { msToNanos, nanosToMs } from '../../time/instant';
import { detach } from '../../values/grouping';
import { whyNotKept } from '../kept/coverage';
import { Replay } from '../kept/replay';

import { totalsOf } from './amendment';
import { inSteps } from './cells';
import type { Extent } from './extent';
import { Partners } from './partners';
import { type Reach, marginMsOf } from './reach';
import { Rebuild } from './rebuild';
import type { Span } from './span';
import type { Work } from './work';

const PRELUDE_BYTES = 500;

/** As many sessions as gather before they are folded into their groups' preludes. */
const MAX_SESSIONS = 10_000;

function correctorOf({ wholes }: Aggregator): Corrector {
  return wholes?.corrector as Corrector;
}

/**
 * After an edit, the results before a range may lack the reading, or the filling, that its first periods go on from. This
 * finds that in the earlier events, as today's definition reads them, and changes nothing of their own results.
 */
export class PreludeReader {
  /** By the state id of an inlet, and then by anchor and group. */
  private readonly found = new Map<string, Map<string, Prelude>>();
  private readonly aggregates: Aggregator[];
  private readonly span: Span;
  private readonly reading: { rebuild: Rebuild; replay: Replay; partners: Partners } | undefined;
  private replayedUpTo = 0;

  constructor(
    private readonly work: Work,
    private readonly reach: Reach,
    { recarried }: Extent,
    toMs: number
  ) {
    const inlets = reach.inlets.filter(({ aggregate }) => toMs > -Infinity && recarried.includes(aggregate.stateId));
    this.aggregates = inlets.map(({ aggregate }) => aggregate);
    this.aggregates.forEach(({ stateId }) => this.found.set(stateId, new Map()));
    const backMs = this.aggregates
      .map((aggregate) => correctorOf(aggregate).reach)
      .map(({ hasCounters, fillNs = 0n }) => (hasCounters ? Infinity : nanosToMs(fillNs) + 1 + marginMsOf(reach)));
    this.span = { fromMs: toMs - Math.max(0, ...backMs), toMs };
    if (inlets.length > 0) {
      const rebuild = new Rebuild(work);
      const add = ({ stream }: Stage, batch: TimedBatch): void =>
        inlets.forEach((inlet) => inlet.stream.id === stream.id && rebuild.add(inlet.aggregate, batch));
      const options = { as: 'today', ...this.span, memory: work.read.memory } as const;
      const replay = new Replay(work.context, work.hosted, reach.root, options, { reach: add });
      this.reading = { rebuild, replay, partners: new Partners(work, reach, this.span, add) };
    }
  }

  async catchUp(pause: () => unknown): Promise<void> {
    if (this.reading) {
      const { rebuild, replay, partners } = this.reading;
      const between = (): unknown => (this.fold(rebuild, MAX_SESSIONS), pause());
      const upTo = await this.work.lastKept();
      await inSteps(replay.run({ after: this.replayedUpTo, upTo }), between);
      this.replayedUpTo = upTo;
      await partners.catchUp(between);
      this.fold(rebuild, 0);
    }
  }

  of({ stateId }: Aggregator): Preludes {
    const { work, reach, span } = this;
    const groups = this.found.get(stateId);
    const areAllKept = [reach.root, ...reach.partners].every((root) => !whyNotKept(work.hosted, root, span));
    return { groups: groups?.values() ?? [], areAll: span.toMs === -Infinity || (groups !== undefined && areAllKept) };
  }

  dispose(): void {
    Object.values(this.reading ?? {}).forEach((each) => each.dispose());
  }

  private fold(rebuild: Rebuild, mostLeft: number): void {
    const start = msToNanos(this.span.toMs);
    for (const aggregate of this.aggregates) {
      const twin = rebuild.twinOf(aggregate);
      const { table, settings } = twin;
      const preludes = this.found.get(aggregate.stateId) as Map<string, Prelude>;
      for (const slot of table.rows.size > mostLeft ? table.allSlots() : []) {
        const session = table.at(slot);
        const [group, own] = [detach(session.key), twin.boundsOf(session)];
        // A period with an anchor may reach into the range, and is then recomputed itself.
        if (own.end <= start) {
          const name = `${own.anchor} ${group}`;
          const period = settings.rules.before(settings.rules.periodAt(start, own.anchor) as Interval);
          const prelude = preludes.get(name) ?? { group, period, trail: { lastEvent: undefined, carry: null } };
          prelude.trail = correctorOf(aggregate).trailWith(prelude.trail, {
            ...totalsOf(twin, session),
            group,
            period: own,
          });
          preludes.set(name, prelude);
        }
        twin.close(session, 'deleted');
      }
    }
    rebuild.countMemory([...this.found.values()].reduce((sum, { size }) => sum + PRELUDE_BYTES * size, 0));
  }
}
