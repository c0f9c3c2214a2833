import type { ComponentType, ReactNode } from 'react';

import type { TableSummary } from '../../../../engine/model/api/tables';
import { isObject } from '../../../data/json';
import { type Settings, settingsOf, valueAt, withValue } from '../definition/values';

/** The names that a drawer's choices can offer. */
export interface Offers {
  fields: readonly string[];
  streams: readonly string[];
  levels: readonly string[];
  tables: readonly TableSummary[];
  secrets?: readonly string[];
}

export interface Fault {
  /** As the engine writes it: `streams[0].functions[1].aggregate.period`. */
  path: string;
  message: string;
}

/** What all controls of a form share. */
export interface Surroundings {
  offers: Offers;
  faults: readonly Fault[];
  readOnly: boolean;
}

export interface ControlProps extends Surroundings {
  id: string;
  path: string;
  label: string;
  value: unknown;
  /** The settings beside it. */
  siblings: Settings;
  placeholder: string | undefined;
  invalid: boolean;
  /** Undefined removes the setting. */
  onChange: (value: unknown) => void;
}

export interface Setting {
  /** Dotted, such as `close.idle`. */
  key: string;
  label: string;
  Control: ComponentType<ControlProps>;
  help?: string;
  /** What leaving it empty means, or an example. */
  placeholder?: string | ((siblings: Settings) => string);
  required?: boolean;
  /** It takes a whole row. A `group` also has inputs, labels and faults of its own. */
  layout?: 'wide' | 'group';
  /** While it does not apply it is hidden, and it is left out of what is saved. */
  when?: (siblings: Settings) => boolean;
  /** From the written value to the one that is edited, and back. */
  open?: (value: unknown, siblings: Settings) => unknown;
  close?: (draft: unknown, path: string, faults: Fault[]) => unknown;
}

export interface FormSection {
  title?: string;
  help?: string;
  /** The key of the object that holds its settings, if that is not the part itself. */
  at?: string;
  settings: readonly Setting[];
  /** It starts closed unless one of its settings is set. */
  folded?: boolean;
  warning?: (settings: Settings) => ReactNode;
}

export type Form = readonly FormSection[];

export function scopeOf({ at }: FormSection, part: Settings): Settings {
  return at === undefined ? part : settingsOf(part[at]);
}

export function withScope({ at }: FormSection, part: Settings, scope: Settings): Settings {
  return at === undefined ? scope : { ...part, [at]: scope };
}

export function scopePath({ at }: FormSection, path: string): string {
  return at === undefined ? path : `${path}.${at}`;
}

export function openSettings(settings: readonly Setting[], written: Settings): Settings {
  return settings.reduce(
    (draft, { key, open }) => (open ? withValue(draft, key, open(valueAt(written, key), written)) : draft),
    written
  );
}

/** `draft` decides which settings apply, and `into` takes the outcome: sections can share an object. */
export function closeSettings(
  settings: readonly Setting[],
  draft: Settings,
  path: string,
  faults: Fault[],
  into = draft
): Settings {
  return settings.reduce((written, { key, label, layout, when, required, close }) => {
    const value = valueAt(draft, key);
    if (when?.(draft) === false) {
      return value === undefined ? written : withValue(written, key, undefined);
    }
    const closed = close ? close(value, `${path}.${key}`, faults) : value;
    if (required && closed === undefined) {
      faults.push({ path: `${path}.${key}`, message: layout === 'group' ? 'Add at least one' : `${label} is needed` });
    }
    return closed === value ? written : withValue(written, key, closed);
  }, into);
}

/** A part as its form edits it. */
export function openForm(form: Form, part: Settings): Settings {
  return form.reduce(
    (draft, section) => withScope(section, draft, openSettings(section.settings, scopeOf(section, draft))),
    part
  );
}

/** The part to save, and what can be seen to be wrong with it without asking the engine. */
export function closeForm(form: Form, draft: Settings, path: string): { part: Settings; faults: Fault[] } {
  const faults: Fault[] = [];
  const part = form.reduce((written, section) => {
    const [scope, into] = [scopeOf(section, draft), scopeOf(section, written)];
    return withScope(section, written, closeSettings(section.settings, scope, scopePath(section, path), faults, into));
  }, draft);
  return { part, faults };
}

/** A setting that is cleared and typed again moves to the end, which is no change. Rows are lists in a draft. */
export function isSameDraft(one: Settings, other: Settings): boolean {
  const sorted = (_: string, value: unknown): unknown =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return JSON.stringify(one, sorted) === JSON.stringify(other, sorted);
}

/** Those at `path` or within it. */
export function faultsWithin(faults: readonly Fault[], path: string): Fault[] {
  return faults.filter((fault) => fault.path.startsWith(path) && /^(?:$|[.[])/.test(fault.path.slice(path.length)));
}
