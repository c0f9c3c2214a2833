import { z } from 'zod';

import { pageQuerySchema, timestampSchema } from './common';

const resultMetaSchema = z.object({
  id: z.string(),
  stream: z.string(),
  function: z.string(),
  reason: z.enum(['timeout', 'count', 'condition', 'batchEnd', 'script', 'operator', 'end']),
  count: z.int(),
  start: timestampSchema,
  end: timestampSchema,
  firstEventAt: timestampSchema,
  lastEventAt: timestampSchema,
  late: z.literal(true).optional(),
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
