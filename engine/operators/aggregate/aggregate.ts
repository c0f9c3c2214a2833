import type { Outcome } from '../row-by-row';
import { type TimedItem, timedItem } from '../../batch/item';
import type { ReleaseReason } from '../../model/api/results';
import { type AggregateDefinition, isCalendarPeriod } from '../../model/definition/aggregate';
import { type Duration, durationMs } from '../../model/duration';
import { withFieldsRenamed } from '../../model/field-references';
import { within } from '../../values/errors';
import { continues } from '../../accumulators/measure';
import { Measures, type States } from '../../accumulators/measures';
import type { Part, Recipe, StreamResult } from '../../results/result';
import { Aggregator, type AggregatorSettings } from '../../sessions/aggregator';
import { placementOf } from '../../sessions/placement';
import { type Codec, Intake, type Session } from '../../sessions/session';
import { SpanRules } from '../../periods/span-rules';
import { Waiting } from '../../periods/waiting';
import { RenamedValues } from '../../results/renamed-values';
import type { Turn } from '../../streams/item';
import { msToNanos } from '../../time/instant';
import { periodsOf } from '../../periods/periods';
import { scheduleOf } from '../../periods/schedule';
import type { Fields } from '../../values/value';

import { CloseCondition } from './close-condition';
import type { Setup, Upstream } from '../operator';
import { statesCodec } from './states-codec';

function nanosOf(duration: Duration | undefined): bigint | undefined {
  return duration === undefined ? undefined : msToNanos(durationMs(duration));
}

function settingsOf(definition: AggregateDefinition, { stream, upstream, identityOf }: Setup): AggregatorSettings {
  const { period, close } = definition;
  const groupBy = identityOf().keyOrder ?? definition.groupBy;
  const { at, idle } = close;
  const { zone } = stream.time;
  const isCalendar = period !== undefined && isCalendarPeriod(period);
  const lengthsMs = [idle, isCalendar ? undefined : period].map((length) => (length ? durationMs(length) : Infinity));
  const windows = close.batchEnd ? upstream.windows : undefined;
  return {
    kind: 'aggregate',
    groupBy,
    period: period ?? null,
    rules: new SpanRules({
      periods: period === undefined ? windows : periodsOf(period, zone),
      idle: nanosOf(idle),
      maxAge: nanosOf(close.maxAge),
      schedule: at === undefined ? undefined : within(['close', 'at'], () => scheduleOf(at, zone)),
    }),
    waiting: new Waiting(upstream.onEventTime, definition, stream.time, Math.min(...lengthsMs)),
    shape: {
      groupBy,
      period: isCalendar ? period : lengthsMs[1],
      'time.zone': isCalendar && zone,
      'time.field': stream.time.field,
      'close.batchEnd': period === undefined && windows !== undefined,
    },
  };
}

export class Aggregate extends Aggregator<States> {
  readonly reads: readonly string[];
  readonly downstream: Upstream;
  readonly codec: Codec<States>;
  readonly measures: Measures;
  readonly recipe: Recipe;
  /** Set if a topology combines the sessions of several groups, which takes their states. */
  sharesStates = false;
  private readonly sessionRecipe: Recipe;
  private readonly when: CloseCondition | undefined;
  private readonly inBatch = new Set<Session<States>>();
  private readonly valuesText: string;

  constructor(
    private readonly definition: AggregateDefinition,
    setup: Setup
  ) {
    super(setup, settingsOf(definition, setup));
    const { groupBy } = this.settings;
    const { values, close } = definition;
    const { when } = close;
    const onArrival = !setup.upstream.onEventTime;
    const layout = Object.keys(values).map((name) => [name, setup.identityOf(name).id] as const);
    const ids = layout.some(([name, id]) => name !== id) ? Object.fromEntries(layout) : undefined;
    this.measures = within(['values'], () => new Measures(values, setup.isMissing, { ids, onArrival }));
    this.when =
      when === undefined
        ? undefined
        : within(['close', 'when'], () => new CloseCondition(when, this.measures, this.grouping, setup.isMissing));
    const renamedValues = new RenamedValues(layout, setup.identityOf().layouts ?? [], groupBy);
    this.downstream = { onEventTime: true, hasMeta: true, renamedValues };
    this.codec = statesCodec(this.measures);
    this.reads = [...groupBy, ...this.measures.fields, ...(this.when?.eventFields ?? [])];
    this.recipe = { groupBy, values, ids, missing: setup.stream.missing, steps: [] };
    this.sessionRecipe = { ...this.recipe, ofSessions: true };
    this.valuesText = JSON.stringify([values, ids]);
  }

  take(item: TimedItem, turn: Turn): Outcome {
    const { measures, when } = this;
    const key = this.grouping.keyOf(item.data);
    const inputs = measures.read(item.data);
    const found = placementOf(this.table, this.settings.rules, key, item.time);
    if (found && measures.grows) {
      measures.checkRoom(found.session.state, inputs);
    }
    when?.check(key, found?.session.state ?? measures.create(), item.data);

    const placement = found ?? { session: this.open(key, item.time, measures.create(), turn) };
    if (placement.bridged) {
      placement.session = this.merge(placement.session, placement.bridged);
    }
    const { session } = placement;
    const mustSchedule = this.admit(placement, item, turn) || placement.bridged !== undefined;
    measures.add(session.state, inputs, item.time);

    if (this.isFull(session)) {
      this.release(session, 'count', turn);
    } else if (when?.holds(key, session.state, item.data)) {
      this.release(session, 'condition', turn);
    } else if (this.definition.close.batchEnd) {
      this.inBatch.add(session);
    } else if (mustSchedule) {
      this.schedule(session);
    }
    return 'held';
  }

