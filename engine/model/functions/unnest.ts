import { fieldSchema } from '../definition/common';

import { kind } from './kind';

export const UNNEST = kind({
  schema: fieldSchema.describe('Gives an event for each item of the list in this field, with the outer fields.'),
  traits: (field) => ({ splits: field, selects: true, filters: true }),
  label: 'Unnest',
  icon: 'list-ul',
  about: 'Gives an event for each item of a list.',
  fates: ['passed', 'filtered', 'rejected'],
  form: [
    {
      settings: [
        {
          key: '',
          label: 'List',
          control: 'field',
          help: "An item's fields join the outer ones, and win where both have a name. An item with no fields takes the list's place.",
          required: true,
        },
      ],
    },
  ],
  summary: (field) => `An event for each item of ${field}`,
});
