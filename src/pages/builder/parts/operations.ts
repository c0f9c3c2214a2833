import { createElement, type ReactElement } from 'react';

import { OPERATION_TRAITS, type OperationName, traitsOf } from '../../../../engine/model/definition/operations';
import { PER_MS, type ValueDefinition } from '../../../../engine/model/definition/values';
import type { Settings } from '../definition/values';
import { choice, ExpressionControl, FieldControl, labelled, toggle } from '../forms/controls';
import type { ControlProps, Setting } from '../forms/form';

import { number } from './common';

const FORMULA = 'formula';

function choicesOf(
  names: readonly OperationName[],
  common: boolean
): Record<string, [label: string, description?: string]> {
  const operations = names
    .map((op) => [op, OPERATION_TRAITS[op]] as const)
    .filter(([, { isCommon = false }]) => isCommon === common);
  return Object.fromEntries(operations.map(([op, { label, help }]) => [op, help ? [label, help] : [label]]));
}

export const isFormula = ({ op }: Settings): boolean => op === FORMULA;
export const isOperation = (value: Settings): boolean => !isFormula(value);

/** A formula reads the other values, so the events' fields are not offered in it. */
function FormulaControl(props: ControlProps): ReturnType<typeof ExpressionControl> {
  return ExpressionControl({ ...props, offers: { ...props.offers, fields: [] } });
}

const Bits = choice(labelled({ 32: ['32 bits'], 64: ['64 bits'] }));

function WrapControl(props: ControlProps): ReactElement {
  return createElement(Bits, { ...props, onChange: (bits) => props.onChange(bits && Number(bits)) });
}

/** For an aggregate's value or a KPI, which can have these operations. */
export function operationSettings(names: readonly OperationName[]): Setting[] {
  const operations = {
    ...choicesOf(names, true),
    [FORMULA]: ['Formula', 'Over the other values'] as const,
    ...choicesOf(names, false),
  };
  const op: Setting = {
    key: 'op',
    label: 'Operation',
    Control: choice(labelled(operations), { clearable: false }),
    open: (written, { formula }) => (formula === undefined ? written : FORMULA),
    close: (chosen) => (chosen === FORMULA ? undefined : chosen),
  };
  return [op, ...OPERANDS];
}

const OPERANDS: readonly Setting[] = [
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
    key: 'per',
    label: 'Per',
    Control: choice(() => Object.keys(PER_MS)),
    placeholder: 'second',
    when: ({ op }) => traitsOf(op).takesPer === true,
  },
  {
    key: 'wrap',
    label: 'Overflows at',
    Control: WrapControl,
    placeholder: 'Never',
    help: 'Otherwise a fall is a reset to 0.',
    when: ({ op }) => traitsOf(op).takesWrap === true,
  },
  {
    key: 'fromZero',
    label: 'From zero',
    Control: toggle(),
    help: "A group's first reading counts whole. Otherwise counting starts from it.",
    when: ({ op }) => traitsOf(op).takesFromZero === true,
  },
  {
    key: 'where',
    label: 'Only where',
    Control: ExpressionControl,
    placeholder: ({ op }) => `${traitsOf(op).needsWhere ? 'The test,' : 'Always, or'} such as status == "ok"`,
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
