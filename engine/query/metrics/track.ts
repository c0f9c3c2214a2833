import { SECOND_MS } from '../../model/duration';
import type { HistoryReducer } from '../../model/api/topologies';
import type { Query } from '../../model/query/query';

type Counters = Query<'metrics'>['counters'];

export interface Point {
  atMs: number;
  value: number | null;
}

/** One metric of one subject, sample by sample. */
export class Track {
  readonly points: Point[] = [];
  private previous: Point | undefined;
  private rise = 0;
  private spanMs = 0;
  /** The numbers of the last point's step. */
  private gathered = { step: NaN, count: 0, sum: 0, min: 0, max: 0, last: 0 };

  constructor(private readonly counters: Counters) {}

  /** Sets what the next rise is counted from. */
  startFrom(point: Point): void {
    this.previous = point;
  }

  /** `sinceMs` is the time of the sample before, if any. A counter that was not in that one began at 0. */
  add(point: Point, sinceMs: number | undefined): void {
    const { atMs, value } = point;
    if (this.counters === 'total') {
      this.points.push(point);
    } else if (sinceMs !== undefined) {
      const before = this.previous?.atMs === sinceMs ? this.previous.value : 0;
      // Re-sending a rejected event takes it off the count, which is no negative rise.
      const rise = Math.max(0, (value ?? 0) - (before ?? 0));
      this.points.push({ atMs, value: this.counters === 'rate' ? (rise * SECOND_MS) / (atMs - sinceMs) : rise });
      this.rise += rise;
      this.spanMs += atMs - sinceMs;
    }
    this.previous = point;
  }

  /** For a gauge: the samples of one step become one point, at the time of the last. */
  gather({ atMs, value }: Point, step: number, reducer: HistoryReducer): void {
    if (step === this.gathered.step) {
      this.points.pop();
    } else {
      this.gathered = { step, count: 0, sum: 0, min: Infinity, max: -Infinity, last: 0 };
    }
    const { gathered } = this;
    if (value !== null) {
      gathered.count++;
      gathered.sum += value;
      gathered.min = Math.min(gathered.min, value);
      gathered.max = Math.max(gathered.max, value);
      gathered.last = value;
    }
    const reduced = reducer === 'avg' ? gathered.sum / gathered.count : gathered[reducer];
    this.points.push({ atMs, value: gathered.count > 0 ? reduced : null });
  }

  /** The newest value, or the rise or rate over all samples. */
  get overall(): number | null {
    if (this.counters === 'total' || this.spanMs === 0) {
      return this.points.at(-1)?.value ?? null;
    }
    return this.counters === 'rate' ? (this.rise * SECOND_MS) / this.spanMs : this.rise;
  }

  /** The points, with a null wherever the engine was not running, so that a chart shows the gap. */
  withGaps(longestStepMs: number): Point[] {
    return this.points.flatMap((point, index) => {
      const beforeMs = this.points[index - 1]?.atMs ?? point.atMs;
      return point.atMs - beforeMs > longestStepMs ? [{ atMs: beforeMs + longestStepMs, value: null }, point] : point;
    });
  }
}
