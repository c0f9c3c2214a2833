import { z } from 'zod';

import { pageQuerySchema, timestampSchema } from './common';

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
  firstEventAt: timestampSchema,
  lastEventAt: timestampSchema,
  late: z.literal(true).optional(),
  previous: z.looseObject({}).optional().describe('From revision 2: the values that this one replaces.'),
  withdrawn: z.literal(true).optional().describe('The result no longer exists. Its numbers are null.'),
  partial: z.literal(true).optional().describe('It may lack events of an earlier result, which it does not replace.'),
  error: z.string().optional().describe("Why a script's onTimeout failed, if the result is the session's raw data."),
  parts: z.int().optional().describe('How many results were combined into this one, if more than one.'),
});

export const resultSchema = z.looseObject({
  meta: resultMetaSchema.optional().describe('Absent if the stream has no aggregator.'),
});

export const resultQuerySchema = pageQuerySchema.extend({
  from: timestampSchema.optional().describe('Only results whose time (`meta.start`) is at or after this.'),
  to: timestampSchema.optional().describe('Only results whose time is before this.'),
  group: z.string().optional().describe('A JSON object of fields and the values that they must have.'),
  combine: z.enum(['true', 'false']).default('false').describe('Joins the parts of each group and period.'),
});

export const exportQuerySchema = resultQuerySchema
  .omit({ limit: true, cursor: true })
  .extend({ format: z.enum(['csv', 'ndjson']).default('ndjson') });

export type ResultMeta = z.output<typeof resultMetaSchema>;
export type ReleaseReason = ResultMeta['reason'];
export type Result = z.output<typeof resultSchema>;
export type ResultQuery = z.input<typeof resultQuerySchema>;
