import { z } from 'zod';

import { activitySchema } from '../api/activity';
import { CALENDAR_PERIODS, isCalendarPeriod } from '../definition/aggregate';
import { durationMs, positiveDurationSchema } from '../duration';

import { METRIC_NAMES } from './metrics';
import {
  adHocShape,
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

const VARIABLE_LISTS = [
  'solutions',
  'streams',
  'functions',
  'aggregators',
  'groupFields',
  'valueFields',
  'groupValues',
  'topologies',
  'levels',
  'historyLevel',
  'kpis',
  'nodes',
  'parents',
] as const;

export type VariableList = (typeof VARIABLE_LISTS)[number];

const resultStepSchema = z
  .string()
  .refine(
    (step) => step === 'period' || isCalendarPeriod(step) || durationMs(step) > 0,
    `expected period, ${CALENDAR_PERIODS.join(', ')}, or a duration such as 15m`
  )
  .optional()
  .describe('What one point of a series covers; by default as little as fits.');

/** Grafana stores keys of its own beside a query's (`refId`, `datasource` and more), so unknown keys are dropped. */
export const QUERY_SCHEMAS = {
  metrics: z.object({
    queryType: z.literal('metrics'),
    ...adHocShape,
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
    ...adHocShape,
    ...aggregatorShape,
    sort: textSchema.default('createdAt').describe('The name of a column; a leading "-" reverses it.'),
    limit: rowLimitSchema,
  }),
  sessionValues: z.object({
    queryType: z.literal('sessionValues'),
    ...adHocShape,
    ...aggregatorShape,
    ...valuesShape,
    ...selectionShape,
    ...displayShape,
  }),
  periodSoFar: z.object({
    queryType: z.literal('periodSoFar'),
    ...adHocShape,
    ...streamShape,
    ...valuesShape,
    ...selectionShape,
    ...displayShape,
  }),
  results: z.object({
    queryType: z.literal('results'),
    ...adHocShape,
    ...streamShape,
    columns: choiceSchema,
    combine: z.boolean().default(true).describe('Joins the parts of each group and period into one row.'),
    limit: rowLimitSchema.describe('The newest so many rows.'),
  }),
  resultValues: z.object({
    queryType: z.literal('resultValues'),
    ...adHocShape,
    ...streamShape,
    ...valuesShape,
    mode: z.enum(['series', 'total']).default('series').describe('A point for each interval, or one for the range.'),
    step: resultStepSchema,
    search: textSchema.optional().describe('Only results with this text in a group value, in any letter case.'),
    ...selectionShape,
    ...displayShape,
  }),
  sinceLastResult: z.object({
    queryType: z.literal('sinceLastResult'),
    ...adHocShape,
    ...streamShape,
    groupBy: groupBySchema,
    forgetAfter: positiveDurationSchema.optional().describe('Leaves out groups that have been silent for longer.'),
    ...selectionShape,
    ...displayShape,
  }),
  kpis: z.object({
    queryType: z.literal('kpis'),
    ...adHocShape,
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
  connectors: z.object({
    queryType: z.literal('connectors'),
    ...adHocShape,
    solutions: choiceSchema,
    streams: choiceSchema,
  }),
  variable: z.object({
    queryType: z.literal('variable'),
    ...adHocShape,
    list: z.enum(VARIABLE_LISTS).default('solutions'),
    ...functionsShape,
    withTopology: textSchema.optional().describe('For solutions: only those that have this topology.'),
    field: textSchema.optional().describe('For groupValues.'),
    filters: streamShape.filters.describe('For groupValues.'),
    topology: textSchema.optional().describe('For levels, historyLevel, kpis, nodes and parents.'),
    level: textSchema.optional().describe('For historyLevel, nodes and parents.'),
    parents: choiceSchema.describe('For nodes.'),
    parentLevel: textSchema.optional().describe('For nodes and parents.'),
    search: textSchema.optional().describe('Only entries that hold this text, in any letter case.'),
  }),
  annotations: z.object({
    queryType: z.literal('annotations'),
    ...adHocShape,
    ...functionsShape,
    actions: z.array(activitySchema.shape.action).default([]).describe('By default all.'),
  }),
};

export type QueryType = keyof typeof QUERY_SCHEMAS;

export const QUERY_TYPES = Object.keys(QUERY_SCHEMAS) as QueryType[];

/** A query as a panel or an alert rule stores it. */
export type QuerySource<Type extends QueryType = QueryType> = z.input<(typeof QUERY_SCHEMAS)[Type]>;

/** A query with its defaults filled in. */
export type Query<Type extends QueryType = QueryType> = z.output<(typeof QUERY_SCHEMAS)[Type]>;

export const DEFAULT_QUERY: QuerySource = { queryType: 'metrics', metrics: ['activeSessions'], mode: 'history' };

/** One number for each aggregator, which is never null, so a threshold can read it as it is. */
export const DEFAULT_ALERT_QUERY: QuerySource = {
  queryType: 'metrics',
  metrics: ['oldestSessionAgeShare'],
  mode: 'current',
};
