import { z } from 'zod';

import { fieldValuesSchema, pageQuerySchema, pageSchema, timestampSchema } from './common';

export const MAX_HISTORY_SERIES = 1000;
export const MAX_LISTED_PARENTS = 10;

const nodeNameSchema = z.object({
  level: z.string(),
  id: z.string().describe('Unique within the level. It is the key, unless that is compound or the row is unmerged.'),
  key: z.string().describe('The parts of the key, joined by dots. It is empty for a root, and for a missing key.'),
  label: z.string(),
  remote: z.string().optional().describe('Without `mergeResult`: the back end whose row this is.'),
});

const placedNodeSchema = nodeNameSchema.extend({
  path: z
    .array(nodeNameSchema)
    .describe('The nodes above it, from the top. Of several parents it takes the one in `via`, or else the first.'),
});

const coverageSchema = z.object({
  gave: z.int().describe('The leaves that gave a value; with `over`, the nodes.'),
  ignored: z.int().describe('Those that `ignoreValues` or `allowValues` left out.'),
});

const nodeSchema = placedNodeSchema.extend({
  kpis: fieldValuesSchema,
  defaults: z
    .array(z.string())
    .optional()
    .describe('The KPIs that have no result and show their `defaultValue`, if any.'),
  sharedBy: z
    .object({ total: z.int(), parents: z.array(nodeNameSchema).describe(`The first ${MAX_LISTED_PARENTS}.`) })
    .optional()
    .describe('The nodes directly above it, if there are several.'),
  coverage: z.record(z.string(), coverageSchema).describe('For each KPI that is not a formula.'),
  leaves: z.int().describe('The leaves below it, each counted once.'),
  stale: z.int().describe('How many of them are stale.'),
  children: z.int(),
  missing: z.array(z.string()).describe('The back ends that feed it and gave no usable answer.'),
  updatedAt: timestampSchema.nullable().describe('The time of its newest leaf.'),
});

export const nodePageSchema = pageSchema(nodeSchema).extend({ total: z.int().describe('How many nodes match.') });

const textsSchema = z
  .union([z.string(), z.array(z.string()).max(10_000)])
  .transform((texts) => (typeof texts === 'string' ? [texts] : texts));

const nodeFilterShape = {
  level: z.string().optional().describe('By default the top level; with `parent`, `search` or `under`, any level.'),
  id: textsSchema.optional().describe('Only nodes with one of these ids.'),
  key: textsSchema.optional().describe('Only nodes with one of these keys.'),
  under: z
    .string()
    .optional()
    .describe('A JSON object of levels and lists of keys: only nodes at or below one of those of each level.'),
};

export const nodeQuerySchema = pageQuerySchema.extend({
  ...nodeFilterShape,
  parent: z.string().optional().describe('Only the children of the node with this id.'),
  parentLevel: z.string().optional().describe("The parent's level; by default the one above `level`."),
  via: z
    .string()
    .optional()
    .describe('A JSON list of `[level, id]`, from the top: the parents that `path` takes where there are several.'),
  search: z.string().max(500).optional().describe('Only nodes whose key or label contains this, in any case.'),
  sort: z
    .string()
    .optional()
    .describe('A KPI; by default the key. Nodes with no result come last, whatever their default.'),
  order: z.enum(['asc', 'desc']).default('asc'),
});

export const nodeRemovalSchema = z.strictObject({
  level: z.string(),
  id: z.string(),
  below: z.boolean().default(false).describe('Also removes all that is below it. Without it, a parent is refused.'),
});

export const removedNodesSchema = z.object({
  leaves: z.int(),
  nodes: z.int().describe("Those that a level's own stream had named."),
});

const historyReducerSchema = z.enum(['avg', 'min', 'max', 'sum', 'count', 'last']);

