import type { Continuity } from '../../../accumulators/measure';
import type { AccumulatorTable } from '../../../accumulators/table';
import { joinTime } from '../../../batch/times';
import type { StreamContext } from '../../../exchange/context';
import { traitsOf } from '../../../model/definition/operations';
import type { Interval } from '../../../periods/periods';
import type { SpanRules } from '../../../periods/span-rules';
import { Maker } from '../../../results/maker';
import { meaningOf, unlikeValues } from '../../../results/meaning';
import type { Recipe } from '../../../results/result';
import type { Span } from '../../../state/archive';
import type { Loading } from '../../../state/loading';
import { nanosToMs } from '../../../time/instant';
import type { Stored } from '../../../values/stored';
import { splitExtent } from '../released-rows';
import { type Touch, type TouchedPeriod, reasonFollowing } from '../timeline/touch';
import type { Track } from '../timeline/track';
import type { Cache } from '../timeline/tracks';
import { extentOfAll, merged } from '../wholes/totals';
import { type Totals, type Whole, stands } from '../wholes/whole';
import type { Restatement, Wholes } from '../wholes/wholes';

import { RecentSteps } from './recent-steps';
import type { SlidingPeriods } from './sliding-periods';
import { type Step, StepTable } from './step-table';

/** About as many steps as are read from the archive at once. */
const STEPS_AT_ONCE = 32_768;

/** A `RecentSteps` with no slots, and its place in the map. */
const GROUP_BYTES = 400;

/** What an aggregate has filed of its steps, and of the periods that it has made of them. */
export interface SlidingWholes {
  readonly steps: Wholes;
  readonly periods: Wholes;
}

export interface MergedSteps {
  readonly count: number;
  readonly states: readonly Stored[];
}

/** The periods of one group that are to be made again, each by its last step. */
interface Remake {
  touch: Touch;
  ends: Array<Omit<TouchedPeriod, 'isChanged'>>;
  /** All the steps of those periods, in order. */
  steps: Interval[];
}

/** Makes sliding periods from steps. The latest steps of each group stay in memory, and the others are read when needed. */
export class Slider implements Cache {
  /** Slot 0 has the states of the period that was made last. */
  readonly table: AccumulatorTable;
  private readonly recent = new Map<Track, RecentSteps>();
  private steps: StepTable;
  private readonly blockLength: number;
  private readonly continuities = new WeakMap<Recipe, Continuity>();

  constructor(
    readonly periods: SlidingPeriods,
    private readonly rules: SpanRules,
    private readonly recipe: Recipe
  ) {
    this.table = Maker.of(recipe).measures.createTable();
    this.steps = this.newStepTable();
    // In one long block, a set would be held once for each step before its own.
    const grows = Object.values(recipe.values).some(({ op }) => traitsOf(op).grows);
    this.blockLength = grows ? Math.ceil(Math.sqrt(periods.steps)) : periods.steps;
  }

  get bytes(): number {
    return this.steps.bytes + GROUP_BYTES * this.recent.size;
  }

  /** False after a restart or an edit, until the group's steps have been read again. */
  knows(track: Track): boolean {
    return !track.newest || this.recent.has(track);
  }

  /** Moves on to the period that ends with this step. */
  slide(track: Track, last: Interval, step: Step | undefined): RecentSteps {
    const recent = this.recent.get(track) ?? this.keep(track, this.noSteps(this.steps));
    this.advance(recent, last, step);
    return recent;
  }

  /** The group's released steps from this time on, as one or none. Undefined if they must be read. */
  stepsFrom(track: Track, startMs: number): MergedSteps[] | undefined {
    const recent = this.recent.get(track);
    const count = recent?.mergeFrom(startMs, this.table);
    return recent && (count === undefined ? [] : [{ count, states: this.table.save(0) }]);
  }

  forget(track: Track): void {
    this.recent.get(track)?.release();
    this.recent.delete(track);
  }

  clear(): void {
    this.recent.clear();
    this.steps = this.newStepTable();
  }

