import { z } from 'zod';

import { fieldsSchema } from '../definition/common';
import { positiveDurationSchema } from '../duration';

import { byFields, sentence } from './form';
import { kind } from './kind';

export const DEDUPLICATE = kind({
  schema: z.strictObject({
    by: fieldsSchema.default([]).describe('The fields that identify an event; by default all of them.'),
    within: positiveDurationSchema.default('1d').describe('How long an id is remembered after it is last seen.'),
  }),
  traits: ({ by }) => ({ keyFields: by, selects: true }),
  label: 'Deduplicate',
  icon: 'copy',
  about: 'Drops an event that has been seen before.',
  fates: ['passed', 'duplicate'],
  form: [
    {
      settings: [
        { key: 'by', label: 'Identified by', control: 'fields', placeholder: 'The whole event' },
        {
          key: 'within',
          label: 'Remember for',
          control: 'text',
          placeholder: '1d',
          help: 'From when it was last seen.',
        },
      ],
    },
  ],
  fresh: () => ({}),
  summary: ({ by, within }) => sentence(byFields(by), `within ${within}`),
});
