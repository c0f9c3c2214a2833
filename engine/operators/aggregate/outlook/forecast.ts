import type { AccumulatorTable } from '../../../accumulators/table';
import type { Interval } from '../../../periods/periods';
import { Maker } from '../../../results/maker';
import type { Prospect } from '../../../sessions/outlook';
import type { Session } from '../../../sessions/table/session';
import { nanosToMs } from '../../../time/instant';
import type { Stored } from '../../../values/stored';
import type { MergedSteps } from '../sliding/slider';
import { AnchorSeries } from '../timeline/anchor-series';
import { GroupWholes, type GroupWork } from '../timeline/group-wholes';
import { fills, readingSpanOf } from '../timeline/reach';
import type { Timeline, TimelineHost } from '../timeline/timeline';
import type { Track, Trail } from '../timeline/track';
import { usableAmong } from '../timeline/trails';
import { goesOn, withTable } from '../wholes/totals';
import { type Whole, stands } from '../wholes/whole';
import type { Wholes } from '../wholes/wholes';

/** What it costs to find a step, as a share of a plain session. */
const STEP_COST = 0.02;

/** The slots of a workbench's table. */
const [PERIOD, STEP] = [0, 1];

/** What the forecasts of one slice share. */
export interface Workbench {
  readonly host: TimelineHost;
  readonly timeline: Timeline;
  readonly wholes: Wholes;
  readonly now: bigint;
  /** The states of open sessions, as they were when the slice began. */
  readonly copies: AccumulatorTable;
  copyCount: number;
  readonly table: AccumulatorTable;
}

export interface Outcome {
  prospect: Prospect;
  /** If not, the period would have no result. */
  stands: boolean;
}

/** Open sessions that have events, copied into one slot. */
interface Copy {
  slot: number;
  count: number;
  last: bigint;
}

/**
 * Works out the period of one group that ends with a step, as it would be if all its open sessions were released now.
 * It takes all that it needs of memory when it is made, and changes nothing.
 */
export class Forecast {
  cost = 1;
  private readonly firstStep: Interval;
  private readonly track: Pick<Track, 'group' | 'newest' | 'oldestMs'> & Trail;
  private readonly open = new Map<bigint, Copy & { step: Interval }>();
  /** The nearest sessions before the period, as many as its readings need. */
  private readonly earlier: Copy | undefined;
  /** The released steps of the period; undefined if the archive must be read. */
  private readonly recent: readonly MergedSteps[] | undefined;
  /** Those that `recent` does not settle, and their wholes. */
  private readonly steps: Interval[] = [];
  private readonly released: Array<readonly Whole[]> = [];
  private trail: Trail;
  private readonly series: AnchorSeries | undefined;
  private count = 0;
  private stands = false;

  constructor(
    private readonly bench: Workbench,
    track: Track,
    private readonly lastStep: Interval
  ) {
    const { host, timeline, copies } = bench;
    const { slider, reach } = timeline;
    const { group, newest, oldestMs, lastEvent, carry, doubtUpToMs } = track;
    const firstStep = (this.firstStep = slider?.periods.endingWith(lastStep).firstStep ?? lastStep);
    const isReleased = ({ start }: Interval): boolean =>
      (newest !== undefined && start <= newest.start) || nanosToMs(start) <= doubtUpToMs;
    this.track = { group, newest, oldestMs, lastEvent, carry };
    this.trail = this.track;
    const tracks = timeline.followUps.tracksWith(track);
    this.series = tracks && new AnchorSeries(host, reach, tracks);
    this.cost += tracks?.length ?? 0;

    let isLate = isReleased(lastStep);
    for (const session of track.openBack((id) => host.table.find(id), nanosToMs(lastStep.start))) {
      const step = host.boundsOf(session);
      if (session.count > 0 && step.start >= firstStep.start) {
        this.open.set(step.start, { ...this.copy(session, this.open.get(step.start)), step });
      } else if (session.count > 0) {
        this.earlier = this.copy(session, this.earlier);
      }
      isLate ||= session.count > 0 && isReleased(step);
      if (this.earlier && copies.hasReadings(this.earlier.slot)) {
        break;
      }
    }
    if (!isReleased(firstStep)) {
      this.recent = [];
    } else if (!isLate && newest && nanosToMs(newest.end) > doubtUpToMs && newest.end <= bench.now) {
      // Not so a step that was flushed early, whose levels count to its end.
      this.recent = slider?.stepsFrom(track, nanosToMs(firstStep.start));
    }
    const { rules } = host.settings;
    for (let step = this.firstOpenStep(); step.start <= lastStep.start; step = rules.after(step)) {
      this.steps.push(step);
    }
    this.cost += STEP_COST * (reach.steps ?? 0);
  }

  get stepCount(): number {
    return this.steps.length;
  }

