import { z } from 'zod';

import { CONNECTOR_KINDS } from '../definition/connectors';

import { fieldValuesSchema, timestampSchema } from './common';

const CONNECTOR_STATES = ['connecting', 'catchingUp', 'running', 'paused', 'failing'] as const;

export const connectorStatusSchema = z.object({
  stream: z.string(),
  name: z.string(),
  direction: z.enum(['input', 'output']),
  kind: z.enum(CONNECTOR_KINDS),
  state: z
    .enum(CONNECTOR_STATES)
    .describe(
      '`catchingUp`: it reads what was waiting when it connected. `paused`: the engine or the stream takes no input.'
    ),
  lag: z.int().nullable().describe('Records not yet read, or results not yet delivered; null if it is not known.'),
  refused: z.int().describe('Results that the receiver refused for good, and that are set aside.'),
  holdsSessions: z.boolean().describe('Sessions on event time do not time out until this input has caught up.'),
  lastError: z.object({ message: z.string(), at: timestampSchema }).nullable().describe('It outlasts the fault.'),
  retryAt: timestampSchema.nullable().describe('When a failing connector tries again.'),
});

export const refusedResultSchema = z.object({
  id: z.int().describe("Its number in this output's list. One that is refused again gets another."),
  refusedAt: timestampSchema,
  reason: z.string(),
  result: fieldValuesSchema.describe('As it would be sent again, with the `meta.id` that it had.'),
});

export const refusedChoiceSchema = z.strictObject({
  ids: z.array(z.int().positive()).min(1).max(10_000).optional().describe('By default all that are set aside.'),
});

export type RefusedResult = z.output<typeof refusedResultSchema>;
export type ConnectorStatus = z.output<typeof connectorStatusSchema>;
export type ConnectorState = ConnectorStatus['state'];

export function isUp({ state }: ConnectorStatus): boolean {
  return state === 'running' || state === 'catchingUp';
}
