import type { StreamContext } from '../../../exchange/context';
import type { ReleaseReason } from '../../../model/api/results';
import type { Interval } from '../../../periods/periods';
import type { Span } from '../../../state/archive';
import { type Loading, chanceToPause } from '../../../state/loading';
import { nanosToMs } from '../../../time/instant';
import type { Slider } from '../sliding/slider';
import type { Prelude } from '../wholes/corrector';
import type { Draft, Relay } from '../wholes/publisher';
import type { Whole } from '../wholes/whole';
import type { LateSession, Wholes } from '../wholes/wholes';

import { AnchorSeries, type SeriesHost } from './anchor-series';
import type { FollowUps } from './follow-ups';
import { GroupWholes, type GroupWork, isPeriodOf } from './group-wholes';
import { Sweep, type SweepHost } from './sweep';
import { Touch, type TouchedPeriod, earliestOf, reasonFollowing } from './touch';
import type { Track } from './track';

/** As many groups as are swept side by side. */
const GROUPS_AT_ONCE = 2048;

/** As many results as are handed on between two chances to pause. */
const RESULTS_AT_ONCE = 1024;

/** Holds back the changes to a timeline's wholes until it has worked out what follows from them. */
export class Reviser implements Relay {
  /** While a recomputation is under way, its range. Later periods that change with it keep their prices. */
  recomputed: Span | undefined;
  private touches = new Map<Track, Touch>();
  private drafts = new Map<number, Draft>();
  /** That of the first change. */
  private context: StreamContext | undefined;

  constructor(
    private readonly host: SeriesHost,
    private readonly wholes: Wholes,
    private readonly followUps: FollowUps,
    private readonly slider: Slider | undefined
  ) {
    wholes.publisher.relay = this;
    wholes.files.isIndexedByGroup = followUps.reach.hasCounters || host.settings.rules.anchors !== undefined;
  }

  get isSettled(): boolean {
    return this.context === undefined;
  }

  /** For a session that is not simply its group's next. */
  takeSession(track: Track, period: Interval, late: LateSession): void {
    const { totals, reason, context, group, isLate = false } = late;
    const hasEvents = totals.count > 0;
    this.touch(track, period, reason, hasEvents ? totals.last : undefined, context).isLate ||= isLate;
    if (hasEvents) {
      this.wholes.addLate(late);
      this.touches.get(track)?.added.push({ ...totals, group, period });
    }
  }

  take(drafts: readonly Draft[], context: StreamContext): void {
    const { wholes, followUps, host } = this;
    for (const draft of drafts) {
      const whole = wholes.publisher.holdBack(this.drafts, draft, context);
      const { group, period, count, last } = whole;
      this.context ??= context;
      if (period && isPeriodOf(host.settings.rules, period) && wholes.ofTodaysGrouping([whole]).length > 0) {
        const track = followUps.tracks.of(group, period);
        const touched = this.touch(track, period, draft.reason, count > 0 ? last : undefined, context);
        touched.isChanged = true;
        touched.earlier ??= draft.earlier;
      }
    }
  }

  /** For a session of a group that has several anchors. */
  takeDeletion(track: Track, period: Interval, context: StreamContext): void {
    const touch = this.touchOf(track, context);
    touch.deleted = touch.deleted && touch.deleted.start < period.start ? touch.deleted : period;
  }

  /** Has a group's periods go on from this, and not from the wholes before them. */
  takePrelude(track: Track, prelude: Prelude, context: StreamContext): void {
    this.touchOf(track, context).prelude = prelude;
    this.followUps.advance(track, prelude.period, undefined);
  }

  /** Has the sliding period that ends with this step made again. */
  remake(track: Track, last: Interval, context: StreamContext): void {
    this.touch(track, last, 'recomputation', undefined, context);
  }

