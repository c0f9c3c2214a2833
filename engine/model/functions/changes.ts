import { z } from 'zod';

import { fieldSchema, fieldsSchema } from '../definition/common';

import { byFields, sentence } from './form';
import { kind } from './kind';

export const CHANGES = kind({
  schema: z
    .strictObject({
      by: fieldsSchema.default([]).describe('The fields that name a group; by default all events are one.'),
      field: fieldSchema.describe('The value that must have moved since the last event that its group passed.'),
      deadband: z
        .number()
        .nonnegative()
        .optional()
        .describe('A number must move by more than this. Without it, any change of a number, text or boolean passes.'),
    })
    .refine(({ by, field }) => !by.includes(field), {
      path: ['field'],
      message: 'it is also in "by", so it could never change within a group',
    }),
  traits: ({ by }) => ({ keyFields: by, selects: true, filters: true, comparesEvents: true }),
  label: 'Changes',
  icon: 'exchange-alt',
  about: 'Passes an event only when a value has moved.',
  fates: ['passed', 'filtered'],
  form: [
    {
      settings: [
        { key: 'field', label: 'Field', control: 'field', required: true },
        { key: 'by', label: 'For each', control: 'fields', placeholder: 'One group' },
        {
          key: 'deadband',
          label: 'Deadband',
          control: 'number',
          placeholder: 'Any change',
          help: 'It must move by more than this from the last value that passed.',
        },
      ],
    },
  ],
  fresh: () => ({}),
  summary: ({ by, field, deadband }) =>
    sentence(`when ${field} ${deadband ? `moves by more than ${deadband}` : 'changes'}`, byFields(by)),
});
