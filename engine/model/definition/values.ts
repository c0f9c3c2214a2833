import { z } from 'zod';

import { expressionSchema, fieldSchema, renamedFromSchema } from './common';
import { OPERATION_NAMES, OPERATION_TRAITS, operationsWith } from './operations';

export type { OperationName } from './operations';

export const valueShape = {
  renamedFrom: renamedFromSchema,
  op: z.enum(OPERATION_NAMES).optional(),
  field: fieldSchema.optional(),
  where: expressionSchema.optional().describe('Only events that pass it are taken.'),
  weight: fieldSchema.optional().describe(`For ${operationsWith('takesWeight')}: the field that weighs each value.`),
  p: z
    .number()
    .min(0)
    .max(100)
    .optional()
    .describe(`For ${operationsWith('needsP')}: 0 to 100.`),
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
  const { isFieldOptional, needsWhere, takesWeight, needsP } = OPERATION_TRAITS[op];
  if (value.field === undefined && !isFieldOptional) {
    refuse('field', `${op} needs "field"`);
  }
  if (value.where === undefined && needsWhere) {
    refuse('where', `${op} needs "where"`);
  }
  if (value.weight !== undefined && !takesWeight) {
    refuse('weight', `"weight" applies only to ${operationsWith('takesWeight')}`);
  }
  if (value.p === undefined && needsP) {
    refuse('p', `${op} needs "p", from 0 to 100`);
  }
  if (value.p !== undefined && !needsP) {
    refuse('p', `"p" applies only to ${operationsWith('needsP')}`);
  }
}

export const valuesSchema = z
  .record(fieldSchema, z.strictObject(valueShape).superRefine(checkValue))
  .refine((values) => Object.keys(values).length <= 200, 'at most 200 values');

export type ValuesDefinition = z.output<typeof valuesSchema>;
