import { z } from 'zod';

import { FUNCTION_KINDS } from '../definition/functions';

import { fieldValuesSchema, pageQuerySchema, pageSchema, timestampSchema } from './common';

export const aggregatorSchema = z.object({
  stream: z.string(),
  function: z.string(),
  kind: z.enum(FUNCTION_KINDS),
  groupBy: z.array(z.string()),
  period: z.string().nullable(),
  every: z.string().nullable().describe('Set if its periods slide. Each session is then one step of this length.'),
  zone: z.string(),
  sessions: z.int(),
  oldestCreatedAt: timestampSchema.nullable(),
  newestCreatedAt: timestampSchema.nullable(),
  healthyAgeMs: z.number().nullable().describe('How old its sessions get when all is well. Null if they may stay.'),
  cluster: z
    .object({
      collection: z.string(),
      partitions: z.int(),
      missing: z.array(z.string()).describe('Partitions that no engine runs. Their sessions are counted all the same.'),
      waiting: z.int().describe('Events that are on their way to it.'),
    })
    .optional()
    .describe('Only in a cluster.'),
});

export const sessionSchema = z.object({
  id: z.string().describe('Also the `meta.id` of its result.'),
  group: fieldValuesSchema,
  values: fieldValuesSchema.describe('With counters, levels or sliding periods, those that its result would have now.'),
  count: z.int(),
  start: timestampSchema,
  end: timestampSchema,
  slidingPeriod: z
    .object({ start: timestampSchema, end: timestampSchema, count: z.int() })
    .optional()
    .describe('Only for a step: the period that ends with it, whose `values` it shows.'),
  firstEventAt: timestampSchema.nullable().describe('Null while it has no events.'),
  lastEventAt: timestampSchema.nullable(),
  createdAt: timestampSchema,
  updatedAt: timestampSchema,
  timeoutAt: timestampSchema.nullable().describe('Null while the clock will not release it.'),
  pinned: z.boolean().describe('An operator set its timeout.'),
  held: z.boolean().describe('It waits for a backfill to end.'),
  late: z.boolean(),
  buffer: z
    .object({
      size: z.int().nullable().describe('The number of events that fills it; null in a time window.'),
      distinct: z.boolean(),
      full: z.boolean(),
    })
    .optional()
    .describe('Only in a window.'),
  script: z
    .object({ data: z.unknown(), error: z.string().nullable().describe('Why onTimeout failed.') })
    .optional()
    .describe('Only in a script.'),
});

export const SESSION_SORT_KEYS = ['createdAt', 'updatedAt', 'timeoutAt', 'start', 'end', 'count', 'group'] as const;

const searchSchema = z.string().min(1).max(2000).describe('Text in a group value, in any letter case, or an id.');

export const sessionQuerySchema = pageQuerySchema.extend({
  search: searchSchema.optional(),
  group: z.string().optional().describe('A JSON object of group fields and their values, such as {"carrier":"UA"}.'),
  start: timestampSchema.optional().describe('Only sessions that start then.'),
  sort: z
    .string()
    .default('createdAt')
    .describe(`${SESSION_SORT_KEYS.join(', ')} or values.NAME; a leading "-" reverses it.`),
});

export const sessionPageSchema = pageSchema(sessionSchema).extend({ total: z.int().describe('All that match.') });

const EMPTY_FILTER = 'an empty filter is refused; leave it out to mean all sessions';

const targetSchema = z.strictObject({
  stream: z.string(),
  function: z.string(),
  ids: z.array(z.string()).min(1, EMPTY_FILTER).max(10_000).optional(),
  group: fieldValuesSchema.refine((group) => Object.keys(group).length > 0, EMPTY_FILTER).optional(),
  start: timestampSchema.optional(),
  search: z.string().trim().min(1, EMPTY_FILTER).max(2000).optional(),
  empty: z.literal(true).optional().describe('Only those with no events, of a filled or sliding aggregate.'),
});

export const SESSION_ACTIONS = ['timeout', 'flush', 'delete'] as const;

export const sessionActionSchema = z.strictObject({
  targets: z.array(targetSchema).min(1).max(1000),
  timeoutAt: timestampSchema.optional().describe('For `timeout`: when the sessions are released.'),
});

/** How many of an aggregator's sessions the activity names. */
export const NAMED_SESSIONS = 5;

export const sessionNameSchema = sessionSchema.pick({ group: true, start: true, end: true });

export const affectedSchema = z.object({ affected: z.int() });

export const actionAnswerSchema = affectedSchema.extend({ activity: z.int().describe('Its id in the activity.') });

export const undoRequestSchema = z.strictObject({ activity: z.int().describe('The deletion to undo.') });

export const actionPreviewSchema = z.object({
  sessions: z.int(),
  events: z.int(),
  closingEarly: z.int().describe('Sessions whose period ends after `timeoutAt`, or after now if that is left out.'),
});

export type AggregatorSummary = z.output<typeof aggregatorSchema>;
export type SessionView = z.output<typeof sessionSchema>;
export type SessionQuery = z.input<typeof sessionQuerySchema>;
export type SessionPage = z.output<typeof sessionPageSchema>;
export type SessionTarget = z.output<typeof targetSchema>;
export type SessionAction = (typeof SESSION_ACTIONS)[number];
export type SessionActionRequest = z.output<typeof sessionActionSchema>;
export type SessionName = z.output<typeof sessionNameSchema>;
export type Affected = z.output<typeof affectedSchema>;
export type ActionAnswer = z.output<typeof actionAnswerSchema>;
export type ActionPreview = z.output<typeof actionPreviewSchema>;

/** Within the engine. */
export interface JobAnswer extends ActionAnswer {
  /** A flush has left sessions open for lack of memory. */
  isCutShort?: boolean;
  /** The first sessions that it touched, as JSON, which keeps their digits on the way to a coordinator. */
  named?: string;
}
