import type { MetricName } from '../../model/query/metrics';

/** The metrics of a function, connector or stream; with none, of a solution or the engine. Null is "nothing yet". */
export interface Reading {
  stream?: string;
  function?: string;
  connector?: string;
  values: Partial<Record<MetricName, number | null>>;
}

export interface Sample {
  atMs: number;
  readings: Reading[];
}

export interface SampleHistory {
  /** The time between samples. */
  readonly intervalMs: number;
  /** The last sample of each step, or with a step of 0 every one, oldest first. They have only these metrics. */
  within(fromMs: number, toMs: number, stepMs: number, metrics: readonly MetricName[]): AsyncIterable<Sample>;
  /** The last sample before a time. An empty one if nothing existed then; undefined if it is no longer kept. */
  before(timeMs: number, nowMs: number): Promise<Sample | undefined>;
}
