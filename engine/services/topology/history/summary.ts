import type { HistoryReducer } from '../../../model/api/topologies';

const [COUNT, SUM, MIN, MAX, LAST] = [0, 1, 2, 3, 4];

export const SUMMARY_WIDTH = 5;

/**
 * What some samples of one node say: for each KPI the count, sum, minimum, maximum and last of its numbers. It has the
 * sum and not the mean, so that summaries add up. Zeros are a summary of nothing.
 */
export type Summary = Float64Array;

export function emptySummary(kpiCount: number): Summary {
  return new Float64Array(kpiCount * SUMMARY_WIDTH);
}

/** Makes it the summary of a single sample, whose values begin at `start`. */
export function setToSample(summary: Summary, values: readonly number[], start: number): Summary {
  for (let at = 0; at < summary.length; at += SUMMARY_WIDTH) {
    const value = values[start + at / SUMMARY_WIDTH];
    summary[at + COUNT] = Number(Number.isFinite(value));
    summary[at + SUM] = summary[at + MIN] = summary[at + MAX] = summary[at + LAST] = value as number;
  }
  return summary;
}

/** `places` has the place of each KPI in `earlier`, or -1. Each of its samples counts `weight` times. */
export function addEarlier(summary: Summary, earlier: Summary, places: readonly number[], weight = 1): void {
  for (let kpi = 0; kpi < places.length; kpi++) {
    const from = (places[kpi] as number) * SUMMARY_WIDTH;
    const to = kpi * SUMMARY_WIDTH;
    if (from < 0 || earlier[from + COUNT] === 0) {
      continue;
    }
    const isFirst = summary[to + COUNT] === 0;
    const min = earlier[from + MIN] as number;
    const max = earlier[from + MAX] as number;
    (summary[to + COUNT] as number) += weight * (earlier[from + COUNT] as number);
    (summary[to + SUM] as number) += weight * (earlier[from + SUM] as number);
    summary[to + MIN] = isFirst ? min : Math.min(min, summary[to + MIN] as number);
    summary[to + MAX] = isFirst ? max : Math.max(max, summary[to + MAX] as number);
    summary[to + LAST] = (isFirst ? earlier[from + LAST] : summary[to + LAST]) as number;
  }
}

/** Null if no sample had a number. */
export function reduced(summary: Summary, kpi: number, reducer: HistoryReducer): number | null {
  const at = kpi * SUMMARY_WIDTH;
  const count = summary[at + COUNT] as number;
  const sum = summary[at + SUM] as number;
  const min = summary[at + MIN] as number;
  const max = summary[at + MAX] as number;
  // Rounding must not move the mean of a steady 99.9.
  const avg = Number.isFinite(sum) || min === max ? Math.min(Math.max(sum / count, min), max) : NaN;
  const value = { count, sum, min, max, avg, last: summary[at + LAST] as number }[reducer];
  return count > 0 && Number.isFinite(value) ? value : null;
}
