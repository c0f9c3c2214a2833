import { z } from 'zod';

import { durationMs, durationSchema } from '../duration';

export const nameSchema = z
  .string()
  .max(100)
  .regex(
    /^[\p{L}\p{N}](?:[\p{L}\p{M}\p{N} ._-]*[\p{L}\p{M}\p{N}])?$/u,
    'a name starts and ends with a letter or digit, with only those, spaces, ".", "_" and "-" between'
  );

export const renamedFromSchema = z
  .string()
  .min(1)
  .max(500)
  .optional()
  .describe('Its name before this edit, so that it keeps all that it holds although more than its name changes.');

export const fieldSchema = z.string().min(1).max(500);

/** One field or a list of them, always read as a list. */
export const fieldsSchema = z
  .union([fieldSchema, z.array(fieldSchema).max(32)], { error: 'expected a field name or a list of at most 32' })
  .transform((fields) => (typeof fields === 'string' ? [fields] : fields))
  .refine((fields) => new Set(fields).size === fields.length, 'a field is listed twice');

/** YAML reads `1` and `true` as a number and a boolean; as expressions they are text. */
export const expressionSchema = z
  .union([z.string().min(1).max(10_000), z.number(), z.boolean()], { error: 'expected an expression' })
  .transform(String);

export const DEFAULT_COLLECTION = 'default';

export const collectionSchema = nameSchema.optional().describe('The pool of engines that runs it.');

const EXPECTED_AGE = 'expected a duration above zero, such as 90s or 4h, or never';

export const alertAfterSchema = z
  .string({ error: EXPECTED_AGE })
  .refine((age) => age === 'never' || durationMs(age) > 0, EXPECTED_AGE)
  .optional()
  .describe('The age past which a session counts as stuck, or never. By default it follows from the other settings.');

const ALIGNMENTS = ['zone', 'utc'] as const;

export type Alignment = (typeof ALIGNMENTS)[number];

export const alignSchema = z
  .enum(ALIGNMENTS)
  .optional()
  .describe(
    "By default, a duration of whole days or one that divides a day follows the stream's zone. With utc it counts from 1970."
  );

export const waitingShape = {
  grace: durationSchema.optional().describe('How long a session on event time waits after its end.'),
  maxWait: durationSchema.optional().describe('The most that a session waits because its events were delayed.'),
};

export function refuseRepeatedNames(items: ReadonlyArray<{ name: string }>, context: z.RefinementCtx): void {
  const seen = new Set<string>();
  items.forEach(({ name }, index) => {
    if (seen.has(name)) {
      context.addIssue({ code: 'custom', path: [index, 'name'], message: `the name "${name}" is used twice` });
    }
    seen.add(name);
  });
}
