import { z } from 'zod';

import { roleSchema } from './access';
import { timestampSchema } from './common';

export const engineStatusSchema = z.object({
  version: z.string(),
  startedAt: timestampSchema,
  org: z.int().describe("The caller's organisation."),
  role: roleSchema.describe("The caller's role."),
  url: z.string().nullable().describe('Where producers send events; null if no port is open.'),
  solutions: z.int(),
  sessions: z.int(),
  disk: z.object({ usedBytes: z.number(), freeBytes: z.number().nullable().describe('Null in a cluster.') }),
  memory: z.object({
    usedBytes: z.number().describe("What the caller's organisation holds on this engine, by the engine's own count."),
    limitBytes: z.number().describe('MEMORY_MB, for all organisations.'),
  }),
  refusals: z.array(z.string()).describe('Why input is being refused. All but pauses are among the warnings too.'),
  warnings: z.array(z.string()).describe('What needs attention, such as a provisioned file that was not applied.'),
});

export type EngineStatus = z.output<typeof engineStatusSchema>;
