/** A value for each of many items, of which neighbours mostly have the same. Plain data, to be stored as JSON. */
export interface Runs<Value> {
  lengths: number[];
  values: Value[];
}

export function noRuns<Value>(): Runs<Value> {
  return { lengths: [], values: [] };
}

function isAlike(one: unknown, other: unknown): boolean {
  return one === other || (typeof one === 'object' && JSON.stringify(one) === JSON.stringify(other));
}

export function addRun<Value>({ lengths, values }: Runs<Value>, value: Value, length = 1): void {
  const last = values.length - 1;
  if (last >= 0 && isAlike(values[last], value)) {
    (lengths[last] as number) += length;
  } else {
    lengths.push(length);
    values.push(value);
  }
}

export function joinedRuns<Value>(parts: ReadonlyArray<Runs<Value>>): Runs<Value> {
  const joined = noRuns<Value>();
  for (const { lengths, values } of parts) {
    values.forEach((value, run) => addRun(joined, value, lengths[run]));
  }
  return joined;
}

/** Gives the value of an item by its place. It is quick while the places rise. */
export function runReader<Value>({ lengths, values }: Runs<Value>): (place: number) => Value {
  let [run, start] = [0, 0];
  return (place) => {
    if (place < start) {
      run = start = 0;
    }
    while (place >= start + (lengths[run] as number)) {
      start += lengths[run++] as number;
    }
    return values[run] as Value;
  };
}
