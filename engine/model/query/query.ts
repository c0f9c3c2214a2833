import { z } from 'zod';

import { activitySchema } from '../api/activity';
import { positiveDurationSchema } from '../duration';

import { METRIC_NAMES } from './metrics';
import {
  aggregatorShape,
  choiceSchema,
  displayShape,
  functionsShape,
  groupBySchema,
  historyShape,
  requiredName,
  rowLimitSchema,
  selectionShape,
  streamShape,
  textSchema,
  valuesShape,
} from './parts';

export const VARIABLE_LISTS = [
  'solutions',
  'streams',
  'functions',
  'aggregators',
  'groupFields',
  'valueFields',
  'groupValues',
  'topologies',
  'levels',
  'kpis',
  'nodes',
  'parents',
] as const;

export type VariableList = (typeof VARIABLE_LISTS)[number];

/** Grafana stores keys of its own beside a query's (`refId`, `datasource` and more), so unknown keys are dropped. */
export const QUERY_SCHEMAS = {
  metrics: z.object({
    queryType: z.literal('metrics'),
    metrics: z.array(z.enum(METRIC_NAMES)).min(1, 'choose a metric').default(['activeSessions']),
    mode: z.enum(['current', 'history']).default('current'),
    counters: z
      .enum(['total', 'increase', 'rate'])
      .default('total')
      .describe('A counter as it stands, its rise over the time range or interval, or that rise per second.'),
    ...historyShape,
    ...functionsShape,
    ...displayShape,
  }),
  sessions: z.object({
    queryType: z.literal('sessions'),
    ...aggregatorShape,
    sort: textSchema.default('createdAt').describe('The name of a column; a leading "-" reverses it.'),
    limit: rowLimitSchema,
  }),
  sessionValues: z.object({
    queryType: z.literal('sessionValues'),
    ...aggregatorShape,
    ...valuesShape,
    ...selectionShape,
    ...displayShape,
  }),
  periodSoFar: z.object({
    queryType: z.literal('periodSoFar'),
    ...streamShape,
    ...valuesShape,
    ...selectionShape,
    ...displayShape,
  }),
  results: z.object({
    queryType: z.literal('results'),
    ...streamShape,
    columns: choiceSchema,
    combine: z.boolean().default(true).describe('Joins the parts of each group and period into one row.'),
    limit: rowLimitSchema.describe('The newest so many rows.'),
  }),
  resultValues: z.object({
    queryType: z.literal('resultValues'),
    ...streamShape,
    ...valuesShape,
    mode: z.enum(['series', 'total']).default('series').describe('A point for each interval, or one for the range.'),
    ...selectionShape,
    ...displayShape,
  }),
  sinceLastResult: z.object({
    queryType: z.literal('sinceLastResult'),
    ...streamShape,
    groupBy: groupBySchema,
    forgetAfter: positiveDurationSchema.optional().describe('Leaves out groups that have been silent for longer.'),
    ...selectionShape,
    ...displayShape,
  }),
  kpis: z.object({
    queryType: z.literal('kpis'),
    solution: requiredName('solution'),
    topology: requiredName('topology'),
    level: textSchema.optional().describe('By default the top level.'),
    parents: choiceSchema.describe('Only nodes below those with these keys.'),
    parentLevel: textSchema.optional().describe("The parents' level; by default the one above `level`."),
    keys: choiceSchema,
    kpis: choiceSchema,
    mode: z.enum(['current', 'history', 'table']).default('current'),
    limit: rowLimitSchema.describe('For a table.'),
    ...historyShape,
    ...selectionShape,
    ...displayShape,
  }),
  connectors: z.object({ queryType: z.literal('connectors'), solutions: choiceSchema, streams: choiceSchema }),
  variable: z.object({
    queryType: z.literal('variable'),
    list: z.enum(VARIABLE_LISTS).default('solutions'),
    ...functionsShape,
    field: textSchema.optional().describe('For groupValues.'),
    filters: streamShape.filters.describe('For groupValues.'),
    topology: textSchema.optional().describe('For levels, kpis, nodes and parents.'),
    level: textSchema.optional().describe('For nodes and parents.'),
    parents: choiceSchema.describe('For nodes.'),
    parentLevel: textSchema.optional().describe('For nodes and parents.'),
    search: textSchema.optional().describe('Only entries that hold this text, in any letter case.'),
  }),
  annotations: z.object({
    queryType: z.literal('annotations'),
    ...functionsShape,
    actions: z.array(activitySchema.shape.action).default([]).describe('By default all.'),
  }),
};

export type QueryType = keyof typeof QUERY_SCHEMAS;

type QuerySchema = (typeof QUERY_SCHEMAS)[QueryType];

export const QUERY_TYPES = Object.keys(QUERY_SCHEMAS) as QueryType[];

export const querySchema = z.discriminatedUnion(
  'queryType',
  Object.values(QUERY_SCHEMAS) as [QuerySchema, ...QuerySchema[]],
  { error: `expected a queryType of ${QUERY_TYPES.join(', ')}` }
);

/** A query as a panel or an alert rule stores it. */
export type QuerySource<Type extends QueryType = QueryType> = z.input<(typeof QUERY_SCHEMAS)[Type]>;

/** A query with its defaults filled in. */
export type Query<Type extends QueryType = QueryType> = z.output<(typeof QUERY_SCHEMAS)[Type]>;

export const DEFAULT_QUERY: QuerySource = { queryType: 'metrics', metrics: ['activeSessions'], mode: 'history' };

/** One number for each aggregator, which is never null, so a threshold can read it as it is. */
export const DEFAULT_ALERT_QUERY: QuerySource = {
  queryType: 'metrics',
  metrics: ['oldestSessionAge'],
  mode: 'current',
};
