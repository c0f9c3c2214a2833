import { z } from 'zod';

/** The keys are those of Grafana's field config. */
const fieldConfigSchema = z.object({
  unit: z.string().optional(),
  displayNameFromDS: z.string().optional(),
  filterable: z.boolean().optional(),
  links: z.array(z.object({ title: z.string(), url: z.string() })).optional(),
});

const fieldShape = {
  name: z.string(),
  nullable: z.boolean(),
  labels: z.record(z.string(), z.string()).optional(),
  config: fieldConfigSchema.optional(),
};

const fieldSchema = z.discriminatedUnion('type', [
  z.object({
    ...fieldShape,
    type: z.literal('time'),
    values: z.array(z.number().nullable()).describe('Whole milliseconds since the epoch.'),
  }),
  z.object({ ...fieldShape, type: z.literal('number'), values: z.array(z.number().nullable()) }),
  z.object({ ...fieldShape, type: z.literal('string'), values: z.array(z.string().nullable()) }),
  z.object({ ...fieldShape, type: z.literal('boolean'), values: z.array(z.boolean().nullable()) }),
]);

const noticeSchema = z.object({ severity: z.enum(['info', 'warning']), text: z.string() });

export const frameSchema = z.object({
  name: z.string(),
  type: z.enum(['numeric-multi', 'timeseries-multi', 'table']).describe("Its type in Grafana's data plane."),
  notices: z.array(noticeSchema),
  fields: z.array(fieldSchema).describe('Of equal length. No data is one frame with no fields.'),
});

export type FieldConfig = z.output<typeof fieldConfigSchema>;
export type Field = z.output<typeof fieldSchema>;
export type Notice = z.output<typeof noticeSchema>;
export type Frame = z.output<typeof frameSchema>;
