import { z } from 'zod';

import { FUNCTION_KINDS } from '../definition/functions';

import { timestampSchema } from './common';

export const solutionSummarySchema = z.object({
  name: z.string(),
  description: z.string().optional(),
  streams: z.int(),
  sessions: z.int(),
  revision: z.int().describe('Rises with each change. Quoted, it is the ETag for If-Match.'),
  updatedAt: timestampSchema,
  updatedBy: z.string(),
  provisioned: z.boolean().describe('It comes from a file, and is read-only.'),
});

export const solutionTextSchema = solutionSummarySchema.extend({ yaml: z.string() });

/** `in` is always the sum of the others. */
export const accountSchema = z.object({
  in: z.int(),
  passed: z.int(),
  filtered: z.int(),
  duplicate: z.int(),
  rejected: z.int(),
  open: z.int().describe('Events in open sessions.'),
  released: z.int().describe('Events in released sessions.'),
  deleted: z.int().describe('Events in deleted or discarded sessions.'),
  replaced: z.int().describe('Results of an earlier aggregate that a revision has replaced or withdrawn.'),
});

const functionStatusSchema = z.object({
  name: z.string(),
  kind: z.enum(FUNCTION_KINDS),
  events: accountSchema,
  items: z.int().optional().describe('Of an `unnest`: how many events the passed ones have given.'),
  fault: z.string().optional().describe('Why it rejects every event, such as a lookup whose table is absent.'),
  sessionsOpened: z.int(),
  sessionsReleased: z.int(),
  lastEventAt: timestampSchema.nullable(),
});

export const streamStatusSchema = z.object({
  name: z.string(),
  paused: z.boolean().describe('It takes no input until it is resumed.'),
  received: z.int(),
  rejected: z.int().describe('Rejected by the stream itself, and not by one of its functions.'),
  rejectedWaiting: z.int().optional().describe('How many rejected events wait in its list.'),
  rejectedDropped: z.int().optional().describe('How many were dropped from that list for KEEP_REJECTED, if any.'),
  results: z.int(),
  lastEventAt: timestampSchema.nullable(),
  functions: z.array(functionStatusSchema),
});

export type SolutionSummary = z.output<typeof solutionSummarySchema>;
export type SolutionText = z.output<typeof solutionTextSchema>;
export type Account = z.output<typeof accountSchema>;
export type StreamStatus = z.output<typeof streamStatusSchema>;
