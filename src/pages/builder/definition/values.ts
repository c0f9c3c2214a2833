import { isObject } from '../../../data/json';

/** A part of a definition as it is written, with any keys that the drawers do not know. */
export type Settings = Record<string, unknown>;

export function settingsOf(value: unknown): Settings {
  return isObject(value) ? value : {};
}

/** Definitions write a list of one as the item alone. */
export function listOf(value: unknown): unknown[] {
  return value === undefined ? [] : [value].flat();
}

/** The order of keys counts, since a map sets its fields in order. */
export function isSame(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** `key` is dotted, such as `close.idle`. */
export function valueAt(settings: unknown, key: string): unknown {
  return key.split('.').reduce((value, step) => settingsOf(value)[step], settings);
}

/** Undefined removes the key, and with it any object that held nothing else. */
export function withValue(settings: Settings, key: string, value: unknown): Settings {
  const [first = '', ...rest] = key.split('.');
  const inner = rest.length > 0 ? withValue(settingsOf(settings[first]), rest.join('.'), value) : undefined;
  const next = inner === undefined ? value : Object.keys(inner).length > 0 ? inner : undefined;
  const { [first]: _, ...others } = settings;
  return next === undefined ? others : { ...settings, [first]: next };
}

/** Makes on `theirs` the changes that led from `base` to `mine`. Where both changed a setting, mine counts. */
export function rebased(base: unknown, mine: unknown, theirs: unknown): unknown {
  if (isSame(base, mine)) {
    return theirs;
  }
  if (isSame(base, theirs) || !isObject(mine) || !isObject(theirs)) {
    return mine;
  }
  const keys = new Set([...Object.keys(mine), ...Object.keys(theirs)]);
  const entries = [...keys].map((key) => [key, rebased(settingsOf(base)[key], mine[key], theirs[key])]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Changes what is written at a dotted `key`, in which `*` stands for each item of a list or an object. */
export function changedAt(settings: Settings, key: string, change: (value: unknown) => unknown): Settings {
  const changed = (value: unknown, [step, ...rest]: string[]): unknown => {
    if (step === undefined) {
      return change(value);
    }
    if (Array.isArray(value)) {
      return step === '*' ? value.map((item) => changed(item, rest)) : value;
    }
    const entries = Object.entries(settingsOf(value));
    return isObject(value)
      ? Object.fromEntries(
          entries.map(([name, item]) => [name, [name, '*'].includes(step) ? changed(item, rest) : item])
        )
      : value;
  };
  return settingsOf(changed(settings, key.split('.')));
}
