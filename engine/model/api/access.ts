import { z } from 'zod';

import { timestampSchema } from './common';

export const roleSchema = z.enum(['Ingest', 'Viewer', 'Editor', 'Admin']);

export type Role = z.output<typeof roleSchema>;

/** How a Grafana backend says who is asking. Only the socket in the data folder trusts `org`. */
export const FORWARDED_HEADERS = { org: 'x-weir-org', role: 'x-weir-role', user: 'x-weir-user' } as const;

/** On every answer of an engine, with its version. The client passes on no answer that lacks it. */
export const ENGINE_HEADER = 'x-weir-version';

export const tokenRequestSchema = z.strictObject({
  name: z.string().min(1).max(100),
  role: roleSchema,
  org: z.int().positive().optional().describe("Only the engine's admin token may name another organisation."),
});

export const tokenSchema = z.object({
  id: z.string(),
  name: z.string(),
  role: roleSchema,
  org: z.int(),
  createdAt: timestampSchema,
  createdBy: z.string(),
  inUse: z.literal(true).optional().describe('In a list: the request for it came with this token.'),
});

export const newTokenSchema = tokenSchema.extend({ token: z.string().describe('Shown once; only its hash is kept.') });

export type TokenRequest = z.input<typeof tokenRequestSchema>;
export type Token = z.output<typeof tokenSchema>;
export type NewToken = z.output<typeof newTokenSchema>;
