import { Rejected } from './numbers';

/** A row is `{ data, time }`. Among equal times, rows keep their order of arrival. */
export function byTime(rows) {
  return rows.toSorted((one, other) => one.time - other.time);
}

export function groupsOf(rows, fields: string[]) {
  const groups = new Map();
  for (const row of rows) {
    const key = JSON.stringify(fields.map((field) => row.data[field] ?? null));
    groups.set(key, [...(groups.get(key) ?? []), row]);
  }
  return [...groups.values()];
}

/** All that `take` gives for the rows that it does not reject. */
export function accepted(rows, take) {
  return rows.flatMap((row) => {
    try {
      return take(row);
    } catch (error) {
      if (error instanceof Rejected) {
        return [];
      }
      throw error;
    }
  });
}
