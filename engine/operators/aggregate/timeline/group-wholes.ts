import type { Interval } from '../../../periods/periods';
import type { SpanRules } from '../../../periods/span-rules';
import type { Span } from '../../../state/archive';
import type { Loading } from '../../../state/loading';
import { nanosToMs } from '../../../time/instant';
import { type Whole, stands } from '../wholes/whole';
import type { Wholes } from '../wholes/wholes';

const MAX_READ_AHEAD = 1024;

/** A search across a gap begins with this many periods, and each next one is as many times as long. */
const GAP_GROWTH = 8;

interface Request {
  own: GroupWholes;
  /** Some periods, or all of the group's that start in a span. */
  wanted: readonly Interval[] | Span;
}

/** Work on one group that reads its wholes. */
export type GroupWork<Result = void> = Generator<Request, Result, void>;

/** The wholes of one group and anchor, read as they are needed. */
export class GroupWholes {
  private readonly byStart = new Map<bigint, readonly Whole[]>();
  private inSpan: Whole[] = [];
  private readAhead = 2;

  constructor(
    readonly group: string,
    private readonly rules: SpanRules
  ) {}

  *read(periods: readonly Interval[]): GroupWork {
    const wanted = periods.filter(({ start }) => !this.byStart.has(start));
    if (wanted.length > 0) {
      yield { own: this, wanted };
    }
  }

  /** Whoever asks for a period that has not been read is likely to ask for the next. */
  *at(period: Interval): GroupWork<readonly Whole[]> {
    if (!this.byStart.has(period.start)) {
      const periods = [period];
      this.readAhead = Math.min(MAX_READ_AHEAD, 2 * this.readAhead);
      while (periods.length < this.readAhead) {
        periods.push(this.rules.after(periods.at(-1) as Interval));
      }
      yield* this.read(periods);
    }
    return this.byStart.get(period.start) as readonly Whole[];
  }

  /** The nearest other period with a result, on the way to the one that starts at `limitMs`. */
  *nearest(from: Interval, limitMs: number): GroupWork<Interval | undefined> {
    const startMs = nanosToMs(from.start);
    const [direction, farthestMs] = [Math.sign(limitMs - startMs), Math.abs(limitMs - startMs)];
    for (let doneMs = 0, lengthMs = nanosToMs(from.end - from.start); doneMs < farthestMs; doneMs += lengthMs) {
      lengthMs *= GAP_GROWTH;
      const [nearMs, farMs] = [startMs + direction * (doneMs + 1), startMs + direction * (doneMs + lengthMs)];
      yield { own: this, wanted: { fromMs: Math.min(nearMs, farMs), toMs: Math.max(nearMs, farMs) } };
      const [period] = this.inSpan
        .flatMap((whole) => (whole.period && stands(whole) ? whole.period : []))
        .filter((each) => each.anchor === from.anchor && isPeriodOf(this.rules, each))
        .sort((one, other) => direction * Number(one.start - other.start));
      if (period) {
        return period;
      }
    }
    return undefined;
  }

  /** As `nearest`, but this period itself if it has a result. */
  *fromOn(period: Interval, limitMs: number): GroupWork<Interval | undefined> {
    return (yield* this.at(period)).some(stands) ? period : yield* this.nearest(period, limitMs);
  }

  /** Whether a result whose bounds are of another kind starts after the one period and before the other. */
  *hasOtherKindBetween(one: Interval, other: Interval): GroupWork<boolean> {
    yield { own: this, wanted: { fromMs: nanosToMs(one.start) + 1, toMs: nanosToMs(other.start) - 1 } };
    return this.inSpan.some((whole) => whole.period && stands(whole) && !isPeriodOf(this.rules, whole.period));
  }

  /** Follows the filing of a whole. */
  put(whole: Whole): void {
    const { start } = whole.period as Interval;
    const others = this.byStart.get(start)?.filter(({ session }) => session !== whole.session) ?? [];
    this.byStart.set(start, [...others, whole]);
  }

  /** Runs the work of many groups side by side, so that they share their searches. */
  static *runAll(wholes: Wholes, works: readonly GroupWork[]): Loading {
    for (let running = works; running.length > 0;) {
      const requests: Request[] = [];
      running = running.filter((work) => {
        const step = work.next();
        return !step.done && requests.push(step.value);
      });
      const places: Array<{ group: string; period: Interval; own: GroupWholes }> = [];
      const bySpan = new Map<string, { span: Span; owners: GroupWholes[] }>();
      for (const { own, wanted } of requests) {
        if ('fromMs' in wanted) {
          const name = `${wanted.fromMs} ${wanted.toMs}`;
          const shared = bySpan.get(name) ?? { span: wanted, owners: [] };
          bySpan.set(name, shared);
          shared.owners.push(own);
        } else {
          wanted.forEach((period) => places.push({ group: own.group, period, own }));
        }
      }
      const found = yield* wholes.files.find(places);
      places.forEach(({ own, period }, at) => own.byStart.set(period.start, wholes.ofTodaysGrouping(found[at] ?? [])));
      for (const { span, owners } of bySpan.values()) {
        const byGroup = new Map(owners.map(({ group }) => [group, [] as Whole[]]));
        const inSpan = yield* wholes.files.ofGroups(new Set(byGroup.keys()), span);
        wholes.ofTodaysGrouping(inSpan).forEach((whole) => byGroup.get(whole.group)?.push(whole));
        owners.forEach((own) => (own.inSpan = byGroup.get(own.group) as Whole[]));
      }
    }
  }
}

/** False for a period of the kind that there was before an edit. */
export function isPeriodOf(rules: SpanRules, period: Interval): boolean {
  const { start, end } = rules.after(rules.before(period));
  return start === period.start && end === period.end;
}
