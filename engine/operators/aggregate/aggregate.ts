import type { Continuity } from '../../accumulators/measure';
import { type Inputs, Measures } from '../../accumulators/measures';
import type { AccumulatorTable } from '../../accumulators/table';
import { type Batch, type TimedBatch, itemAt } from '../../batch/batch';
import { type Faults, eachSoundRun, splitAt } from '../../batch/faults';
import type { TimedItem } from '../../batch/item';
import type { Times } from '../../batch/times';
import type { StreamContext } from '../../exchange/context';
import type { ReleaseReason } from '../../model/api/results';
import type { AggregateDefinition } from '../../model/definition/aggregate';
import { lengthMsOf } from '../../model/definition/step-checks';
import type { Period } from '../../periods/period-finder';
import { feedersAfter, restingOnUnlike } from '../../results/meaning';
import { RenamedValues } from '../../results/renamed-values';
import type { Recipe, StreamResult } from '../../results/result';
import { Aggregator } from '../../sessions/aggregator';
import type { Outlook } from '../../sessions/outlook';
import { rivalsOf, takeEventsUnlessRivalled } from '../../sessions/rivals';
import { NO_SLOT } from '../../sessions/table/rows';
import { Intake, type Session } from '../../sessions/table/session';
import type { Archive } from '../../state/archive';
import { withRoom } from '../../state/growth';
import type { Journal } from '../../state/journal';
import type { ArchiveBacklog } from '../../state/loading';
import { nanosToMs } from '../../time/instant';
import { within } from '../../values/errors';
import type { Fields, Value } from '../../values/value';
import type { Output, Setup, Upstream } from '../operator';

import { CloseBefore } from './close-before';
import { CloseCondition } from './close-condition';
import { Keeping } from './keeping';
import { OpenSessions } from './open-sessions';
import { SessionOutlook } from './outlook/session-outlook';
import { TimelineOutlook } from './outlook/timeline-outlook';
import { continuityOf, idsIn, recipeOf, sourcesOfField } from './recipe';
import { ReleasedSessions } from './released';
import { closesByPeriod, leastLifeMsOf, refuseMixedLevels, refuseUnrevisedReadings, settingsOf } from './settings';
import { limitAnchors } from './timeline/anchor-limit';
import { type Reach, reachOf } from './timeline/reach';
import { followInSession } from './timeline/session-carry';
import { Timeline } from './timeline/timeline';
import { adoptTracks } from './timeline/track-edits';
import { FirstRevisions } from './wholes/first-revisions';

type AggregateSession = Session<AccumulatorTable>;

export class Aggregate extends Aggregator<AccumulatorTable> {
  readonly reads: readonly string[];
  readonly downstream: Upstream;
  readonly measures: Measures;
  override readonly recipe: Recipe;
  readonly sessions: OpenSessions;
  readonly outgoing: ReleasedSessions;
  /** Set if its periods depend on those before them. */
  timeline: Timeline | undefined;
  private keeping: Keeping;
  private readonly reach: Reach | undefined;
  private readonly when: CloseCondition | undefined;
  private readonly before: CloseBefore | undefined;
  private readonly fullCount: number;
  private readonly closesWithBatch: boolean;
  private readonly valuesText: string;
  /** The slots of the sessions that close at the end of this batch. */
  private readonly inBatch = new Set<number>();
  /** One for all the sessions of an edit, since the pairing of values is cached by it. */
  private readonly continuities = new WeakMap<Aggregate, Continuity>();
  /** The session of each row of the run in hand. */
  private slots = new Int32Array(1);

