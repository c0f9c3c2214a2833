import { z } from 'zod';

import { blockingAggregatorSchema, editPlanSchema } from './edits';

const definitionErrorSchema = z.object({
  line: z.int(),
  column: z.int(),
  path: z.string().describe('Such as streams[0].functions[1].aggregate.period.'),
  message: z.string(),
});

/** An RFC 9457 problem document. */
export const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  errors: z.array(definitionErrorSchema).optional().describe('What is wrong with a definition.'),
  plan: editPlanSchema.optional().describe('For an edit that would lose something, or is blocked.'),
  aggregators: z
    .array(blockingAggregatorSchema.omit({ cause: true }))
    .optional()
    .describe('Whose open sessions block a change.'),
  missing: z.array(z.string()).optional().describe('In a cluster: the partitions that did not answer.'),
  outcome: z.literal('unknown').optional().describe('The request may have been carried out, whole or in part.'),
});

export type DefinitionError = z.output<typeof definitionErrorSchema>;
export type ProblemDocument = z.output<typeof problemSchema>;
export type ProblemExtensions = Pick<ProblemDocument, 'errors' | 'plan' | 'aggregators' | 'missing' | 'outcome'>;

/** For a failure that, unlike a refusal, may have come after a change. */
export const OUTCOME_UNKNOWN: ProblemExtensions = { outcome: 'unknown' };

/** A refusal whose message is meant for the user. It is thrown before anything has changed. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    detail: string,
    readonly extensions: ProblemExtensions = {}
  ) {
    super(detail);
  }
}
