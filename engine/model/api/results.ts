import { z } from 'zod';

import { pageQuerySchema, pageSchema, streamTimeSchema, timestampSchema } from './common';
import { EXPORT_FORMATS } from './exports';

const CLOSING_REASONS = ['timeout', 'count', 'condition', 'batchEnd', 'script', 'operator', 'end'] as const;

/** No session has closed: a result that this one rests on has been revised, or kept events have been run again. */
const REVISING_REASONS = ['revision', 'retraction', 'recomputation'] as const;

const resultMetaSchema = z.object({
  id: z.string().describe('Differs for each revision.'),
  key: z.string().describe('The same for all revisions of a result.'),
  revision: z.int().describe('From 1.'),
  stream: z.string(),
  function: z.string(),
  reason: z.enum([...CLOSING_REASONS, ...REVISING_REASONS]),
  count: z.int(),
  start: timestampSchema,
  end: timestampSchema,
  firstEventAt: timestampSchema.nullable().describe('Null if its period is filled, and has no events.'),
  lastEventAt: timestampSchema.nullable(),
  late: z.literal(true).optional(),
  previous: z.looseObject({}).optional().describe('From revision 2: the values that this one replaces.'),
  previousCount: z.int().optional().describe('From revision 2: the `count` that this one replaces.'),
  withdrawn: z.literal(true).optional().describe('The result no longer exists. Its numbers are null.'),
  partial: z.literal(true).optional().describe('It may lack events of an earlier result, which it does not replace.'),
  error: z.string().optional().describe("Why a script's onTimeout failed, if the result is the session's raw data."),
  parts: z.int().optional().describe('How many results were combined into this one, if more than one.'),
});

const resultSchema = z.looseObject({
  meta: resultMetaSchema.optional().describe('Absent if the stream has no aggregator.'),
});

export const resultQuerySchema = pageQuerySchema.extend({
  from: streamTimeSchema
    .optional()
    .describe(
      "Only results whose time (`meta.start`) is at or after this. With no offset, it is in the stream's zone."
    ),
  to: streamTimeSchema.optional().describe('Only results whose time is before this.'),
  group: z.string().optional().describe('A JSON object of fields and the values that they must have.'),
  search: z
    .string()
    .max(2000)
    .optional()
    .describe(
      'Only results with this text in a group value, in any letter case, or with this `meta.key`. With no groups, in any value.'
    ),
  order: z
    .enum(['asc', 'desc'])
    .optional()
    .describe(
      'Of release; by default `asc`. With `desc` all pages are as of the first, and `next` is null on the last.'
    ),
  combine: z
    .enum(['true', 'false'])
    .optional()
    .describe(
      'Without it, the current revision of each result. `true` also joins the parts of each group and period, and `false` lists every revision.'
    ),
  withdrawn: z.enum(['true', 'false']).optional().describe('Also the results whose current revision is a withdrawal.'),
});

export const exportQuerySchema = resultQuerySchema
  .omit({ limit: true, cursor: true, order: true })
  .extend({ format: z.enum(EXPORT_FORMATS).default('ndjson') });

const openSessionsSchema = z.object({ stream: z.string(), function: z.string(), sessions: z.int() });

export const resultPageSchema = pageSchema(resultSchema).extend({
  more: z.boolean().describe('Whether stored results may follow. If not, `next` waits for later ones.'),
  zone: z.string().describe("The stream's time zone, in which its periods begin and end."),
  openSessions: z
    .int()
    .nullable()
    .describe('How many sessions are open that would add to these results. Null if that cannot be told.'),
  openSessionsBy: z.array(openSessionsSchema).describe('The same for each aggregator that has any.'),
});

export const revisionSchema = z.object({
  releasedAt: timestampSchema.nullable().describe('Null if it was stored by a version that did not record this.'),
  result: resultSchema,
});

/** What an export says beside its file. The count is absent if it cannot be told. */
export const EXPORT_HEADERS = { openSessions: 'weir-open-sessions', zone: 'weir-zone' } as const;

export type OpenSessions = z.output<typeof openSessionsSchema>;
export type ResultPage = z.output<typeof resultPageSchema>;
export type ResultRevision = z.output<typeof revisionSchema>;
export type ResultMeta = z.output<typeof resultMetaSchema>;
export type ReleaseReason = ResultMeta['reason'];
export type Result = z.output<typeof resultSchema>;
export type ResultQuery = z.input<typeof resultQuerySchema>;
