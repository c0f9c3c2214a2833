import { z } from 'zod';

import { fieldValuesSchema, timestampSchema } from './common';
import { CORRECTIONS, correctionPlanSchema } from './corrections';
import { SESSION_ACTIONS, sessionNameSchema } from './sessions';

const filterSchema = z.object({
  ids: z.int().optional().describe('How many were listed.'),
  group: fieldValuesSchema.optional(),
  start: timestampSchema.optional(),
  search: z.string().optional(),
  empty: z.literal(true).optional(),
});

const touchedSessionsSchema = z.object({
  stream: z.string(),
  function: z.string(),
  sessions: z.int(),
  named: z.array(sessionNameSchema).optional().describe('The first of them.'),
  filters: z.array(filterSchema).optional().describe('What chose them, unless all were meant.'),
  moreFilters: z.int().optional().describe('How many filters are left out.'),
  zone: z.string().optional().describe("The stream's."),
});

const mendingSchema = z.object({
  unreadable: z.string().optional().describe('The text that was sent, if it could not be read as an event.'),
  changes: z
    .array(z.object({ field: z.string(), from: z.unknown().optional(), to: z.unknown().optional() }))
    .describe('A field that was added has no `from`, and one that was removed no `to`.'),
  moreChanges: z.int().optional().describe('How many changes are left out.'),
});

const correctionSchema = correctionPlanSchema.pick({ from: true, to: true, totals: true }).extend({
  where: z.string().optional(),
  result: z.string().optional(),
  reason: z.string().optional(),
  unfinished: z.literal(true).optional().describe('It failed or was cancelled, after some periods were done.'),
});

export const activitySchema = z.object({
  id: z.int(),
  at: timestampSchema,
  actor: z.string(),
  action: z.enum([
    'define',
    'table',
    'pause',
    'resume',
    'resend',
    'dismiss',
    'redeliver',
    'discard',
    'undo',
    'fill',
    ...CORRECTIONS,
    ...SESSION_ACTIONS,
  ]),
  revision: z.int().optional().describe('For `define`: the revision that it made.'),
  rolledBackTo: z.int().optional().describe('For `define`: the earlier revision that it brought back.'),
  lost: z.array(z.string()).optional().describe('For `define`: what it was allowed to delete.'),
  timeoutAt: timestampSchema.optional(),
  subject: z
    .string()
    .optional()
    .describe('The table, the stream, the topology, or for `redeliver` and `discard` the stream and its output.'),
  count: z
    .int()
    .optional()
    .describe(
      'For `table`: its rows, 0 if it was removed. For `fill`: the results taken. Otherwise the events or refused results.'
    ),
  undoUntil: timestampSchema.optional().describe('For `delete`, while it can be undone.'),
  mended: mendingSchema.optional().describe('For `resend`: how the event was changed by hand.'),
  correction: correctionSchema.optional().describe('For `retract`, `restore` and `recompute`.'),
  aggregators: z.array(touchedSessionsSchema),
});

export type TouchedSessions = z.output<typeof touchedSessionsSchema>;
export type Mending = z.output<typeof mendingSchema>;
export type Activity = z.output<typeof activitySchema>;
