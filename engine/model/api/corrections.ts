import { z } from 'zod';

import { fieldValuesSchema, timestampSchema } from './common';

export const CORRECTIONS = ['retract', 'restore', 'recompute'] as const;

export const MAX_LISTED_CHANGES = 10_000;

const timeSchema = z.string().min(1).max(100);

export const recomputeRequestSchema = z.strictObject({
  from: timeSchema.optional().describe("A time or a date; with no offset, in the stream's zone."),
  to: timeSchema.optional().describe('Not included. Without `from` and `to`, all that is kept.'),
  apply: z.boolean().default(false).describe('Starts the job. Otherwise the answer is a plan, and nothing changes.'),
  limit: z.int().min(0).max(MAX_LISTED_CHANGES).default(100).describe('How many changes the plan lists.'),
});

/** An event is chosen if it passes all that is given. */
export const retractRequestSchema = recomputeRequestSchema
  .extend({
    to: timeSchema.optional().describe('Not included.'),
    where: z.string().min(1).max(10_000).optional().describe('An expression over the event as it came.'),
    result: z.string().min(1).max(200).optional().describe('The `meta.key` of a result, or the id of an open session.'),
    events: z.array(z.int().min(1)).min(1).max(10_000).optional().describe('The numbers of kept events.'),
    reason: z.string().trim().min(1).max(1000).optional(),
  })
  .refine(
    ({ where, result, events, from, to }) => [where, result, events, from, to].some((each) => each !== undefined),
    'choose the events with `where`, `result`, `events`, `from` or `to`; `where: "true"` means all'
  );

const changeSchema = z.object({
  stream: z.string(),
  change: z.enum(['changed', 'new', 'withdrawn']),
  open: z.boolean().describe('It is an open session, and has no `key` yet.'),
  function: z.string().optional().describe('For an open session: its aggregator.'),
  key: z.string().optional(),
  group: fieldValuesSchema,
  start: timestampSchema,
  end: timestampSchema,
  before: fieldValuesSchema.nullable(),
  after: fieldValuesSchema.nullable(),
});

const totalsSchema = z.object({
  changed: z.int(),
  new: z.int(),
  withdrawn: z.int(),
  sessions: z.int().describe('Open sessions that change, open or go.'),
  leaves: z
    .int()
    .optional()
    .describe('Leaves and nodes that change, come or go where no aggregate feeds them, if any.'),
});

const subjectShape = {
  kind: z.enum(CORRECTIONS),
  stream: z.string().describe('The stream that keeps the events.'),
  from: timestampSchema.nullable().describe('With `to`: the whole periods that are covered. Null if unbounded.'),
  to: timestampSchema.nullable(),
  zone: z.string(),
  widened: z.boolean().describe('`from` or `to` was moved out to the bound of a period.'),
  events: z.int().describe('Those that are retracted, restored or recomputed.'),
  totals: totalsSchema.describe('In all the streams that are reached.'),
  notes: z.array(z.string()).describe('What is left untouched, and why.'),
};

export const correctionPlanSchema = z.object({
  ...subjectShape,
  changes: z.array(changeSchema).describe('The first `limit` of them.'),
});

export const correctionJobSchema = z.object({
  ...subjectShape,
  id: z.int(),
  state: z.enum(['waiting', 'running', 'done', 'failed', 'cancelled']),
  progress: z.number().describe('From 0 to 1. Until it is 1, `events` and `totals` count what is done so far.'),
  by: z.string(),
  reason: z.string().optional(),
  startedAt: timestampSchema,
  endedAt: timestampSchema.nullable(),
  error: z.string().nullable(),
});

export const correctionAnswerSchema = z.object({
  plan: correctionPlanSchema.optional().describe('Without `apply`.'),
  job: correctionJobSchema.optional().describe('With `apply`.'),
});

export const correctionJobsSchema = z.object({ items: z.array(correctionJobSchema).describe('Newest first.') });

export type CorrectionKind = (typeof CORRECTIONS)[number];
export type RetractRequest = z.input<typeof retractRequestSchema>;
export type CorrectionRequest = z.output<typeof retractRequestSchema>;
export type ResultChange = z.output<typeof changeSchema>;
export type ChangeTotals = z.output<typeof totalsSchema>;
export type CorrectionPlan = z.output<typeof correctionPlanSchema>;
export type CorrectionJob = z.output<typeof correctionJobSchema>;
export type CorrectionAnswer = z.output<typeof correctionAnswerSchema>;
