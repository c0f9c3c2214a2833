import type { Allowance } from '../../results/allowance';
import { detach } from '../../values/grouping';
import type { Labelling } from '../labelling';
import { checkWorkingEntries } from '../refusals';
import type { PointOf } from '../steps';

import type { Results } from './fold';

const GROUP_BYTES = 100;

/** Its place here, and then in a series. */
const POINT_BYTES = 100;
const VALUE_BYTES = 40;

/** Numbers the points of a query: one for each group and time that has a result. */
export class Points {
  count = 0;
  /** A group with one point, as most have, needs no map of its own. */
  private readonly byGroup = new Map<string, number | Map<number, number>>();
  private readonly timesMs: number[] = [];

  constructor(
    private readonly labelling: Labelling,
    private readonly pointOf: PointOf | undefined,
    private readonly valueCount: number,
    private readonly memory: Allowance
  ) {}

  /** The point of each row, by row. */
  of({ events, rows, times }: Results): Int32Array {
    const points = new Int32Array(events.length);
    const keyAt = this.labelling.keysOf(events);
    let lastKey: string | undefined;
    let [lastMs, pointMs, point] = [NaN, 0, 0];
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      const key = keyAt(row);
      const ms = this.pointOf ? (times.ms[row] as number) : 0;
      if (ms !== lastMs || key !== lastKey) {
        pointMs = ms === lastMs ? pointMs : (this.pointOf?.(ms) ?? 0);
        point = this.find(key, pointMs);
        lastKey = key;
        lastMs = ms;
      }
      points[row] = point;
    }
    return points;
  }

  /** Each group's key, with its times and points in order of time. */
  *groups(): Generator<[key: string, points: Array<[timeMs: number, point: number]>]> {
    for (const [key, known] of this.byGroup) {
      yield [
        key,
        typeof known === 'number' ? [[this.timesMs[known] as number, known]] : [...known].sort(([a], [b]) => a - b),
      ];
    }
  }

  private find(key: string, timeMs: number): number {
    const known = this.byGroup.get(key);
    if (known === undefined) {
      this.memory.take(GROUP_BYTES + 2 * key.length);
      this.byGroup.set(detach(key), this.count);
    } else if (typeof known === 'number') {
      const firstMs = this.timesMs[known] as number;
      if (firstMs === timeMs) {
        return known;
      }
      this.byGroup.set(key, new Map<number, number>().set(firstMs, known).set(timeMs, this.count));
    } else {
      const point = known.get(timeMs);
      if (point !== undefined) {
        return point;
      }
      known.set(timeMs, this.count);
    }
    checkWorkingEntries(this.timesMs.push(timeMs), 'points at once');
    this.memory.take(POINT_BYTES + VALUE_BYTES * this.valueCount);
    return this.count++;
  }
}
