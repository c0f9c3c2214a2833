import { z } from 'zod';

export const timestampSchema = z.iso.datetime({
  offset: true,
  error: 'expected a time such as 2024-03-10T05:00:00Z, with its offset',
});

/** A bound that people type for a stream. `parseInstantIn` reads it. */
export const streamTimeSchema = z
  .string()
  .regex(/^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]\d\d:?\d\d)?)?$/, {
    error: "expected a time such as 2024-03-10T05:00:00Z, or 2024-03-10 or 2024-03-10T05:00 in the stream's zone",
  });

/** Numbers in it can have more digits than a double holds: parse it without loss. */
export const fieldValuesSchema = z.record(z.string(), z.unknown());

export const MAX_PAGE_SIZE = 10_000;

export const pageQuerySchema = z.strictObject({
  limit: z.coerce.number<number>().int().min(1).max(MAX_PAGE_SIZE).default(100),
  cursor: z.string().max(100_000).optional().describe('The `next` of the page before.'),
});

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export function pageSchema<Item extends z.ZodType>(
  item: Item
): z.ZodObject<{ items: z.ZodArray<Item>; next: z.ZodNullable<z.ZodString> }> {
  return z.object({ items: z.array(item), next: z.string().nullable() });
}