export const historyQuerySchema = z.strictObject({
  ...nodeFilterShape,
  from: timestampSchema.optional(),
  to: timestampSchema.optional().describe('Exclusive.'),
  maxPoints: z.coerce
    .number<number>()
    .int()
    .min(1)
    .max(10_000)
    .default(1000)
    .describe('A longer series has one point for each equal step.'),
  minStepMs: z.coerce
    .number<number>()
    .min(0)
    .max(Number.MAX_SAFE_INTEGER)
    .default(0)
    .describe('The least length of a step.'),
  reducer: historyReducerSchema.default('avg').describe("How a step's samples become one number."),
  extremes: z.stringbool().default(false).describe('Also gives the `min` and `max` of each step.'),
});

const historyValuesSchema = z.record(z.string(), z.array(z.number().nullable()));

const historySeriesSchema = placedNodeSchema.extend({
  times: z.array(z.number()).describe('Epoch milliseconds, ascending. A step has the time of its last sample.'),
  kpis: historyValuesSchema.describe('One value for each time.'),
  min: historyValuesSchema.optional().describe('With `extremes`.'),
  max: historyValuesSchema.optional().describe('With `extremes`.'),
});

export const historySchema = z.object({ items: z.array(historySeriesSchema) });

const remoteStatusSchema = z.object({
  name: z.string(),
  url: z.string().nullable().describe('Null for a topology of this engine.'),
  state: z
    .enum(['waiting', 'ok', 'silent', 'refused'])
    .describe('`waiting`: not asked yet. `silent`: no answer. `refused`: its answer cannot be used.'),
  error: z.string().nullable(),
  askedAt: timestampSchema.nullable(),
  answeredAt: timestampSchema.nullable().describe('When its last usable answer came.'),
  leaves: z.int().nullable().describe('How many leaves that answer covered.'),
  superseded: z.int().nullable().describe('How many more it left out, as they count on another engine.'),
});

export const remoteListSchema = z.object({ items: z.array(remoteStatusSchema) });

export const topologySummarySchema = z.object({
  name: z.string(),
  description: z.string().optional(),
  levels: z
    .array(
      z.object({
        name: z.string(),
        nodes: z.int(),
        history: z.boolean().describe('Whether the history of its nodes is being kept.'),
      })
    )
    .describe('The leaves come first.'),
  kpis: z.array(z.string()),
  merges: z.boolean().describe('Whether it is a front end.'),
});

export const fillSchema = z.object({
  state: z.enum(['none', 'running', 'done', 'failed']).describe('Of the latest fill.'),
  refusal: z.string().nullable().describe('Why the topology cannot be filled, if it cannot.'),
  skipped: z.array(z.string()).describe('Why its leaves, or some of its levels, cannot be filled.'),
  error: z.string().nullable().describe('Why it failed. What it had filled stays, and it can be run again.'),
  isAdvised: z.boolean().describe('Since the last fill, an edit has left it without results that its streams gave.'),
  actor: z.string().nullable(),
  startedAt: timestampSchema.nullable(),
  progress: z.number().describe('From 0 to 1.'),
  read: z.int().describe('The results that it has looked at.'),
  taken: z.int().describe('Those that changed a leaf or node. The others were older, or held already.'),
  rejected: z.int().describe('Those that the topology cannot use. They do not join the rejected events.'),
  firstRejection: z.string().nullable().describe('The reason for the first of those.'),
});

export type Fill = z.output<typeof fillSchema>;
export type NodeName = z.output<typeof nodeNameSchema>;
export type PlacedNode = z.output<typeof placedNodeSchema>;
export type Coverage = z.output<typeof coverageSchema>;
export type TopologyNode = z.output<typeof nodeSchema>;
export type NodePage = z.output<typeof nodePageSchema>;
export type NodeQuery = z.input<typeof nodeQuerySchema>;
export type ParsedNodeQuery = z.output<typeof nodeQuerySchema>;
export type NodeRemoval = z.input<typeof nodeRemovalSchema>;
export type RemovedNodes = z.output<typeof removedNodesSchema>;
export type ParsedHistoryQuery = z.output<typeof historyQuerySchema>;
export type HistoryReducer = z.output<typeof historyReducerSchema>;
export type HistorySeries = z.output<typeof historySeriesSchema>;
export type RemoteStatus = z.output<typeof remoteStatusSchema>;
export type TopologySummary = z.output<typeof topologySummarySchema>;