  constructor(
    private readonly definition: AggregateDefinition,
    setup: Setup
  ) {
    const { values, close } = definition;
    const settings = settingsOf(definition, setup);
    const { groupBy } = settings;
    const onArrival = !setup.upstream.onEventTime;
    const layout = Object.keys(values).map((name) => [name, setup.identityOf(name).id] as const);
    const ids = idsIn(layout);
    const measures = within(
      ['values'],
      () => new Measures(values, setup.isMissing, { ids, time: setup.time, onArrival })
    );
    super(setup, { ...settings, createStates: () => measures.createTable() });

    const { when, before } = close;
    const everyMs = definition.every === undefined ? undefined : lengthMsOf(definition.every);
    this.measures = measures;
    this.when =
      when === undefined
        ? undefined
        : within(['close', 'when'], () => new CloseCondition(when, measures, this.grouping, setup));
    this.before =
      before === undefined
        ? undefined
        : within(['close', 'before'], () => new CloseBefore(before, measures, this.grouping, setup));
    this.reads = [
      ...groupBy,
      ...measures.fields,
      ...(this.when?.eventFields ?? []),
      ...(this.before?.eventFields ?? []),
      ...(settings.rules.anchors?.fields ?? []),
    ];
    this.recipe = recipeOf({ groupBy, values, ids, everyMs }, measures, setup);
    this.sessions = new OpenSessions(this, this.recipe, closesByPeriod(definition, setup));
    this.outgoing = new ReleasedSessions(this.source, this.grouping, measures);
    this.outgoing.partRecipe = this.sessions.partRecipeOf(this.recipe);
    this.fullCount = close.count ?? Infinity;
    this.valuesText = JSON.stringify([values, ids, onArrival]);
    // Offline, the buffers of one window give their one result at the end.
    this.closesWithBatch = (close.batchEnd ?? false) && !(setup.isOffline && this.sessions.takesLateEvents);
    this.reach = reachOf(definition, setup.upstream.marksEnd === true);
    refuseUnrevisedReadings(definition, setup);
    refuseMixedLevels(definition, setup);
    this.keeping = this.keepAfter(undefined);

    const { stateId, recipe } = this;
    const leastLifeMs = Math.max(leastLifeMsOf(settings.rules, this.reach), setup.upstream.revisable?.leastLifeMs ?? 0);
    const fields = [...groupBy, ...measures.names];
    this.downstream = {
      onEventTime: true,
      hasMeta: true,
      marksEnd: this.source.boundsMarkEnd,
      renamedValues: new RenamedValues(layout, setup.identityOf().layouts ?? [], groupBy),
      revisable: this.wholes && { stateId, groupBy, fields, changed: [], isRetimed: false, leastLifeMs },
      sourcesOf: (field) => sourcesOfField(field, recipe, measures, stateId),
      feeders: feedersAfter(setup.upstream.feeders, stateId),
    };
  }

  override get archives(): readonly Archive[] {
    return this.keeping.archives;
  }

  override get backlog(): ArchiveBacklog {
    return this.keeping;
  }

  get otherJournals(): readonly Journal[] {
    return this.keeping.tracks ? [this.keeping.tracks] : [];
  }

  override get outlook(): Outlook | undefined {
    const { timeline, reach } = this;
    const { tracks } = this.keeping;
    return timeline ? new TimelineOutlook(this, timeline) : tracks && reach && new SessionOutlook(this, reach, tracks);
  }

  process(batch: TimedBatch, out: Output, context: StreamContext): void {
    const { wholes } = this;
    const add = (run: TimedBatch): void => this.add(run, out, context);
    if (!wholes?.members) {
      return add(batch);
    }
    splitAt(batch, batch.trails.replaces, add, (row, replaces) => {
      // A withdrawal is no input: the one that it takes back is counted as replaced.
      this.setup.tally.in -= Number(replaces.isWithdrawn);
      const item = Object.assign(itemAt(batch, row) as TimedItem, { replaces });
      // Its notes are filed before it has its turn.
      item.revision &&= { id: item.revision.id };
      wholes.addReplacement({ item, context, add });
    });
  }

  override check(batch: Batch, faults: Faults): void {
    super.check(batch, faults);
    this.measures.read(batch, faults);
  }

  override endBatch(context: StreamContext): void {
    for (const slot of this.inBatch) {
      this.release(this.table.at(slot), 'batchEnd', context);
    }
    super.endBatch(context);
  }

  override close(session: AggregateSession, fate: 'released' | 'deleted', context?: StreamContext): void {
    if (this.inBatch.size > 0) {
      this.inBatch.delete(session.slot);
    }
    if (this.timeline && fate === 'deleted') {
      return this.timeline.delete(session, () => super.close(session, fate), context);
    }
    super.close(session, fate);
  }

  release(session: AggregateSession, cause: ReleaseReason, context: StreamContext): void {
    const { wholes, table, sessions } = this;
    const reason = cause === 'end' && this.definition.close.batchEnd && !this.closesWithBatch ? 'batchEnd' : cause;
    const cost = this.ownCostOf(session);
    if (this.timeline) {
      this.timeline.release(session, reason, context);
      return this.emitter.added(cost, context);
    }
    if (this.keeping.tracks && this.reach) {
      followInSession(this.keeping.tracks, this.reach, session);
    }
    const period = this.settings.rules.periodOf(session);
    if (wholes && period && sessions.takesLateEvents && !wholes.releases(session.id, period.startMs, table.lastId)) {
      wholes.addLate(sessions.lateOf(session, reason, context));
      return this.close(session, 'released');
    }
    this.outgoing.addSession(session, table.ids, reason, period);
    this.close(session, 'released');
    this.emitter.added(cost, context);
  }

  override turnsOf(session: AggregateSession, reason: ReleaseReason, nowMs: number): Iterable<AggregateSession> {
    return this.timeline?.followUps.turnsOf(session, reason, nowMs) ?? [session];
  }

