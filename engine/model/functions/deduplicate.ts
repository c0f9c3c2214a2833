import { z } from 'zod';

import { fieldsSchema } from '../definition/common';
import { durationMs, positiveDurationSchema } from '../duration';

import { byFields, sentence } from './form';
import { kind } from './kind';

export const DEDUPLICATE = kind({
  schema: z
    .strictObject({
      by: fieldsSchema.default([]).describe('The fields that identify an event; by default all of them.'),
      within: positiveDurationSchema
        .default('1d')
        .describe(
          'A copy is less than this from another event with its id: by their times on event time, and otherwise by arrival.'
        ),
      remember: positiveDurationSchema
        .optional()
        .describe(
          'On event time, how long an id is remembered after it is last seen. By default `within` and `time.maxWait` together.'
        ),
    })
    .refine(({ within, remember }) => remember === undefined || durationMs(remember) >= durationMs(within), {
      path: ['remember'],
      message: 'it must be at least "within", or a copy could come after its id is forgotten',
      when: ({ issues }) => issues.length === 0,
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
          label: 'Within',
          control: 'text',
          placeholder: '1d',
          help: 'A copy is less than this from another event with its id: by their times on event time, and otherwise by arrival.',
        },
        {
          key: 'remember',
          label: 'Remember for',
          control: 'text',
          placeholder: 'That and the longest wait',
          help: 'On event time: how long after an id was last seen a copy is still caught.',
        },
      ],
    },
  ],
  fresh: () => ({}),
  summary: ({ by, within, remember }) =>
    sentence(byFields(by), `within ${within}`, remember !== undefined && `remembered for ${remember}`),
});