  /** Hands on each period that a touched step ends or has changed. Those that start in `recomputed` leave afresh. */
  *revise(wholes: SlidingWholes, touches: Iterable<Touch>, context: StreamContext, recomputed?: Span): Loading {
    let [remakes, steps] = [[] as Remake[], 0];
    for (const touch of touches) {
      const remake = this.remakeOf(touch);
      remakes.push(remake);
      if ((steps += remake.steps.length) >= STEPS_AT_ONCE) {
        yield* this.remake(wholes, remakes, context, recomputed);
        [remakes, steps] = [[], 0];
      }
    }
    yield* this.remake(wholes, remakes, context, recomputed);
    yield* wholes.periods.settle();
  }

  /** The wholes that stand for one step, as one. A value that has meant something else in any of them is null. */
  stepOf(period: Interval, wholes: readonly Totals[]): Step | undefined {
    const { table } = this;
    const [own, ...others] = wholes.filter(stands);
    if (!own) {
      return undefined;
    }
    table.clear(0);
    for (const { recipe, states } of [own, ...others]) {
      table.adoptSaved(0, Maker.of(recipe).measures, states as Stored[], this.continuityFrom(recipe));
    }
    const { count, first, last } = extentOfAll([own, ...others]);
    return { startMs: nanosToMs(period.start), extent: splitExtent(count, first, last), states: table.saveSummary(0) };
  }

  /** In a table of their own, unless one is given. */
  noSteps(table = this.newStepTable()): RecentSteps {
    return new RecentSteps(table, this.blockLength);
  }

  private newStepTable(): StepTable {
    return new StepTable(Maker.of(this.recipe).measures.createTable());
  }

  private continuityFrom(recipe: Recipe): Continuity {
    const { recipe: today, continuities } = this;
    if (!continuities.has(recipe)) {
      const unlike = unlikeValues(today, recipe).map((name) => meaningOf(today.values[name] ?? {}, today));
      continuities.set(recipe, (now) => !unlike.includes(meaningOf(now, today)));
    }
    return continuities.get(recipe) as Continuity;
  }

  private keep(track: Track, recent: RecentSteps): RecentSteps {
    this.forget(track);
    this.recent.set(track, recent);
    return recent;
  }

  private advance(recent: RecentSteps, last: Interval, step: Step | undefined): void {
    recent.dropBefore(this.periods.endingWith(last).period.startMs);
    if (step) {
      recent.add(step);
    }
  }

  private remakeOf(touch: Touch): Remake {
    const { rules, periods } = this;
    const { newest, doubtUpToMs } = touch.track;
    const limitMs = Math.max(nanosToMs((newest as Interval).start), doubtUpToMs);
    const ends = new Map<bigint, Remake['ends'][number]>();
    const touched = touch.inOrder();
    touched.forEach(({ period, reason, isLate, isChanged }, at) => {
      // The next changed step reaches further, so this one stops there.
      const next = touched[at + 1];
      const until = next?.isChanged ? next.period.start : undefined;
      ends.set(period.start, { period, reason, isLate });
      let step = rules.after(period);
      for (let left = isChanged ? periods.steps - 1 : 0; left > 0; left--, step = rules.after(step)) {
        if (step.start === until || nanosToMs(step.start) > limitMs) {
          break;
        }
        ends.set(step.start, { period: step, reason: reasonFollowing(reason), isLate });
      }
    });
    const ordered = [...ends.values()].sort((one, other) => Number(one.period.start - other.period.start));
    const steps: Interval[] = [];
    for (const { period: last } of ordered) {
      const [{ firstStep }, listed] = [periods.endingWith(last), steps.at(-1)];
      let step = listed && listed.end > firstStep.start ? rules.after(listed) : firstStep;
      for (; step.start <= last.start; step = rules.after(step)) {
        steps.push(step);
      }
    }
    return { touch, ends: ordered, steps };
  }

