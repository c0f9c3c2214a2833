import { z } from 'zod';

import { adHocShape, choiceSchema, streamShape, textSchema } from './parts';
import { QUERY_TYPES } from './query';

/** Most are settings of a query. The others are the parts of its filters, and of a dashboard's. */
const SUBJECTS = [
  ...(['solution', 'stream', 'function', 'solutions', 'streams', 'functions'] as const),
  ...(['values', 'groupBy', 'columns', 'sort', 'reducer', 'field'] as const),
  ...(['topology', 'withTopology', 'level', 'parentLevel', 'parents', 'keys', 'kpis', 'mode'] as const),
  ...(['filterField', 'filterValue', 'adHocField', 'adHocValue'] as const),
];

export type ChoiceSubject = (typeof SUBJECTS)[number];

const nameSchema = textSchema.optional();

/** A query that is still being written: those of its settings that narrow what the others can be. */
const draftSchema = z.object({
  queryType: z.enum(QUERY_TYPES),
  ...adHocShape,
  solution: nameSchema,
  stream: nameSchema,
  function: nameSchema,
  solutions: choiceSchema,
  streams: choiceSchema,
  functions: choiceSchema,
  filters: streamShape.filters,
  metrics: choiceSchema,
  values: choiceSchema,
  reducer: nameSchema,
  mode: nameSchema,
  list: nameSchema,
  topology: nameSchema,
  level: nameSchema,
  parentLevel: nameSchema,
  parents: choiceSchema,
});

export type Draft = z.output<typeof draftSchema>;

/** What the editors ask. It is answered like a variable. */
export const choicesQuerySchema = z.object({
  queryType: z.literal('choices'),
  of: z.enum(SUBJECTS).describe('The setting whose choices to list.'),
  draft: draftSchema.describe('Only what this query would accept is listed.'),
  field: nameSchema.describe('For filterValue and adHocValue.'),
  search: nameSchema.describe('Only entries that hold this text, in any letter case.'),
});

export type ChoicesQuery = z.output<typeof choicesQuerySchema>;