  override costOf(session: AggregateSession): number {
    const { timeline, settings } = this;
    return this.ownCostOf(session) + (timeline?.costOf(session, settings.rules.periodOf(session) as Period) ?? 0);
  }

  override resultOf(session: AggregateSession, reason: ReleaseReason): StreamResult {
    return this.outgoing.resultOf(session, this.table.ids, reason, this.boundsOf(session));
  }

  override shareStates(): void {
    this.sessions.sharesStates = true;
    this.outgoing.partRecipe = this.sessions.partRecipeOf(this.recipe);
  }

  contentsOf({ states, slot }: AggregateSession): { values: Fields } {
    return { values: states.results(slot) };
  }

  override valueIn({ states, slot }: AggregateSession, name: string): Value {
    return states.result(slot, name);
  }

  /** A deleted session that comes back joins those that opened in its place. */
  override reopen(session: AggregateSession, context: StreamContext): void {
    const wasByTime = session.intake === Intake.byTime;
    super.reopen(session, context);
    this.timeline?.followUps.noteOpen(session);
    let whole = session;
    while (wasByTime) {
      const { firstMs, firstNanos, lastMs, lastNanos } = whole;
      const { rules } = this.settings;
      const rival = rivalsOf(this.table, rules, whole).find((other) =>
        rules.fits(other, firstMs, firstNanos, lastMs, lastNanos)
      );
      if (!rival) {
        break;
      }
      whole = this.merge(whole, rival, context);
      takeEventsUnlessRivalled(this.table, rules, whole);
      this.schedule(whole);
    }
    const span = { fromMs: whole.firstMs, toMs: whole.lastMs };
    this.wholes?.addReturned({ id: whole.id, span, context }, nanosToMs(this.boundsOf(whole).start));
    if (whole.count >= this.fullCount) {
      this.release(whole, 'count', context);
    }
  }

  override conflictsWith(previous: this): string[] {
    const { recipe } = this;
    const values = [
      ...this.measures.conflicts(previous.measures, continuityOf(this.setup, previous.setup)),
      ...restingOnUnlike(recipe, previous.recipe),
    ];
    return [...super.conflictsWith(previous), ...Array.from(new Set(values), (name) => `values.${name}`)];
  }

  override adopt(previous: this): void {
    const goesOn = this.keepsStatesOf(previous) ? undefined : continuityOf(this.setup, previous.setup);
    this.keeping = this.keepAfter(previous.keeping);
    adoptTracks(this.keeping.tracks, this, previous, super.conflictsWith(previous).length === 0, goesOn);
    super.adopt(previous);
    if (previous.before && !this.before) {
      this.table.allSlots().forEach((slot) => this.table.setHasStart(slot, false));
    }
    if (!previous.sessions.takesLateEvents) {
      // Other close rules may have left several sessions of one group and period.
      this.table.allSlots().forEach((slot) => this.wholes?.doubtUpTo(this.table.at(slot).firstMs));
    }
    this.timeline?.followUps.endIdle();
  }

  override valuesDroppedFrom(previous: this): string[] {
    return this.measures.dropped(previous.measures);
  }

  convert(slot: number, from: AccumulatorTable, fromSlot: number, previous: this): void {
    const goesOn = this.continuities.get(previous) ?? continuityOf(this.setup, previous.setup);
    this.continuities.set(previous, goesOn);
    // An empty session has missed no event of a new value.
    if (this.table.rows.countAt(slot) > 0) {
      this.table.rows.states.adopt(slot, from, fromSlot, goesOn);
    }
  }

  protected override prepareSessions(): void {
    super.prepareSessions();
    this.table.rows.states.followArrivals(this.table.allSlots());
    this.timeline?.followUps.noteAllOpen();
  }

  protected override readKeys(batch: TimedBatch): Faults {
    const faults = super.readKeys(batch);
    if (this.timeline && this.settings.rules.anchors) {
      limitAnchors(this, this.timeline.tracks, batch, faults);
    }
    return faults;
  }

  protected override open(row: number, times: Times, context: StreamContext): number {
    const slot = super.open(row, times, context);
    this.timeline?.followUps.noteOpen(this.table.at(slot));
    return slot;
  }

  protected keepsStatesOf(previous: this): boolean {
    return this.valuesText === previous.valuesText;
  }

  override isOverdue(session: AggregateSession, nowMs: number): boolean {
    return this.timeline?.followUps.isOverdue(session, nowMs) ?? false;
  }

  /** Its result carries all that it holds, and all that an earlier revision held. */
  private ownCostOf(session: AggregateSession): number {
    const { id, states, slot } = session;
    const period = this.settings.rules.periodOf(session);
    return 1 + states.entriesOf(slot) / 16 + ((period && this.wholes?.costOf(id, period.startMs)) ?? 0);
  }

