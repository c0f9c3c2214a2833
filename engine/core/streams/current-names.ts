import { setField } from '../values/fields';
import type { Fields } from '../values/value';

/** The former names of an aggregate's values, oldest first, by their current names. */
export type RenamedValues = ReadonlyMap<string, readonly string[]>;

export const NOTHING_RENAMED: RenamedValues = new Map();

/** What is left once a function has set these fields, and so made them its own. */
export function withoutFields(renamed: RenamedValues, fields: readonly string[] = []): RenamedValues {
  const left = Array.from(renamed, ([name, former]) => [name, former.filter((old) => !fields.includes(old))] as const);
  return new Map(left.filter(([, former]) => former.length > 0));
}

/** The new names that one edit has given, by the old ones. */
export function renamesBetween(before: RenamedValues, after: RenamedValues): Map<string, string> {
  const lastNames = Array.from(after, ([name, former]) => [former.at(-1) as string, name] as const);
  return new Map(lastNames.filter(([old, name]) => before.get(name)?.at(-1) !== old));
}

/**
 * Gives a result from before a rename the names of today; any other is returned as it is. A result has every value of
 * its time, so one that lacks a value and has a former name of it is that old.
 */
export function withCurrentNames(data: Fields, renamed: RenamedValues): Fields {
  for (const [name, former] of renamed) {
    const old = Object.hasOwn(data, name) ? undefined : former.findLast((each) => Object.hasOwn(data, each));
    if (old !== undefined) {
      const current: Fields = {};
      Object.entries(data).forEach(([field, value]) => setField(current, field === old ? name : field, value));
      // Another value may have been given the name that this one has just freed.
      return withCurrentNames(current, new Map([...renamed].filter(([other]) => other !== name)));
    }
  }
  return data;
}
