import type { ControlName, SettingSpec } from '../../../../engine/model/functions/form';
import { listOf, type Settings, valueAt } from '../definition/values';
import {
  choice,
  choices,
  ExpressionControl,
  FieldControl,
  FieldsControl,
  ScalarControl,
  ScriptControl,
  TextControl,
  toggle,
} from '../forms/controls';
import type { Setting } from '../forms/form';

type Details = Omit<Setting, 'key' | 'label' | 'Control'>;

export const NAME: Setting = { key: 'name', label: 'Name', Control: TextControl, required: true };

export const DESCRIPTION: Setting = { key: 'description', label: 'Description', Control: TextControl };

export function text(key: string, label: string, details: Details = {}): Setting {
  return { key, label, Control: TextControl, ...details };
}

export function number(key: string, label: string, details: Details = {}): Setting {
  // What is no number is saved as text, so that the engine says what is wrong with it.
  const close = (draft: unknown): unknown =>
    typeof draft === 'string' && /^\s*-?\d*\.?\d+\s*$/.test(draft) ? Number(draft) : draft;
  return { key, label, Control: ScalarControl, close, ...details };
}

const columnsOfTable: Parameters<typeof choices>[0] = ({ tables }, { table }) =>
  tables.find(({ name }) => name === table)?.columns ?? [];

const CONTROLS: Partial<Record<ControlName, Setting['Control']>> = {
  toggle: toggle(),
  field: FieldControl,
  fields: FieldsControl,
  expression: ExpressionControl,
  script: ScriptControl,
  table: choice(({ tables }) => tables.map(({ name }) => name), { open: true }),
  tableColumn: choice(columnsOfTable, { open: true }),
  tableColumns: choices(columnsOfTable),
};

/** A setting that the model describes, with its control. */
export function settingOf({ key, label, control, wide, ...rest }: SettingSpec): Setting {
  const details: Details = { ...rest, layout: wide ? 'wide' : undefined };
  if (control === 'number') {
    return number(key, label, details);
  }
  const Control =
    typeof control === 'string' ? (CONTROLS[control] ?? TextControl) : choice(() => control.options, control);
  return { key, label, Control, ...details };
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
