import { type FunctionKind, KINDS } from '../../../../engine/model/definition/functions';
import { OPERATION_NAMES } from '../../../../engine/model/definition/operations';
import type { SectionSpec, SettingSpec } from '../../../../engine/model/functions/form';
import type { Settings } from '../definition/values';
import { ExpressionControl, FieldControl, toggle } from '../forms/controls';
import type { Form, FormSection, Setting } from '../forms/form';
import { namedSetting } from '../forms/rows';

import { enabling, NAME, settingOf, text } from './common';
import { isFormula, operationSettings } from './operations';

/** One that a formula can name without quotes, such as `sum_distance`. */
function suggestedName(value: Settings): string {
  const parts = isFormula(value) || value.field === undefined ? [value.op] : [value.op, value.field];
  return parts.join('_').replace(/[^\p{L}\p{N}]+/gu, '_');
}

function valuesSetting({ key, label }: SettingSpec): Setting {
  return namedSetting({
    key,
    label,
    noun: 'value',
    renamable: true,
    fresh: { op: 'sum' },
    suggest: suggestedName,
    settings: [text('name', 'Name', { placeholder: suggestedName }), ...operationSettings(OPERATION_NAMES)],
  });
}

function assignmentsSetting({ key, label, required }: SettingSpec): Setting {
  return namedSetting({
    key,
    label,
    required,
    noun: 'field',
    ordered: true,
    toRow: (expression) => (expression === null ? { remove: true } : { expression }),
    toItem: ({ expression }) => expression ?? null,
    settings: [
      { key: 'name', label: 'Field', Control: FieldControl, placeholder: 'Type a name', required: true },
      { key: 'remove', label: 'Remove it', Control: toggle() },
      {
        key: 'expression',
        label: 'Value',
        Control: ExpressionControl,
        placeholder: 'Such as units * price',
        layout: 'wide',
        required: true,
        when: ({ remove }) => !remove,
      },
    ],
  });
}

function controlled(spec: SettingSpec): Setting {
  const { control } = spec;
  return control === 'values'
    ? valuesSetting(spec)
    : control === 'assignments'
      ? assignmentsSetting(spec)
      : settingOf(spec);
}

function sectionOf(kind: FunctionKind, { settings: specs, switched, warning, ...rest }: SectionSpec): FormSection {
  const isWhole = specs.some(({ key }) => key === '');
  const own = specs.map((spec) => controlled({ ...spec, key: spec.key || kind }));
  const settings = switched && own[0] ? enabling(own[0].key, own) : own;
  const isOn = (written: Settings): boolean => !switched || settings.at(-1)?.when?.(written) !== false;
  return {
    ...rest,
    at: isWhole ? undefined : kind,
    settings,
    warning: warning && ((written) => isOn(written) && warning(written)),
  };
}

const forms = new Map<FunctionKind, Form>();

/** The same for each call, since a control that is made anew loses its focus. */
export function formOf(kind: FunctionKind): Form {
  const form = forms.get(kind) ?? [{ settings: [NAME] }, ...KINDS[kind].form.map((spec) => sectionOf(kind, spec))];
  forms.set(kind, form);
  return form;
}
