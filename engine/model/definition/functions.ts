import { z } from 'zod';

import { positiveDurationSchema } from '../duration';

import { aggregateSchema } from './aggregate';
import { collectionSchema, expressionSchema, fieldSchema, fieldsSchema, nameSchema, renamedFromSchema } from './common';
import { windowSchema } from './window';

const someFieldsSchema = fieldsSchema.refine((fields) => fields.length > 0, 'expected at least one field');

const settingsSchema = z.strictObject({
  filter: expressionSchema.describe('Events that fail it are counted and dropped.'),
  require: expressionSchema.describe('Events that fail it are rejected.'),
  map: z.record(fieldSchema, expressionSchema.nullable()).describe('Sets fields; null removes one.'),
  lookup: z.strictObject({
    table: nameSchema.describe('A reference table of the solution.'),
    by: someFieldsSchema.describe('The fields that must be equal in the event and the row.'),
    fields: someFieldsSchema.describe("The row's fields to set on the event."),
    optional: z.boolean().default(false).describe('An event with no row passes on, and is not rejected.'),
  }),
  deduplicate: z.strictObject({
    by: fieldsSchema.default([]).describe('The fields that identify an event; by default all of them.'),
    within: positiveDurationSchema.default('1d').describe('How long an id is remembered after it is last seen.'),
  }),
  aggregate: aggregateSchema,
  window: windowSchema,
  script: z.strictObject({
    groupBy: fieldsSchema.default([]).refine((fields) => !fields.includes('meta'), 'a result keeps "meta" for itself'),
    code: z
      .string()
      .min(1)
      .max(100_000)
      .describe('Defines onEvent(event, session), and optionally onTimeout(session).'),
    collection: collectionSchema,
  }),
});

export type FunctionSettings = z.output<typeof settingsSchema>;
export type FunctionKind = keyof FunctionSettings;

export const FUNCTION_KINDS = settingsSchema.keyof().options;

export const functionSchema = z
  .strictObject({ name: nameSchema, renamedFrom: renamedFromSchema, ...settingsSchema.partial().shape })
  .superRefine((definition, context) => {
    const [first, second] = FUNCTION_KINDS.filter((kind) => definition[kind] !== undefined);
    if (first === undefined) {
      context.addIssue({ code: 'custom', message: `a function needs one of ${FUNCTION_KINDS.join(', ')}` });
    } else if (second !== undefined) {
      const message = `a function does one thing: give "${first}" and "${second}" a function each`;
      context.addIssue({ code: 'custom', path: [second], message });
    }
  });

export type FunctionDefinition = z.output<typeof functionSchema>;

export function kindOf(definition: Partial<Record<FunctionKind, unknown>>): FunctionKind {
  const kind = FUNCTION_KINDS.find((candidate) => definition[candidate] !== undefined);
  if (kind === undefined) {
    throw new Error('The function has no settings of any kind');
  }
  return kind;
}
