import { z } from 'zod';

import { positiveDurationSchema } from '../duration';

import { MAX_ROWS, MAX_SERIES } from './limits';

/** In a list, it stands for everything. Give it to a dashboard variable as its custom All value. */
export const ALL = '$__all';

export const textSchema = z.string().max(2000);

export function requiredName(what: string): z.ZodString {
  const error = `choose a ${what}`;
  return z.string({ error }).min(1, error).max(2000);
}

/** Exact values, so that a comma or a leading zero means nothing special. YAML reads an unquoted 7 as a number. */
const listSchema = z
  .array(z.union([textSchema, z.number().transform(String), z.boolean().transform(String)]))
  .max(MAX_ROWS);

/** An empty list, like one that holds `ALL`, takes everything. */
export const choiceSchema = listSchema.default([]);

export function takesAll(choice: readonly string[]): boolean {
  return choice.length === 0 || choice.includes(ALL);
}

const filterSchema = z.strictObject({
  field: requiredName('field'),
  values: choiceSchema.describe('The empty text stands for a missing value.'),
  match: z
    .enum(['equals', 'regex', '<', '<=', '>', '>='])
    .optional()
    .describe('How a field must relate to one of the values; by default it equals one. A regex must match all of it.'),
  exclude: z.boolean().default(false).describe('Takes all that do not match.'),
});

const filtersSchema = z.array(filterSchema).max(32).default([]);

export const adHocShape = {
  adHocFilters: filtersSchema.describe("A dashboard's filters. One on a field that the query lacks gives a notice."),
};

export type Filter = z.output<typeof filterSchema>;

export const streamShape = {
  solution: requiredName('solution'),
  stream: requiredName('stream'),
  filters: filtersSchema,
};

export const aggregatorShape = {
  ...streamShape,
  function: textSchema.optional().describe("By default the stream's last aggregator."),
};

export const functionsShape = { solutions: choiceSchema, streams: choiceSchema, functions: choiceSchema };

export const groupBySchema = listSchema
  .max(32)
  .optional()
  .describe("One series for each value of these fields. By default the aggregator's own; if empty, one series.");

export const REDUCERS = ['auto', 'merge', 'sum', 'avg', 'min', 'max', 'count', 'last'] as const;

export type Reducer = (typeof REDUCERS)[number];

const reducerSchema = z.enum(REDUCERS).default('auto');

export const historyShape = {
  reducer: reducerSchema.describe("How the samples of a history's step become one number."),
  step: positiveDurationSchema.optional().describe("The time between a history's points; by default as many as fit."),
};

export const valuesShape = {
  values: choiceSchema.describe("By default all of the aggregator's."),
  groupBy: groupBySchema,
  reducer: reducerSchema.describe('How several groups or periods become one number.'),
};

const selectionSchema = z.object({
  above: z.number().optional().describe('Only series that rise above this.'),
  below: z.number().optional().describe('Only series that fall below this.'),
  top: z.int().min(1).max(MAX_SERIES).optional().describe('Only so many series of each value.'),
  order: z.enum(['highest', 'lowest']).default('highest').describe('Which ones `top` keeps.'),
});

export const selectionShape = selectionSchema.shape;

export type Selection = z.output<typeof selectionSchema>;

const displaySchema = z.object({
  unit: textSchema.optional().describe('A Grafana unit, such as percentunit or currencyUSD.'),
  legend: textSchema.optional().describe('The name of each series; {{label}} stands for the value of a label.'),
});

export const displayShape = displaySchema.shape;

export type Display = z.output<typeof displaySchema>;

export const rowLimitSchema = z.int().min(1).max(MAX_ROWS).default(1000);
