import { z } from 'zod';

import { timestampSchema } from './common';

export const tableSummarySchema = z.object({
  name: z.string(),
  rows: z.int(),
  columns: z.array(z.string()),
  updatedAt: timestampSchema,
  updatedBy: z.string(),
});

export const tableWarningsSchema = z
  .array(z.string())
  .describe('What the reader made of the file that you may not expect.');

export const tableUploadSchema = tableSummarySchema.extend({ warnings: tableWarningsSchema.optional() });

export type TableUpload = z.output<typeof tableUploadSchema>;
export type TableSummary = z.output<typeof tableSummarySchema>;