  override endBatch(turn: Turn): void {
    for (const session of this.inBatch) {
      this.release(session, 'batchEnd', turn);
    }
    super.endBatch(turn);
  }

  override close(session: Session<States>, fate: 'released' | 'deleted'): void {
    this.inBatch.delete(session);
    super.close(session, fate);
  }

  release(session: Session<States>, reason: ReleaseReason, turn: Turn): void {
    this.close(session, 'released');
    const { data, time, part = this.sharedPartOf(session) } = this.resultOf(session, reason);
    this.emit(timedItem(data, time, this.boundsOf(session).end, part), turn);
  }

  /** What the session would give if it were released now. */
  resultOf(session: Session<States>, reason: ReleaseReason): StreamResult {
    const { key, state } = session;
    const bounds = this.boundsOf(session);
    const data = Object.assign(this.grouping.groupOf(key), this.measures.results(state));
    data.meta = this.metaOf(session, reason, bounds);
    const part = this.settings.rules.periods && {
      key,
      states: this.measures.save(state),
      recipe: this.recipe,
      lookedUp: [],
    };
    return { data, time: bounds.start, part };
  }

  contentsOf({ state }: Session<States>): { values: Fields } {
    return { values: this.measures.results(state) };
  }

  /** A deleted session that comes back joins those that opened in its place. */
  override reopen(session: Session<States>, turn: Turn): void {
    const wasByTime = session.intake === Intake.byTime;
    super.reopen(session, turn);
    this.measures.follow(session.state);
    let whole = session;
    while (wasByTime) {
      const { first, last } = whole;
      const rival = this.rivalsOf(whole).find((other) => this.settings.rules.fits(other, first, last));
      if (!rival) {
        break;
      }
      whole = this.merge(whole, rival);
      // Out of the index while its rivals are sought, or it would hide the one before it.
      this.table.reindex(whole, Intake.none, whole.pinnedMs);
      if (this.rivalsOf(whole).length === 0) {
        this.table.reindex(whole, Intake.byTime, whole.pinnedMs);
      }
      this.schedule(whole);
    }
    if (this.isFull(whole)) {
      this.release(whole, 'count', turn);
    }
  }

  override conflictsWith(previous: this): string[] {
    // The zone is part of the shape only with a calendar period, so it also comes and goes with that.
    const isSameZone = this.setup.stream.time.zone === previous.setup.stream.time.zone;
    return [
      ...super.conflictsWith(previous).filter((setting) => setting !== 'time.zone' || !isSameZone),
      ...this.measures.conflicts(previous.measures, this.continuityFrom(previous)).map((name) => `values.${name}`),
    ];
  }

  override convert(state: States, previous: this): States {
    return this.valuesText === previous.valuesText
      ? state
      : this.measures.adopt(previous.measures, state, this.continuityFrom(previous));
  }

  protected override prepareSessions(): void {
    super.prepareSessions();
    this.table.byId.forEachPair((_, { state }) => this.measures.follow(state));
  }

  /** A value also goes on if what it reads has only followed the rename of an earlier aggregate's value. */
  private continuityFrom(previous: this): typeof continues {
    const renames = this.setup.upstream.renamedValues.since(previous.setup.upstream.renamedValues);
    const followed = (field: string | undefined): string | undefined => field && (renames.get(field) ?? field);
    return (now, before) => {
      const { field, weight, where } = before;
      const following = {
        field: followed(field),
        weight: followed(weight),
        where: where && withFieldsRenamed(where, renames),
      };
      return continues(now, before) || continues(now, { ...before, ...following });
    };
  }

  private sharedPartOf({ key, state }: Session<States>): Part | undefined {
    return this.sharesStates
      ? { key, states: this.measures.save(state), recipe: this.sessionRecipe, lookedUp: [] }
      : undefined;
  }

  private isFull({ count }: Session): boolean {
    return count >= (this.definition.close.count ?? Infinity);
  }

  /** The older session takes in the other. */
  private merge(one: Session<States>, other: Session<States>): Session<States> {
    const [kept, gone] = one.id < other.id ? [one, other] : [other, one];
    this.table.remove(gone);
    this.inBatch.delete(gone);
    this.measures.merge(kept.state, gone.state);
    if (gone.first < kept.first) {
      this.moveFirst(kept, gone.first);
    }
    kept.last = gone.last > kept.last ? gone.last : kept.last;
    kept.count += gone.count;
    kept.lagMs = Math.max(kept.lagMs, gone.lagMs);
    kept.updatedAtMs = Math.max(kept.updatedAtMs, gone.updatedAtMs);
    kept.backfill = this.isHeld(gone) ? gone.backfill : kept.backfill;
    this.table.events += gone.count;
    this.table.touch(kept);
    if (gone.pinnedMs !== null) {
      this.pin(kept, Math.max(gone.pinnedMs, kept.pinnedMs ?? 0));
    }
    return kept;
  }
}
