import { KPI_OPERATION_NAMES } from '../../../../engine/model/definition/operations';
import { isObject } from '../../../data/json';
import { choice, ExpressionControl, FieldControl, ScalarControl, toggle } from '../forms/controls';
import type { Form, Setting } from '../forms/form';
import { listSetting } from '../forms/rows';

import { NAME } from './common';
import { isOperation, operationSettings } from './operations';

const TOTAL_HELP = 'total.NAME is a KPI of the whole topology, as in 100 * people / total.people.';

/** A bare value tests the KPI's own field. */
function matches(key: string, label: string): Setting {
  return listSetting({
    key,
    label,
    noun: label.toLowerCase(),
    when: isOperation,
    toRow: (match) => (isObject(match) ? match : { value: match }),
    toItem: (row) => (row.field === undefined ? row.value : row),
    settings: [
      { key: 'value', label: 'Value', Control: ScalarControl, required: true },
      { key: 'field', label: 'In field', Control: FieldControl, placeholder: "The KPI's own" },
    ],
  });
}

export const KPI_FORM: Form = [
  {
    settings: [
      NAME,
      {
        key: 'over',
        label: 'Runs over',
        Control: choice(({ levels }) => levels),
        placeholder: 'The leaves',
        help: "Or a level's nodes, whose KPIs are then its fields.",
        when: isOperation,
      },
      ...operationSettings(KPI_OPERATION_NAMES).map((setting) =>
        setting.key === 'formula' ? { ...setting, help: TOTAL_HELP } : setting
      ),
      {
        key: 'parentLevel',
        label: 'Test against',
        Control: choice(({ levels }) => levels),
        placeholder: 'No parent',
        help: "A level with a stream. The condition then reads the leaf's node there, as in load > parent.limit.",
        when: (kpi) => isOperation(kpi) && kpi.over === undefined,
      },
    ],
  },
  {
    title: 'Ignore values',
    help: 'A leaf that matches any of these is left out.',
    settings: [matches('ignoreValues', 'Ignored value')],
  },
  {
    title: 'Allow values',
    help: 'If there are any, a leaf is left out unless it matches.',
    settings: [matches('allowValues', 'Allowed value')],
  },
  {
    title: 'With no result',
    settings: [
      {
        key: 'defaultValue',
        label: 'Default value',
        Control: ScalarControl,
        placeholder: 'None',
        help: 'It is shown, and never feeds a parent.',
      },
      {
        key: 'defaultIf',
        label: 'Default only if',
        Control: ExpressionControl,
        placeholder: 'Always, or such as active == true',
        help: "It reads the node's KPIs, key and own values.",
        layout: 'wide',
        when: ({ defaultValue }) => defaultValue !== undefined,
      },
      {
        key: 'avoidZeroInResult',
        label: 'Avoid zero in result',
        Control: toggle(),
        help: 'A count of nothing is no result.',
      },
    ],
  },
];
