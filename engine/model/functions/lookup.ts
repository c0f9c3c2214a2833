import { z } from 'zod';

import { fieldSchema, fieldsSchema, nameSchema } from '../definition/common';

import { byFields } from './form';
import { kind } from './kind';

const someFieldsSchema = fieldsSchema.refine((fields) => fields.length > 0, 'expected at least one field');

const VALID_FROM = 'The column with the time from which a row holds. An event takes the row in force at its own time.';
const OPTIONAL = 'An event with no row passes on, and is not rejected.';

export const LOOKUP = kind({
  schema: z
    .strictObject({
      table: nameSchema.describe('A reference table of the solution.'),
      by: fieldsSchema.default([]).describe('The fields that must be equal in the event and the row.'),
      fields: someFieldsSchema.describe("The row's fields to set on the event."),
      validFrom: fieldSchema.optional().describe(VALID_FROM),
      optional: z.boolean().default(false).describe(OPTIONAL),
    })
    .refine(({ by, validFrom }) => by.length > 0 || validFrom !== undefined, {
      path: ['by'],
      error: 'expected at least one field, unless validFrom alone chooses the row',
    }),
  traits: ({ table, by, fields }) => ({ sets: fields, table: { name: table, by, fields } }),
  withInputsRenamed: (lookup, renames) => ({ ...lookup, by: lookup.by.map((field) => renames.get(field) ?? field) }),
  label: 'Lookup',
  icon: 'book',
  about: 'Adds fields from a reference table, such as prices.',
  fates: ['passed', 'rejected'],
  form: [
    {
      settings: [
        { key: 'table', label: 'Table', control: 'table', help: 'Upload one under Reference tables.', required: true },
        {
          key: 'by',
          label: 'Match on',
          control: 'tableColumns',
          help: 'Equal in the event and the row.',
        },
        { key: 'fields', label: 'Fields to add', control: 'tableColumns', required: true },
        {
          key: 'validFrom',
          label: 'Valid from',
          control: 'tableColumn',
          placeholder: 'Rows have no dates',
          help: VALID_FROM,
        },
        { key: 'optional', label: 'Optional', control: 'toggle', help: OPTIONAL },
      ],
    },
  ],
  fresh: () => ({}),
  summary: ({ table, by, fields, validFrom }) =>
    [`${fields.join(', ')} from ${table}`, byFields(by), validFrom && `valid from ${validFrom}`]
      .filter(Boolean)
      .join(', '),
});