  *settle(): Loading {
    const { host, wholes, followUps, slider } = this;
    const context = this.context as StreamContext;
    // One stands for all of its group's.
    const firsts = [...new Map(Array.from(this.touches.values(), (touch) => [touch.track.group, touch])).values()];
    const { fillNs, takesReadings } = followUps.reach;
    for (let from = 0; (fillNs !== undefined || takesReadings) && from < firsts.length; from += GROUPS_AT_ONCE) {
      const sweeping = this.sweepHost(context);
      const sweeps = firsts.slice(from, from + GROUPS_AT_ONCE).map((touch) => this.sweep(sweeping, touch, context));
      yield* GroupWholes.runAll(wholes, sweeps);
    }
    const touches = [...this.touches.values()];
    const drafts = [...this.drafts.values()];
    [this.touches, this.drafts, this.context] = [new Map(), new Map(), undefined];
    if (slider) {
      yield* slider.revise(
        { steps: wholes, periods: host.results as Wholes },
        touches.filter(({ size }) => size > 0),
        context,
        this.recomputed
      );
    } else {
      drafts.sort(byStart);
      for (let from = 0; from < drafts.length; from += RESULTS_AT_ONCE) {
        wholes.publisher.handOn(drafts.slice(from, from + RESULTS_AT_ONCE), context);
        yield chanceToPause(host.stateId);
      }
    }
    for (const { track } of touches) {
      track.isTouched = false;
      this.dropUnowed(track);
      followUps.goOn(track, { lagMs: 0, updatedAtMs: context.nowMs, backfill: context.backfill }, context.nowMs);
    }
    host.setup.endBatch(context);
  }

  /** Where a group has several anchors, a change under one reaches the periods of all from then on. */
  private *sweep(sweeping: SweepHost, touch: Touch, context: StreamContext): GroupWork {
    const { host, followUps, touches } = this;
    const tracks = followUps.tracksWith(touch.track);
    if (!tracks) {
      return yield* touch.track.newest ? new Sweep(sweeping, touch).run() : [];
    }
    const changed = tracks.flatMap((track) => touches.get(track) ?? []);
    const from = earliestOf(changed.map((each) => each.from)) as bigint;
    const reason = reasonFollowing(changed.flatMap((each) => each.inOrder())[0]?.reason ?? 'revision');
    const series = new AnchorSeries(host, followUps.reach, tracks, touches);
    const reached = tracks.flatMap((track) => {
      const { newest, anchor } = track;
      const first = newest && from < newest.end ? host.settings.rules.periodAt(from, anchor) : newest;
      return first && first.end >= from ? { own: this.touchOf(track, context), first } : [];
    });
    yield* series.load(this.wholes, earliestOf(reached.map(({ first }) => first.start)) ?? from);
    for (const { own, first } of reached) {
      yield* new Sweep(sweeping, own, series).runFrom(first, reason);
    }
  }

  private touch(
    track: Track,
    period: Interval,
    reason: ReleaseReason,
    lastEvent: bigint | undefined,
    context: StreamContext
  ): TouchedPeriod {
    const { followUps } = this;
    const touch = this.touchOf(track, context);
    // Those that it overtakes fall due with it.
    for (let owed = followUps.owedTo(track); owed && owed.start < period.start; owed = followUps.owedTo(track)) {
      touch.add(owed, reason);
      followUps.advance(track, owed, undefined);
    }
    followUps.advance(track, period, lastEvent);
    return touch.add(period, reason);
  }

  private touchOf(track: Track, context: StreamContext): Touch {
    const touch = this.touches.get(track) ?? new Touch(track);
    this.touches.set(track, touch);
    track.isTouched = true;
    this.context ??= context;
    return touch;
  }

  /** The event that an empty session was opened for may be gone. */
  private dropUnowed(track: Track): void {
    const { table, settings } = this.host;
    const next = track.newest && table.sessionIn(track.group, settings.rules.after(track.newest));
    if (next?.count === 0 && !this.followUps.owedTo(track)) {
      table.remove(next.slot);
    }
  }

  private sweepHost(context: StreamContext): SweepHost {
    const { wholes, followUps, host } = this;
    return {
      wholes,
      rules: host.settings.rules,
      reach: followUps.reach,
      isRecomputing: this.recomputed !== undefined,
      refile: (whole: Whole) => wholes.files.put(whole, context.steadyMs),
      revise: (draft) => {
        wholes.doubtUpTo(nanosToMs((draft.period as Interval).start));
        return wholes.publisher.holdBack(this.drafts, { ...draft, isAfresh: false }, context);
      },
    };
  }
}

function byStart(one: Draft, other: Draft): number {
  return Number((one.period?.start ?? 0n) - (other.period?.start ?? 0n));
}