  /** Precedes `workOut`. */
  *read(): GroupWork {
    const { steps, released } = this;
    if (!this.recent) {
      const found = new GroupWholes(this.track.group, this.bench.host.settings.rules);
      yield* found.read(steps);
      this.trail = yield* this.releasedTrail(found);
      for (const step of steps) {
        released.push(yield* found.at(step));
      }
    }
    yield* this.series?.load(this.bench.wholes, this.firstStep.start) ?? [];
  }

  workOut(): Outcome {
    const { table } = this.bench;
    let trail = this.afterEarlier(this.trail);
    table.clear(PERIOD);
    this.recent?.forEach((step) => this.add(step.count, step.states));
    this.steps.forEach((step, at) => (trail = this.pass(step, this.released[at] ?? [], trail)));
    const period = { ...this.lastStep, start: this.firstStep.start };
    const [values, states] = [table.results(PERIOD), table.save(PERIOD)];
    return { prospect: { key: this.track.group, period, count: this.count, values, states }, stands: this.stands };
  }

  private copy(session: Session<AccumulatorTable>, into: Copy | undefined): Copy {
    const { bench } = this;
    const { slot, count, last } = into ?? { slot: bench.copyCount++, count: 0, last: session.last };
    if (!into) {
      bench.copies.clear(slot);
    }
    bench.copies.merge(slot, session.states, session.slot);
    this.cost += session.states.entriesOf(session.slot) / 64;
    return { slot, count: count + session.count, last: session.last > last ? session.last : last };
  }

  private firstOpenStep(): Interval {
    const { track, firstStep, lastStep, recent, open } = this;
    if (recent && track.newest && track.newest.start >= firstStep.start) {
      return this.bench.host.settings.rules.after(track.newest);
    }
    const isNew = recent && track.lastEvent === undefined && !this.earlier;
    return isNew ? ([...open.values()].at(-1)?.step ?? lastStep) : firstStep;
  }

  /** What the released periods hand on to the first step. If that has no whole, they fill nothing from there on. */
  private *releasedTrail(found: GroupWholes): GroupWork<Trail> {
    const { track, firstStep, bench } = this;
    const { today } = bench.wholes.recipes;
    const own = usableAmong(this.bench.wholes, yield* found.at(firstStep));
    if (own) {
      return { lastEvent: undefined, carry: withTable(today, [own], (table) => table.savePrior(0)) };
    }
    if (!track.newest || track.newest.start < firstStep.start) {
      return track;
    }
    const mayHaveCounted = bench.timeline.reach.hasCounters && track.oldestMs < nanosToMs(firstStep.start);
    const nearest = mayHaveCounted ? yield* found.nearest(firstStep, track.oldestMs) : undefined;
    const earlier = nearest && usableAmong(this.bench.wholes, yield* found.at(nearest));
    return { lastEvent: undefined, carry: earlier ? withTable(today, [earlier], (table) => table.saveCarry(0)) : null };
  }

  private afterEarlier({ lastEvent, carry }: Trail): Trail {
    const { earlier, bench } = this;
    if (!earlier) {
      return { lastEvent, carry };
    }
    if (carry) {
      bench.copies.mergeSaved(earlier.slot, carry);
    }
    return {
      lastEvent: lastEvent !== undefined && lastEvent > earlier.last ? lastEvent : earlier.last,
      carry: bench.copies.saveCarry(earlier.slot),
    };
  }

  /** Adds one step, and gives what it hands on. */
  private pass(step: Interval, released: readonly Whole[], trail: Trail): Trail {
    const { timeline, copies, table, now } = this.bench;
    const { reach, slider } = timeline;
    const [whole, open] = [usableAmong(this.bench.wholes, released), this.open.get(step.start)];
    // Where periods do not slide, these stay results of their own.
    const unlike = slider?.stepOf(
      step,
      released.filter((each) => each !== whole && stands(each))
    );
    if (unlike) {
      this.add(unlike.extent.count, unlike.states);
    }
    const parts = [whole, open].flatMap((part) => part ?? []);
    if (parts.length === 0 && (!fills(reach, step.start, trail.lastEvent) || this.series?.hasEnded(step, trail))) {
      return trail;
    }
    table.clear(STEP);
    if (whole) {
      table.adoptSaved(STEP, Maker.of(whole.recipe).measures, whole.states as Stored[], goesOn);
    }
    if (open) {
      table.merge(STEP, copies, open.slot);
    }
    const span = readingSpanOf(reach, { start: step.start, end: now < step.end ? now : step.end });
    table.follow(STEP, trail.carry, span, this.series?.beside(step));
    this.add((whole?.count ?? 0) + (open?.count ?? 0), table.saveSummary(STEP));
    const lasts = [trail.lastEvent, ...parts.map(({ last }) => last)];
    return {
      lastEvent: lasts.reduce((one, other) => (one !== undefined && one > (other as bigint) ? one : other)),
      carry: reach.takesReadings ? table.saveCarry(STEP) : null,
    };
  }

  private add(count: number, states: readonly Stored[]): void {
    this.bench.table.mergeSaved(PERIOD, states);
    this.count += count;
    this.stands = true;
  }
}