  private *remake(
    wholes: SlidingWholes,
    remakes: readonly Remake[],
    context: StreamContext,
    recomputed: Span | undefined
  ): Loading {
    const placesOf = (periodsOf: (remake: Remake) => Interval[]): Array<{ group: string; period: Interval }> =>
      remakes.flatMap((remake) => periodsOf(remake).map((period) => ({ group: remake.touch.track.group, period })));
    const bounds = ({ ends }: Remake): Interval[] =>
      ends.map(({ period }) => this.periods.endingWith(period).period.interval);
    const stepWholes = (yield* wholes.steps.files.find(placesOf(({ steps }) => steps))).values();
    const periodWholes = (yield* wholes.periods.files.find(placesOf(bounds))).values();
    const restatements: Restatement[] = [];
    for (const { touch, ends, steps } of remakes) {
      const { track } = touch;
      const newest = track.newest as Interval;
      const recent = this.noSteps(this.steps);
      let at = 0;
      let changed: Interval | undefined;
      for (const { period: last, reason, isLate } of ends) {
        for (let step = steps[at]; step && step.start <= last.start; step = steps[++at]) {
          const own = wholes.steps.ofTodaysGrouping(stepWholes.next().value as Whole[]);
          this.advance(recent, last, this.stepOf(step, own));
          changed = touch.at(step)?.isChanged ? step : changed;
        }
        const period = this.periods.endingWith(last).period.interval;
        const found = wholes.periods.ofTodaysGrouping(periodWholes.next().value as Whole[]);
        const earlier = wholes.periods.wholeAmong(found.filter(stands)) ?? found.find(stands) ?? found[0];
        // Made again, a result from before an edit would lose the values that meant something else.
        const isUnlike = earlier && stands(earlier) && !wholes.periods.recipes.after(earlier.recipe).isAlike;
        if (isUnlike && !recomputed && !(changed && changed.start >= period.start)) {
          continue;
        }
        if (wholes.steps.mayHaveLost(nanosToMs(period.start))) {
          this.addLate(wholes.periods, touch, { period, reason, isLate }, context);
        } else if (last.start <= newest.start || (earlier && stands(earlier))) {
          restatements.push({ group: track.group, period, earlier, totals: this.totalsOf(recent), reason, isLate });
        }
      }
      const lastStart = (ends.at(-1) as TouchedPeriod).period.start;
      if (lastStart === newest.start) {
        this.keep(track, recent);
        continue;
      }
      recent.release();
      if (lastStart > newest.start) {
        this.forget(track);
      }
    }
    const { fromMs = Infinity, toMs = -Infinity } = recomputed ?? {};
    const isRecomputed = ({ period }: Restatement): boolean => {
      const startMs = nanosToMs((period as Interval).start);
      return fromMs <= startMs && startMs <= toMs;
    };
    for (const isAfresh of [true, false]) {
      wholes.periods.restate(
        restatements.filter((each) => isRecomputed(each) === isAfresh),
        'revision',
        { ...context, isAfresh }
      );
    }
  }

  /** Undefined if there are no steps. */
  totalsOf(recent: RecentSteps): Totals | undefined {
    if (recent.isEmpty) {
      return undefined;
    }
    const { count, firstMs, firstNanos, lastMs, lastNanos } = recent.extent;
    const [first, last] = [joinTime(firstMs, firstNanos), joinTime(lastMs, lastNanos)];
    recent.mergeInto(this.table);
    return { count, first, last, recipe: this.recipe, states: this.table.save(0), isFilled: count === 0 };
  }

  /** Where some of its steps have expired, a period can only take in what is new, as a plain one does. */
  private addLate(periods: Wholes, touch: Touch, end: Remake['ends'][number], context: StreamContext): void {
    const { start, end: until } = end.period;
    const [own, ...others] = touch.added.filter(({ period }) => period && start <= period.start && period.end <= until);
    if (own) {
      const totals = merged(this.recipe, [own, ...others]);
      periods.addLate({ ...end, group: own.group, totals, context, ...periods.host.newId() });
    }
  }
}
