import { z } from 'zod';

import { expressionSchema, fieldSchema } from '../definition/common';
import { withFieldsRenamed } from '../field-references';

import { kind } from './kind';

export const MAP = kind({
  schema: z.record(fieldSchema, expressionSchema.nullable()).describe('Sets fields; null removes one.'),
  traits: (map) => ({
    sets: Object.keys(map).filter((field) => map[field] !== null),
    removes: Object.keys(map).filter((field) => map[field] === null),
  }),
  withInputsRenamed: (map, renames) =>
    Object.fromEntries(
      Object.entries(map).map(([field, source]) => [
        renames.get(field) ?? field,
        source && withFieldsRenamed(source, renames),
      ])
    ),
  label: 'Map',
  icon: 'exchange-alt',
  about: 'Computes, sets or removes fields.',
  fates: ['passed', 'rejected'],
  form: [
    {
      title: 'Fields',
      help: 'They are set in order, and each can use those above it.',
      settings: [{ key: '', label: 'A field', control: 'assignments', required: true }],
    },
  ],
  summary: (map) =>
    Object.entries(map)
      .map(([field, expression]) => (expression === null ? `no ${field}` : `${field} = ${expression}`))
      .join(', '),
});
