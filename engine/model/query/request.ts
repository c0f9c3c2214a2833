import { z } from 'zod';

import { choicesQuerySchema } from './choices';
import { frameSchema } from './frames';
import { QUERY_SCHEMAS, QUERY_TYPES } from './query';

export const querySchema = z.discriminatedUnion('queryType', [choicesQuerySchema, ...Object.values(QUERY_SCHEMAS)], {
  error: `expected a queryType of ${QUERY_TYPES.join(', ')}`,
});

/** The span of a JavaScript date. */
const epochMsSchema = z.int().min(-8.64e15).max(8.64e15).describe('Milliseconds since the epoch.');

export const queryRequestSchema = z
  .strictObject({
    query: querySchema,
    from: epochMsSchema,
    to: epochMsSchema,
    intervalMs: z.number().min(0).max(8.64e15).default(0).describe('The least time between points.'),
    maxDataPoints: z.int().min(0).default(0).describe('The most points in a series; 0 means 1000.'),
  })
  .refine(({ from, to }) => from <= to, { path: ['to'], error: 'the time range ends before it starts' });

export const queryAnswerSchema = z.object({ frames: z.array(frameSchema).min(1) });

export type QueryRequest = z.input<typeof queryRequestSchema>;
export type ParsedQueryRequest = z.output<typeof queryRequestSchema>;
export type QueryAnswer = z.output<typeof queryAnswerSchema>;
