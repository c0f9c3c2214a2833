import { z } from 'zod';

import { timestampSchema } from './common';
import { SESSION_ACTIONS } from './sessions';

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
    ...SESSION_ACTIONS,
  ]),
  revision: z.int().optional().describe('For `define`: the revision that it made.'),
  rolledBackTo: z.int().optional().describe('For `define`: the earlier revision that it brought back.'),
  lost: z.array(z.string()).optional().describe('For `define`: what it was allowed to delete.'),
  timeoutAt: timestampSchema.optional(),
  subject: z
    .string()
    .optional()
    .describe('The table, the stream, or for `redeliver` and `discard` the stream and its output.'),
  count: z
    .int()
    .optional()
    .describe('For `table`: its rows, 0 if it was removed. Otherwise the rejected events or refused results.'),
  undoUntil: timestampSchema.optional().describe('For `delete`, while it can be undone.'),
  aggregators: z.array(z.object({ stream: z.string(), function: z.string(), sessions: z.int() })),
});

export type Activity = z.output<typeof activitySchema>;
