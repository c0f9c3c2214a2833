import type { Reading } from '../../query/metrics/sample';
import type { Solution } from '../../solution/solution';

type Label = 'id' | 'name';

/** Readings are stored by id, so that their history follows a rename. */
export function withIds(readings: readonly Reading[], solution: Solution): Reading[] {
  return relabel(readings, solution, 'name', 'id');
}

export function withNames(readings: readonly Reading[], solution: Solution): Reading[] {
  return relabel(readings, solution, 'id', 'name');
}

/** A part that is gone keeps its label, unless that would pass it off as one of today's. */
function relabel(readings: readonly Reading[], solution: Solution, from: Label, to: Label): Reading[] {
  const labelAmong = (parts: ReadonlyArray<Record<Label, string>>, label: string): string | undefined =>
    parts.find((part) => part[from] === label)?.[to] ?? (parts.some((part) => part[to] === label) ? undefined : label);
  const streams = [...solution.streams.values()];

  return readings.flatMap((reading) => {
    if (reading.stream === undefined) {
      return reading;
    }
    const stream = labelAmong(streams, reading.stream);
    if (stream === undefined || reading.function === undefined) {
      return stream === undefined ? [] : { ...reading, stream };
    }
    const name = labelAmong(streams.find((each) => each[from] === reading.stream)?.steps ?? [], reading.function);
    return name === undefined ? [] : { ...reading, stream, function: name };
  });
}