  private keepAfter(previous: Keeping | undefined): Keeping {
    const { sessions, reach } = this;
    const keeping = new Keeping(sessions, reach, previous);
    const { tracks, results } = keeping;
    [this.archive, this.wholes, this.results] = [keeping.archive, keeping.wholes, results];
    this.outgoing.filing = results && new FirstRevisions(sessions, results.files);
    this.outgoing.stepFiling =
      this.wholes && reach?.steps ? new FirstRevisions(sessions, this.wholes.files) : undefined;
    this.timeline = reach && tracks && sessions.takesLateEvents ? new Timeline(this, reach, tracks) : undefined;
    return keeping;
  }

  private add(batch: TimedBatch, out: Output, context: StreamContext): void {
    if (this.when || this.before || this.table.rows.states.isNearLimit(batch.rows.length)) {
      return this.takeSingly(batch, out, context);
    }
    const faults = this.readKeys(batch);
    const inputs = this.measures.read(batch, faults);
    eachSoundRun(batch, faults, out, (run) => {
      this.take(run, inputs, context);
      this.emitter.flush(context);
    });
  }

  /** Places the rows one by one, and updates their states by the column. Those must be up to date before any is read. */
  private take(batch: TimedBatch, inputs: Inputs, context: StreamContext): void {
    const { rows, times } = batch;
    const { table, fullCount, closesWithBatch } = this;
    const { states } = table.rows;
    const members = this.wholes?.members;
    const holders: number[] | undefined = members && [];
    const slots = (this.slots = withRoom(this.slots, rows.length));
    let updated = 0;
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      let slot = table.place(row, times.ms[row] as number, times.nanos[row] as number);
      const { bridged } = table.groups;
      if (slot === NO_SLOT) {
        slot = this.open(row, times, context);
      } else if (bridged !== NO_SLOT) {
        states.update(inputs, rows, slots, updated, (updated = at), times);
        ({ slot } = this.merge(table.at(slot), table.at(bridged), context));
      }
      slots[at] = slot;
      holders?.push(table.rows.idAt(slot));
      const mustSchedule = this.admit(slot, row, times, context) || bridged !== NO_SLOT;
      if (table.rows.countAt(slot) >= fullCount) {
        states.update(inputs, rows, slots, updated, (updated = at + 1), times);
        this.release(table.at(slot), 'count', context);
      } else if (closesWithBatch) {
        this.inBatch.add(slot);
      } else if (mustSchedule) {
        this.schedule(table.at(slot));
      }
    }
    states.update(inputs, rows, slots, updated, rows.length, times);
    members?.putTaken(batch, holders as number[], context.steadyMs);
  }

  /** For when a session's state may reject a row, or close the session. */
  private takeSingly(batch: TimedBatch, out: Output, context: StreamContext): void {
    const { table, when, before } = this;
    const { events, rows, times, trails, scope } = batch;
    const faults = this.readKeys(batch);
    const inputs = this.measures.read(batch, faults);
    this.eachRow(batch, faults, out, context, (row, at) => {
      const place = (): number => table.place(row, times.ms[row] as number, times.nanos[row] as number);
      let found = place();
      when?.check(found === NO_SLOT ? undefined : table.at(found), events, row);
      const isStart = before?.closeAhead(table, batch, row, (ended) => this.release(ended, 'condition', context));
      found = before ? place() : found;
      if (found !== NO_SLOT) {
        table.rows.states.checkRoom(found, inputs, row);
      }
      this.take({ events, rows: rows.subarray(at, at + 1), times, trails, scope }, inputs, context);
      const session = table.at(this.slots[0] as number);
      if (session.id !== 0 && isStart) {
        table.setHasStart(session.slot, true);
      }
      if (session.id !== 0 && when?.holds(session, events, row)) {
        this.release(session, 'condition', context);
      }
    });
  }

  /** The older session takes in the other. An empty one just goes. */
  private merge(one: AggregateSession, other: AggregateSession, { steadyMs }: StreamContext): AggregateSession {
    const isOneKept = one.count === 0 || other.count === 0 ? one.count > 0 : one.id < other.id;
    const [kept, gone] = isOneKept ? [one, other] : [other, one];
    const { pinnedMs, states } = gone;
    if (gone.count === 0) {
      this.table.remove(gone.slot);
      return kept;
    }
    states.merge(kept.slot, states, gone.slot);
    if (this.isHeld(gone)) {
      this.table.setBackfill(kept.slot, gone.backfill);
    }
    this.wholes?.files.absorb(gone.id, kept.id, { fromMs: gone.firstMs, toMs: gone.lastMs }, steadyMs);
    this.inBatch.delete(gone.slot);
    this.table.absorb(kept, gone);
    if (pinnedMs !== null) {
      this.pin(kept, Math.max(pinnedMs, kept.pinnedMs ?? 0));
    }
    return kept;
  }
}
