import { listOf, type Settings, valueAt } from '../definition/values';
import { ScalarControl, TextControl, toggle } from '../forms/controls';
import type { Setting } from '../forms/form';

type Details = Omit<Setting, 'key' | 'label' | 'Control'>;

export const NAME: Setting = { key: 'name', label: 'Name', Control: TextControl, required: true };

export const DESCRIPTION: Setting = { key: 'description', label: 'Description', Control: TextControl };

export const COLLECTION: Setting = {
  key: 'collection',
  label: 'Collection',
  Control: TextControl,
  placeholder: "The stream's",
  help: 'The pool of engines that runs it. A single engine serves all.',
};

export function text(key: string, label: string, details: Details = {}): Setting {
  return { key, label, Control: TextControl, ...details };
}

export function number(key: string, label: string, details: Details = {}): Setting {
  // What is no number is saved as text, so that the engine says what is wrong with it.
  const close = (draft: unknown): unknown =>
    typeof draft === 'string' && /^\s*-?\d*\.?\d+\s*$/.test(draft) ? Number(draft) : draft;
  return { key, label, Control: ScalarControl, close, ...details };
}

/** How long sessions on event time wait. `prefix` is such as `time.`. */
export function waiting(prefix = '', when?: Setting['when']): Setting[] {
  return [
    text(`${prefix}grace`, 'Grace', { placeholder: '30s', help: 'How long a session waits after its end.', when }),
    text(`${prefix}maxWait`, 'Longest wait', {
      placeholder: '1h',
      help: 'The most that it waits because its events were delayed.',
      when,
    }),
  ];
}

/** An Enable switch that is on if `key` is written, and the settings that it shows. The switch itself is not saved. */
export function enabling(key: string, settings: readonly Setting[]): Setting[] {
  const switchKey = `${key} is enabled`;
  const isOn = (siblings: Settings): boolean => siblings[switchKey] === true;
  return [
    {
      key: switchKey,
      label: 'Enable',
      Control: toggle(),
      open: (_, siblings) => listOf(valueAt(siblings, key)).length > 0 || undefined,
      close: () => undefined,
    },
    ...settings.map((setting) => ({
      ...setting,
      when: (siblings: Settings) => isOn(siblings) && setting.when?.(siblings) !== false,
    })),
  ];
}
