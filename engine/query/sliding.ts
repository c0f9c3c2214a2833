import { Times } from '../batch/times';
import { lengthMsOf } from '../model/definition/step-checks';
import { DAY_MS, HOUR_MS } from '../model/duration';
import { followsZone } from '../periods/periods';
import type { ResultRows } from '../results/block/block';
import { withRoom } from '../state/growth';

import { aggregateOf, formersOf } from './doubts/aggregates';
import type { Results } from './reduce/fold';
import type { Shape } from './shape';
import type { ResultsView, SolutionView } from './view';

/** The most that changes of the clocks add to a sliding period, and a calendar to any other. */
const CLOCK_CHANGE_MS = 2 * HOUR_MS;
const CALENDAR_MS = 4 * DAY_MS;

interface RangeMs {
  from: number;
  to: number;
}

/** The stored results of a time range, and a range in which all of them start. */
export interface ResultsInRange extends RangeMs {
  stored: ResultsView;
}

/** Rows of one time come together, so each text is parsed once. */
function parsingOnce(): (text: string) => number {
  let [lastText, lastMs] = ['', NaN];
  return (text) => (text === lastText ? lastMs : (lastMs = Date.parse((lastText = text))));
}

/** A sliding period describes the time up to its end, so that must be in the range. Any other result's start must. */
export async function resultsIn(
  solution: SolutionView,
  stream: string,
  shape: Shape,
  { from, to }: RangeMs
): Promise<ResultsInRange> {
  const stored = await solution.results(stream);
  if (shape.every === undefined) {
    return { stored, from, to };
  }
  const ownSlackMs = followsZone(shape.every, shape.zone, shape.bounds) ? CLOCK_CHANGE_MS : 0;
  const ownMs = lengthMsOf(shape.period as string);
  const lengthsMs = formersOf(solution.formerAggregates, solution.core.stream(stream)).flatMap(({ period }) =>
    period === undefined ? [] : [0, lengthMsOf(period) + (lengthMsOf(period) < DAY_MS ? CLOCK_CHANGE_MS : CALENDAR_MS)]
  );
  lengthsMs.push(ownMs - ownSlackMs, ownMs + ownSlackMs);

  const parse = parsingOnce();
  const ending = ({ block, rows }: ResultRows): ResultRows => ({
    block,
    rows: rows.filter((row) => {
      const endMs = block.parts?.has(row) ? parse(block.parts.end(row)) : (block.times.ms[row] as number);
      return from <= endMs && endMs < to;
    }),
  });
  return {
    from: from - Math.max(...lengthsMs),
    to: to - Math.min(...lengthsMs),
    stored: {
      ...stored,
      async *scan(...request) {
        for await (const found of stored.scan(...request)) {
          yield ending(found);
        }
      },
      wholes: (range, select) => stored.wholes(range, (found) => select(ending(found))),
    },
  };
}

/** The same results, each with the time of its period's end. */
export function timedByEnd(results: Results): Results {
  const [times, parse] = [new Times(results.times.length), parsingOnce()];
  for (const row of results.rows) {
    const end = results.endOf(row);
    times.ms[row] = end === undefined ? (results.times.ms[row] as number) : parse(end);
  }
  return { ...results, times };
}

/** Sliding periods overlap, so a point that would add several up takes only the latest. */
export class LatestPeriods {
  /** Whether any result has been left out. */
  hasSkipped = false;
  /** By point. */
  private latestMs = new Float64Array(0);
  private pointCount = 0;

  private constructor(private readonly slidesToday: boolean) {}

  /** Undefined if the stream's periods have never slid. */
  static of(solution: SolutionView, stream: string): LatestPeriods | undefined {
    const slidesToday = aggregateOf(solution.core, stream)?.recipe.everyMs !== undefined;
    const formers = formersOf(solution.formerAggregates, solution.core.stream(stream));
    const hasSlid = slidesToday || formers.some(({ recipe }) => recipe.everyMs !== undefined);
    return hasSlid ? new LatestPeriods(slidesToday) : undefined;
  }

  /** Must be shown all results before any is chosen. */
  see(results: Results, points: Int32Array, pointCount: number): void {
    const latestMs = (this.latestMs = withRoom(this.latestMs, pointCount).fill(-Infinity, this.pointCount, pointCount));
    this.pointCount = pointCount;
    for (const row of results.rows) {
      const point = points[row] as number;
      if (this.slides(results, row)) {
        latestMs[point] = Math.max(latestMs[point] as number, results.times.ms[row] as number);
      }
    }
  }

  choose(results: Results, points: Int32Array): Int32Array {
    const isOlder = (row: number): boolean =>
      (points[row] as number) < this.pointCount &&
      (results.times.ms[row] as number) < (this.latestMs[points[row] as number] as number);
    const rows = results.rows.filter((row) => !(isOlder(row) && this.slides(results, row)));
    this.hasSkipped ||= rows.length < results.rows.length;
    return rows;
  }

  private slides(results: Results, row: number): boolean {
    const recipe = results.recipeOf(row);
    return recipe ? recipe.everyMs !== undefined : this.slidesToday;
  }
}
