import type { MetricName } from '../../model/query/metrics';

/** The metrics of one function, connector or stream, or with none, of the engine. Null is "nothing to measure yet". */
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
