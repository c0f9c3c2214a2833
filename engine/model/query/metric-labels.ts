import { METRIC_NAMES, METRICS, type MetricName } from './metrics';

const OF_FUNCTION = ['solution', 'stream', 'function'];

const LABELS = {
  engine: [],
  solution: ['solution'],
  stream: ['solution', 'stream'],
  function: OF_FUNCTION,
  aggregator: OF_FUNCTION,
  connector: ['solution', 'stream', 'connector'],
};

/** Those that any of a metric's series has. */
export function metricLabels(metric: MetricName): string[] {
  return [...new Set(METRICS[metric].subjects.flatMap((subject) => LABELS[subject]))];
}

/** Those that an unfinished query may come to ask for: a variable can stand for any, and so can an empty list. */
export function possibleMetrics(names: readonly string[]): MetricName[] {
  const known = METRIC_NAMES.filter((name) => names.includes(name));
  return known.length > 0 && known.length === new Set(names).size ? known : METRIC_NAMES;
}
