import { isFields } from '../values/fields';

export interface Named {
  name: string;
  renamedFrom?: string | undefined;
}

export interface PairingRules<Part> {
  /** The part of `before` that this one is known to be, as in a rollback. */
  known(part: Part): Part | undefined;
  /** Whether one can hold what the other held. */
  isSameKind?(before: Part, after: Part): boolean;
  /** The settings of a part of `before`, with the new names of the parts that it refers to. */
  carried?(before: Part, pairs: ReadonlyMap<Part, Part>): Part;
  /** Among several equal parts, the order tells which is which. Otherwise none of them counts as renamed. */
  isOrdered: boolean;
}

/** Lists of names whose order means nothing. */
const FIELD_SETS = ['groupBy', 'partitionBy', 'by', 'key', 'from'];
const REMARKS = ['description', 'renamedFrom'];

/** Equal for parts that differ in nothing but their name and their remarks. */
function settingsText({ name, ...settings }: Named): string {
  return JSON.stringify(settings, (key, value) => {
    if (Array.isArray(value)) {
      return FIELD_SETS.includes(key) ? value.toSorted() : value;
    }
    // The keys of these two are the user's names, and a map's order matters.
    if (!isFields(value) || key === 'map') {
      return value;
    }
    const entries = Object.entries(value).filter(([setting]) => key === 'values' || !REMARKS.includes(setting));
    return Object.fromEntries(entries.sort(([one], [other]) => (one < other ? -1 : 1)));
  });
}

function bySettings<Part extends Named>(parts: Iterable<Part>, settingsOf: (part: Part) => Part): Map<string, Part[]> {
  const groups = new Map<string, Part[]>();
  for (const part of parts) {
    const text = settingsText(settingsOf(part));
    groups.set(text, [...(groups.get(text) ?? []), part]);
  }
  return groups;
}

/** Finds what each of a list's parts was before an edit. Those that are new are left out. */
export function pairUp<Part extends Named>(
  before: readonly Part[],
  after: readonly Part[],
  { known, isSameKind, carried, isOrdered }: PairingRules<Part>
): Map<Part, Part> {
  const pairs = new Map<Part, Part>();
  const gone = new Set(before);
  const unpaired = (): Part[] => after.filter((part) => !pairs.has(part));
  const goneNamed = (name: string | undefined): Part | undefined => [...gone].find((old) => old.name === name);
  const pair = (part: Part, old: Part | undefined): void => {
    if (old && (isSameKind?.(old, part) ?? true) && gone.delete(old)) {
      pairs.set(part, old);
    }
  };
  /** One pair can make another plain. */
  const repeat = (step: () => void): void => {
    for (let size = -1; size < pairs.size;) {
      size = pairs.size;
      step();
    }
  };

  after.forEach((part) => pair(part, known(part)));
  // A `renamedFrom` can stay in the text. It takes another's name only if it is new, and its old name is given up.
  const isNew = ({ name, renamedFrom }: Part): boolean =>
    renamedFrom !== undefined && before.find((old) => old.name === name)?.renamedFrom !== renamedFrom;
  const isRenamed = (part: Part): boolean =>
    !goneNamed(part.name) || (isNew(part) && after.every((other) => other.name !== part.renamedFrom || isNew(other)));
  repeat(() => unpaired().forEach((part) => isRenamed(part) && pair(part, goneNamed(part.renamedFrom))));
  unpaired().forEach((part) => pair(part, goneNamed(part.name)));
  repeat(() => {
    const olds = bySettings(gone, (old) => carried?.(old, pairs) ?? old);
    for (const [text, parts] of bySettings(unpaired(), (part) => part)) {
      const equals = olds.get(text) ?? [];
      if (isOrdered || (parts.length === 1 && equals.length === 1)) {
        parts.forEach((part, index) => pair(part, equals[index]));
      }
    }
  });
  return pairs;
}
