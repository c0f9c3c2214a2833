import { z } from 'zod';

/** The most nodes, and groups of leaves with several parents, in one back end's answer. */
export const MAX_PARTIAL_CELLS = 100_000;

/** The most front ends that one answer passes through. */
export const MAX_MERGE_DEPTH = 16;

/** The status of a back end that finds itself among those who are asking. */
export const LOOP_DETECTED = 508;

const namesSchema = z.array(z.string().max(2000)).max(10_000);

const nanosSchema = z
  .string()
  .regex(/^-?\d{1,30}$/)
  .describe('Epoch nanoseconds.');

const countsSchema = z.record(z.uuid(), z.int().min(0)).default({});
const positionsSchema = z.record(z.uuid(), z.array(z.int().min(0))).default({});

const leafQuestionsSchema = z
  .strictObject({
    known: countsSchema.describe('How many fingerprints the caller has already.'),
    upTo: countsSchema.describe('Leaves from this position on came during the merge, and are left out.'),
    describe: positionsSchema.describe('The leaves that another roster may have too.'),
    without: positionsSchema.describe('The leaves to leave out, as another roster has a newer copy.'),
  })
  .describe("Asks for the rosters, which list the leaves of each topology behind the answer. All is by a roster's id.");

const leafCopySchema = z
  .tuple([z.int().min(0), z.string(), nanosSchema, nanosSchema, z.boolean()])
  .describe('Its position, its level and key, its time, that of its last event, and whether the answer counts it.');

const rosterSchema = z.object({
  id: z.uuid(),
  from: z.int().min(0).describe('The position of the first of these fingerprints.'),
  fingerprints: z.string().describe('Six bytes for each leaf, in base64.'),
  copies: z.array(leafCopySchema),
});

export const partialRequestSchema = z.strictObject({
  levels: namesSchema.describe('The levels wanted. Those that the back end lacks are left out.'),
  kpis: namesSchema,
  via: z
    .array(z.string().max(200))
    .max(MAX_MERGE_DEPTH)
    .default([])
    .describe('The front ends that are waiting for this answer.'),
  timeoutMs: z.int().positive().max(120_000).optional().describe('How long the caller waits.'),
  leaves: leafQuestionsSchema.optional(),
});

const partialTallySchema = z.object({
  leaves: z.int().min(0),
  stale: z.int().min(0),
  naming: z.int().min(0).describe('The leaves and rows that make the nodes above them exist.'),
  newest: nanosSchema.nullable(),
  gave: z.array(z.int().min(0)),
  ignored: z.array(z.int().min(0)),
  states: z.string().describe("The operations' states, as MessagePack in base64."),
  missing: namesSchema,
});

const partialCellSchema = z.object({
  node: z
    .object({ level: z.int().min(0), id: z.string(), label: z.string().nullable(), row: z.string().nullable() })
    .nullable()
    .describe('Null for the root, which comes first, and for leaves with several parents.'),
  parents: z.array(z.int().min(0)).describe('Positions of earlier cells.'),
  tally: partialTallySchema.nullable().describe('The leaves that are in this cell and in none below it.'),
});

export const partialAnswerSchema = z.object({
  levels: z.array(z.object({ name: z.string().max(100), keyParts: z.int() })).max(16),
  kpis: z.array(z.object({ name: z.string().max(100), definition: z.string() })).max(50),
  cells: z.array(partialCellSchema).min(1).max(MAX_PARTIAL_CELLS),
  missing: namesSchema.describe('Back ends of its own that never answered, and so may feed any node.'),
  sources: namesSchema.describe('Identifies each topology whose leaves are in the answer.'),
  rosters: z.array(rosterSchema).max(10_000).optional().describe('Given if the request has `leaves`.'),
});

export type PartialRequest = z.output<typeof partialRequestSchema>;
export type LeafQuestions = z.output<typeof leafQuestionsSchema>;
export type LeafCopy = z.output<typeof leafCopySchema>;
export type PartialTally = z.output<typeof partialTallySchema>;
export type PartialCell = z.output<typeof partialCellSchema>;
export type PartialAnswer = z.output<typeof partialAnswerSchema>;
