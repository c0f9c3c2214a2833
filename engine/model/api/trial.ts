import { z } from 'zod';

import { fieldValuesSchema } from './common';
import { tableFilesSchema } from './edits';
import { ingestAnswerSchema } from './events';
import { accountSchema } from './solutions';
import { nodePageSchema } from './topologies';

const MAX_SAMPLE_LENGTH = 4 * 1024 * 1024;
export const MAX_SHOWN_OUTPUTS = 50;

const sampleSchema = z.strictObject({
  stream: z.string().describe('The stream that takes the sample.'),
  sample: z.string().max(MAX_SAMPLE_LENGTH),
  format: z.enum(['csv', 'json', 'ndjson']),
});

export const trialRequestSchema = sampleSchema.extend({
  definition: z.string().describe("The draft, as YAML or JSON. It reads the saved solution's tables."),
  tables: tableFilesSchema.optional().describe('They take the place of saved tables with their names.'),
  others: z
    .array(sampleSchema)
    .max(20)
    .optional()
    .describe(
      "Samples for other streams, as a join needs. They go in first, and show only in the functions' accounts."
    ),
});

const functionTrialSchema = z.object({
  name: z.string(),
  events: accountSchema,
  outputs: z.int(),
  shown: z.array(fieldValuesSchema).describe(`The first ${MAX_SHOWN_OUTPUTS} outputs.`),
});

const topologyTrialSchema = z.object({
  name: z.string(),
  nodes: z.int(),
  shown: nodePageSchema.shape.items.describe(`The first ${MAX_SHOWN_OUTPUTS} nodes, from the top down.`),
  merges: z.boolean().describe('Whether it is a front end. Its back ends are not asked.'),
});

export const trialSchema = ingestAnswerSchema.extend({
  fields: z.array(z.string()).describe('The fields of the sample.'),
  streams: z.array(z.object({ name: z.string(), functions: z.array(functionTrialSchema) })),
  topologies: z.array(topologyTrialSchema),
});

export type TrialRequest = z.output<typeof trialRequestSchema>;
export type TrialSample = z.output<typeof sampleSchema>;
export type FunctionTrial = z.output<typeof functionTrialSchema>;
export type TopologyTrial = z.output<typeof topologyTrialSchema>;
export type Trial = z.output<typeof trialSchema>;
