import { z } from 'zod';

import { expressionSchema, fieldSchema, renamedFromSchema } from './common';

export const OPERATION_NAMES = [
  'count',
  'sum',
  'avg',
  'min',
  'max',
  'range',
  'first',
  'last',
  'distinct',
  'mode',
  'stddev',
  'variance',
  'stddevPop',
  'variancePop',
  'percentile',
  'pct',
] as const;

export type OperationName = (typeof OPERATION_NAMES)[number];

export const valueShape = {
  renamedFrom: renamedFromSchema,
  op: z.enum(OPERATION_NAMES).optional(),
  field: fieldSchema.optional(),
  where: expressionSchema.optional().describe('Only events that pass it are taken.'),
  weight: fieldSchema.optional().describe('For avg: the field that weighs each value.'),
  p: z.number().min(0).max(100).optional().describe('For percentile: 0 to 100.'),
  formula: expressionSchema.optional().describe('In place of op: an expression over the other values.'),
};

export type ValueDefinition = z.output<z.ZodObject<typeof valueShape>>;

export function checkValue(value: ValueDefinition, context: z.RefinementCtx): void {
  const refuse = (key: keyof ValueDefinition, message: string): void =>
    context.addIssue({ code: 'custom', path: [key], message });
  const { op } = value;

  if (value.formula !== undefined) {
    for (const key of ['op', 'field', 'where', 'weight', 'p'] as const) {
      if (value[key] !== undefined) {
        refuse(key, `"${key}" does not apply to a formula`);
      }
    }
    return;
  }
  if (op === undefined) {
    return refuse('op', 'a value needs "op" or "formula"');
  }
  if (value.field === undefined && op !== 'count' && op !== 'pct') {
    refuse('field', `${op} needs "field"`);
  }
  if (value.where === undefined && op === 'pct') {
    refuse('where', 'pct needs "where"');
  }
  if (value.weight !== undefined && op !== 'avg') {
    refuse('weight', '"weight" applies only to avg');
  }
  if ((value.p !== undefined) !== (op === 'percentile')) {
    refuse('p', op === 'percentile' ? 'percentile needs "p", from 0 to 100' : '"p" applies only to percentile');
  }
}

export const valuesSchema = z
  .record(fieldSchema, z.strictObject(valueShape).superRefine(checkValue))
  .refine((values) => Object.keys(values).length <= 200, 'at most 200 values');

export type ValuesDefinition = z.output<typeof valuesSchema>;
