import type { DataFrame, Labels } from '@grafana/data';

type Value = number | null;

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** As in Grafana's strict mode, a null or an empty series makes the result NaN. */
function strict(reduce: (values: number[]) => number): (values: Value[]) => number {
  return (values) => (values.length === 0 || values.includes(null) ? NaN : reduce(values as number[]));
}

export const REDUCERS = {
  last: (values: Value[]): Value => (values.length === 0 ? NaN : (values.at(-1) ?? null)),
  mean: strict((values) => sum(values) / values.length),
  min: strict((values) => Math.min(...values)),
  max: strict((values) => Math.max(...values)),
  sum: strict(sum),
};

export interface Condition {
  /** Without one, the threshold takes the query's answer as it is. */
  reducer?: keyof typeof REDUCERS;
  evaluator: { type: 'gt' | 'lt'; params: [number] };
}

export interface Instance {
  /** As Grafana prints them: `{customer=acme, stream=usage}`. */
  labels: string;
  value: Value;
  state: 'Normal' | 'Firing' | 'No Data';
}

/** The alert instances that Grafana's Reduce and Threshold would make of an answer. It throws where they would fail. */
export function evaluate(frames: DataFrame[], { reducer, evaluator }: Condition): Instance[] {
  const numbers = frames.flatMap((frame) => numbersOf(frame, reducer));
  const seen = new Set<string>();
  for (const { labels } of numbers) {
    if (seen.has(labels)) {
      throw new Error(`Several results have the labels ${labels}, so they cannot be told apart.`);
    }
    seen.add(labels);
  }
  return (numbers.length > 0 ? numbers : [{ labels: '{}', value: null }]).map((number) => ({
    ...number,
    state: stateOf(number.value, evaluator),
  }));
}

function numbersOf({ fields }: DataFrame, reducer: Condition['reducer']): Array<Omit<Instance, 'state'>> {
  const ofType = (wanted: string): DataFrame['fields'] => fields.filter(({ type }) => type === wanted);
  const [numbers, texts, times] = [ofType('number'), ofType('string'), ofType('time')];
  if (times.length === 1 && numbers.length === fields.length - 1) {
    if (reducer === undefined) {
      throw new Error('The query gives time series, which must be reduced before a threshold can take them.');
    }
    return numbers.map(({ labels, values }) => ({ labels: labelText(labels), value: REDUCERS[reducer](values) }));
  }
  if (numbers.length > 1 || numbers.length + texts.length < fields.length) {
    throw new Error('The query gives a table, but a rule needs time series, or one column of numbers.');
  }
  return numbers.flatMap(({ labels, values }) =>
    values.map((value, row) => ({
      labels: labelText({ ...labels, ...Object.fromEntries(texts.map((text) => [text.name, text.values[row]])) }),
      value,
    }))
  );
}

function labelText(labels: Labels = {}): string {
  const pairs = Object.entries(labels).map(([name, value]) => `${name}=${value}`);
  return `{${pairs.sort().join(', ')}}`;
}

function stateOf(value: Value, { type, params: [limit] }: Condition['evaluator']): Instance['state'] {
  if (value === null) {
    return 'No Data';
  }
  return (type === 'gt' ? value > limit : value < limit) ? 'Firing' : 'Normal';
}
