import { z } from 'zod';

import { alertAfterSchema, collectionSchema, fieldsSchema } from '../definition/common';

import { ALERT_AFTER, COLLECTION, byFields, sentence } from './form';
import { kind } from './kind';

const FIRST_SCRIPT = `function onEvent(event, session) {
  session.data.events = (session.data.events ?? 0) + 1;
  session.setTimeout(60 * 1000);
}

function onTimeout(session) {
  session.flush({ events: session.data.events });
}
`;

export const SCRIPT = kind({
  schema: z.strictObject({
    groupBy: fieldsSchema.default([]).refine((fields) => !fields.includes('meta'), 'a result keeps "meta" for itself'),
    code: z
      .string()
      .min(1)
      .max(100_000)
      .describe('Defines onEvent(event, session), and optionally onTimeout(session).'),
    collection: collectionSchema,
    alertAfter: alertAfterSchema,
  }),
  traits: ({ groupBy, collection }) => ({
    keyFields: groupBy,
    holdsSessions: true,
    results: { values: {}, otherFields: [], isOpen: true },
    collection,
  }),
  adminOnly: true,
  label: 'Script',
  icon: 'brackets-curly',
  about: 'Runs your JavaScript on a session for each group.',
  fates: ['open', 'released', 'rejected'],
  form: [
    {
      settings: [
        { key: 'groupBy', label: 'Group by', control: 'fields', placeholder: 'One group' },
        COLLECTION,
        {
          key: 'code',
          label: 'Code',
          control: 'script',
          help: 'A session has key, data, meta, push(record, { time }), flush(record), discard(), setTimeout(ms or date) and clearTimeout().',
          required: true,
          wide: true,
        },
      ],
    },
    { title: 'Alerting', folded: true, settings: [ALERT_AFTER] },
  ],
  fresh: () => ({ code: FIRST_SCRIPT }),
  summary: ({ groupBy }) => sentence(byFields(groupBy)),
});
