import { OPERATION_TRAITS, traitsOf } from '../../../../engine/model/definition/operations';
import type { ValueDefinition } from '../../../../engine/model/definition/values';
import type { Settings } from '../definition/values';
import { choice, ExpressionControl, FieldControl, labelled } from '../forms/controls';
import type { ControlProps, Setting } from '../forms/form';

import { number } from './common';

const FORMULA = 'formula';

function choicesOf(common: boolean): Record<string, [label: string, description?: string]> {
  const operations = Object.entries(OPERATION_TRAITS).filter(([, { isCommon = false }]) => isCommon === common);
  return Object.fromEntries(operations.map(([op, { label, help }]) => [op, help ? [label, help] : [label]]));
}

const OPERATIONS: ReturnType<typeof choicesOf> = {
  ...choicesOf(true),
  [FORMULA]: ['Formula', 'Over the other values'],
  ...choicesOf(false),
};

export const isFormula = ({ op }: Settings): boolean => op === FORMULA;
export const isOperation = (value: Settings): boolean => !isFormula(value);

/** A formula reads the other values, so the events' fields are not offered in it. */
function FormulaControl(props: ControlProps): ReturnType<typeof ExpressionControl> {
  return ExpressionControl({ ...props, offers: { ...props.offers, fields: [] } });
}

/** What an aggregate's value and a KPI have in common. */
export const OPERATION_SETTINGS: readonly Setting[] = [
  {
    key: 'op',
    label: 'Operation',
    Control: choice(labelled(OPERATIONS), { clearable: false }),
    open: (op, { formula }) => (formula === undefined ? op : FORMULA),
    close: (op) => (op === FORMULA ? undefined : op),
  },
  {
    key: 'field',
    label: 'Field',
    Control: FieldControl,
    placeholder: ({ op }) => (traitsOf(op).isFieldOptional ? 'Every event' : 'Choose'),
    when: isOperation,
  },
  {
    key: 'weight',
    label: 'Weight',
    Control: FieldControl,
    placeholder: 'Equal',
    when: ({ op }) => traitsOf(op).takesWeight === true,
  },
  number('p', 'Percentile', {
    placeholder: '0 to 100',
    required: true,
    when: ({ op }) => traitsOf(op).needsP === true,
  }),
  {
    key: 'where',
    label: 'Only where',
    Control: ExpressionControl,
    placeholder: 'Always, or such as status == "ok"',
    layout: 'wide',
    when: isOperation,
  },
  {
    key: 'formula',
    label: 'Formula',
    Control: FormulaControl,
    placeholder: 'units / quota',
    layout: 'wide',
    required: true,
    when: isFormula,
  },
];

/** Such as "sum of distance". */
export function operationText({ op, field, formula }: ValueDefinition): string {
  return formula ?? (field === undefined ? `${op}` : `${op} of ${field}`);
}
