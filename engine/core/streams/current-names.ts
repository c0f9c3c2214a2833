import { setField } from '../values/fields';
import type { Fields } from '../values/value';

export interface FormerName {
  name: string;
  /** No other value has had this name, but a removed one has had the current name, and results may still hold that. */
  displaces: boolean;
}

/** The former names of an aggregate's values, oldest first, by their current names. */
export type RenamedValues = ReadonlyMap<string, readonly FormerName[]>;

export const NOTHING_RENAMED: RenamedValues = new Map();

/** `values`: the former names of each. `retired`: the names that removed values have had. */
export function renamedValuesOf(
  values: ReadonlyMap<string, readonly string[]>,
  retired: readonly string[],
  groupBy: readonly string[]
): RenamedValues {
  const names = [
    ...values.keys(),
    ...[...values.values()].flatMap((former) => [...new Set(former)]),
    ...retired,
    ...groupBy,
  ];
  const isUnique = (name: string): boolean => names.indexOf(name) === names.lastIndexOf(name);
  const renamed = Array.from(values, ([current, former]): [string, FormerName[]] => [
    current,
    former.map((name) => ({ name, displaces: retired.includes(current) && isUnique(name) })),
  ]);
  return withoutFields(new Map(renamed));
}

/** What is left once a function has set these fields, and so made them its own. */
export function withoutFields(renamed: RenamedValues, fields: readonly string[] = []): RenamedValues {
  const left = Array.from(
    renamed,
    ([name, former]) => [name, former.filter((old) => !fields.includes(old.name))] as const
  );
  return new Map(left.filter(([, former]) => former.length > 0));
}

/** The new names that one edit has given, by the old ones. */
export function renamesBetween(before: RenamedValues, after: RenamedValues): Map<string, string> {
  const lastNames = Array.from(after, ([name, former]) => [former.at(-1)?.name as string, name] as const);
  return new Map(lastNames.filter(([old, name]) => before.get(name)?.at(-1)?.name !== old));
}

/**
 * Gives a result from before a rename the names of today; any other is returned as it is. A result has every value of
 * its time, so one that lacks a value and has a former name of it is that old.
 */
export function withCurrentNames(data: Fields, renamed: RenamedValues): Fields {
  for (const [name, former] of renamed) {
    const isLacking = !Object.hasOwn(data, name);
    const old = former.findLast((each) => (isLacking || each.displaces) && Object.hasOwn(data, each.name))?.name;
    if (old !== undefined) {
      const current: Fields = {};
      for (const [field, value] of Object.entries(data).filter(([field]) => field !== name)) {
        setField(current, field === old ? name : field, value);
      }
      // Another value may have been given the name that this one has just freed.
      return withCurrentNames(current, new Map([...renamed].filter(([other]) => other !== name)));
    }
  }
  return data;
}
