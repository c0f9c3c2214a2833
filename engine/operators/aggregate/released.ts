import type { Measures } from '../../accumulators/measures';
import type { AccumulatorTable } from '../../accumulators/table';
import { type Batch, NO_TRAILS, batchOf } from '../../batch/batch';
import { Times, joinTime } from '../../batch/times';
import type { StreamContext } from '../../exchange/context';
import type { ReleaseReason } from '../../model/api/results';
import type { Period } from '../../periods/period-finder';
import type { Interval } from '../../periods/periods';
import type { Part, Recipe, StreamResult } from '../../results/result';
import type { Revision } from '../../results/revision';
import { type SessionSource, idEndOf, idStartOf, metaOf } from '../../sessions/meta';
import type { Outgoing } from '../../sessions/outgoing';
import type { Session } from '../../sessions/table/session';
import type { SessionIds } from '../../sessions/table/session-ids';
import { type Grouping, groupValue } from '../../values/grouping';
import type { Stored } from '../../values/stored';
import type { Fields } from '../../values/value';

import { ReleasedEvents } from './released-events';
import { type Extent, Fact, ReleasedRows } from './released-rows';
import { ResultLayout } from './result-layout';
import type { FirstRevisions } from './wholes/first-revisions';

type AggregateSession = Session<AccumulatorTable>;

/** What a result is made from: a session, or the steps of a sliding period. */
export type Released = Pick<AggregateSession, 'id' | 'tag' | 'states' | 'slot' | 'keyTexts' | 'late'> & Extent;

const NOTHING_LOOKED_UP: readonly Fields[] = [];

/** The results of the sessions that an aggregate has just released. */
export class ReleasedSessions implements Outgoing {
  /** The recipe by which results carry their states; undefined if they carry none. */
  partRecipe: Recipe | undefined;
  /** Set if they may be revised. */
  filing: FirstRevisions | undefined;
  /** Set if its periods slide. */
  stepFiling: FirstRevisions | undefined;
  private steps: ReleasedRows | undefined;
  private layout: ResultLayout | undefined;
  private rows: ReleasedRows | undefined;
  private tag: string | undefined;
  private idStart = '';

  constructor(
    private readonly source: SessionSource,
    private readonly grouping: Grouping,
    private readonly measures: Measures
  ) {}

  /** It takes all that it needs at once, since the session is about to close. */
  addSession(session: Released, ids: SessionIds, reason: ReleaseReason, period: Period | undefined): void {
    const rows = (this.rows ??= new ReleasedRows());
    const { id, states, slot, keyTexts } = session;
    const { names, formulas } = this.measures;
    rows.add(id, session, session.late, this.idStartFor(session.tag ?? ids.tagOf(id)));
    rows.reasons.push(reason);
    rows.idEnds.push(ids.isCopied(id) ? this.digestOf(session, period) : '');
    for (let index = 0; index < keyTexts.length; index++) {
      rows.cells.push(groupValue(keyTexts[index] as string));
    }
    const all = formulas.length > 0 ? states.results(slot) : undefined;
    for (let index = 0; index < names.length; index++) {
      const name = names[index] as string;
      rows.cells.push(all ? (all[name] ?? null) : states.result(slot, name));
    }
    if (period) {
      rows.periods.push(period);
    }
    if (this.partRecipe || this.filing) {
      rows.keys.push(keyTexts.length > 1 ? JSON.stringify(keyTexts) : (keyTexts[0] ?? ''));
      const summary = states.saveSummary(slot);
      rows.summaries.push(summary);
      rows.states.push(this.filing && states.takesReadings ? states.save(slot) : summary);
    }
  }

  /** A step is only filed. */
  addStep(id: number, group: string, period: Period, extent: Extent, states: Stored): void {
    const steps = (this.steps ??= new ReleasedRows());
    steps.add(id, extent, false, '');
    steps.periods.push(period);
    steps.keys.push(group);
    steps.states.push(states);
  }

  *take({ steadyMs }: StreamContext): Generator<Batch> {
    const { rows, steps, partRecipe: recipe, filing } = this;
    if (steps) {
      this.steps = undefined;
      this.stepFiling?.file(steps, [], steadyMs);
    }
    if (!rows) {
      return;
    }
    this.rows = undefined;
    this.layout ??= new ResultLayout(this.source, [...this.grouping.fields, ...this.measures.names]);
    const part = (row: number): Part | undefined =>
      recipe && {
        key: rows.keys[row] as string,
        states: rows.summaries[row] ?? null,
        recipe,
        lookedUp: NOTHING_LOOKED_UP,
      };
    const revisions = filing?.revisionsOf(rows);
    const revision = revisions ? (row: number): Revision | undefined => revisions[row] : NO_TRAILS.revision;
    yield batchOf(new ReleasedEvents(this.layout, rows), timesOf(rows), { ...NO_TRAILS, part, revision });
    if (revisions) {
      filing?.file(rows, revisions, steadyMs);
    }
  }

  /** What an open session would give if it were released now. */
  resultOf(session: AggregateSession, ids: SessionIds, reason: ReleaseReason, bounds: Interval): StreamResult {
    const { key, states, slot } = session;
    const { partRecipe: recipe } = this;
    const data = Object.assign(this.grouping.groupOf(key), states.results(slot));
    data.meta = metaOf(this.source, ids, session, { reason, bounds, content: () => states.results(slot) });
    return { data, time: bounds.start, part: recipe && { key, states: states.save(slot), recipe, lookedUp: [] } };
  }

  private idStartFor(tag: string): string {
    if (tag !== this.tag) {
      this.tag = tag;
      this.idStart = idStartOf(this.source, tag);
    }
    return this.idStart;
  }

  private digestOf(session: Released, period: Period | undefined): string {
    const { firstMs, firstNanos, lastMs, lastNanos } = session;
    const bounds = period?.interval ?? { start: joinTime(firstMs, firstNanos), end: joinTime(lastMs, lastNanos) };
    return idEndOf(this.source, session, bounds, session.states.results(session.slot));
  }
}

/** A result has the time of its start, and its lateness counts from its end. */
function timesOf(rows: ReleasedRows): Times {
  const times = new Times(rows.length);
  for (let row = 0; row < rows.length; row++) {
    const period = rows.periods.length > 0 ? rows.periods[row] : undefined;
    times.ms[row] = period ? period.startMs : rows.fact(row, Fact.firstMs);
    times.nanos[row] = period ? period.startNanos : rows.fact(row, Fact.firstNanos);
    times.lateFrom.push(period?.interval.end ?? joinTime(rows.fact(row, Fact.lastMs), rows.fact(row, Fact.lastNanos)));
  }
  return times;
}
