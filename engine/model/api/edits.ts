import { z } from 'zod';

import { nameSchema } from '../definition/common';

import { timestampSchema } from './common';
import { tableWarningsSchema } from './tables';

export const MAX_TABLES = 200;

const HOLDINGS = {
  sessions: ['open session', 'open sessions'],
  openValues: ['value in an open session', 'values in open sessions'],
  seenIds: ['seen id', 'seen ids'],
  lastValues: ['last value', 'last values'],
  leaves: ['leaf', 'leaves'],
  nodes: ['named node', 'named nodes'],
  remotes: ['listed back end', 'listed back ends'],
  history: ['sample of history', 'samples of history'],
  results: ['result', 'results'],
  undeliveredResults: ['undelivered result', 'undelivered results'],
  waitingMessages: ['waiting message', 'waiting messages'],
  keptEvents: ['kept event', 'kept events'],
  rejectedEvents: ['rejected event', 'rejected events'],
} as const;

const holdingSchema = z.object({
  what: z.enum(Object.keys(HOLDINGS) as Array<keyof typeof HOLDINGS>),
  of: z.string().describe('The part that holds it, such as "usage/monthly/cost".'),
  count: z.int(),
});

const lossSchema = holdingSchema.extend({ cause: z.string().describe('Such as "it is removed".') });

const renameSchema = z.object({
  kind: z.enum(['stream', 'function', 'value', 'topology', 'level', 'kpi']),
  within: z.string().optional().describe('The part that it belongs to, by its new name.'),
  from: z.string(),
  to: z.string(),
});

export const blockingAggregatorSchema = z.object({
  stream: z.string(),
  function: z.string(),
  sessions: z.int(),
  cause: z.string().describe('Why its sessions would not fit, such as "its period changed".'),
});

const tableChangeSchema = z.object({
  name: z.string(),
  rows: z.int(),
  replaces: z.int().describe('The rows that it has now; 0 if it is new.'),
  warnings: tableWarningsSchema,
});

/** What is kept goes by its new names; what is lost or blocks, by its old ones. */
export const editPlanSchema = z.object({
  keeps: z.array(holdingSchema),
  renames: z.array(renameSchema),
  loses: z.array(lossSchema).describe('The edit needs `allowLoss`.'),
  blockedBy: z.array(blockingAggregatorSchema).describe('The edit needs `flush`, or these sessions closed first.'),
  tables: z.array(tableChangeSchema).optional().describe('Those that were sent, and differ from what is stored.'),
});

export const editOptionsSchema = z.strictObject({
  dryRun: z.stringbool().default(false).describe('Changes nothing, and answers with the plan.'),
  allowLoss: z.stringbool().default(false).describe('Deletes for good what the plan lists under `loses`.'),
  flush: z.stringbool().default(false).describe('Flushes the sessions that block the edit, in the same commit.'),
});

export const tableFilesSchema = z
  .array(
    z.strictObject({
      name: nameSchema,
      format: z.enum(['csv', 'json', 'ndjson']).optional().describe('Left out for gzip, Parquet and xlsx.'),
      base64: z.base64(),
    })
  )
  .max(MAX_TABLES);

export const sourceRequestSchema = z.strictObject({
  yaml: z.string().describe('The definition, as YAML or JSON.'),
  tables: tableFilesSchema
    .default([])
    .describe("Reference tables that change in the same commit, each with its file's bytes."),
});

export const rollbackRequestSchema = z.strictObject({ to: z.int().positive().describe('An earlier revision.') });

export const pastDefinitionSchema = z.object({
  revision: z.int(),
  updatedAt: timestampSchema,
  updatedBy: z.string(),
  provisioned: z.boolean(),
});

export const pastDefinitionTextSchema = pastDefinitionSchema.extend({ yaml: z.string() });

export type Holding = z.output<typeof holdingSchema>;
export type Loss = z.output<typeof lossSchema>;
export type Rename = z.output<typeof renameSchema>;
export type BlockingAggregator = z.output<typeof blockingAggregatorSchema>;
export type TableChange = z.output<typeof tableChangeSchema>;
export type EncodedTable = z.output<typeof tableFilesSchema>[number];
export type EditPlan = z.output<typeof editPlanSchema>;
export type EditOptions = z.output<typeof editOptionsSchema>;
export type SourceRequest = z.input<typeof sourceRequestSchema>;
export type PastDefinition = z.output<typeof pastDefinitionSchema>;
export type PastDefinitionText = z.output<typeof pastDefinitionTextSchema>;

function amountOf(what: Holding['what'], count: number): string {
  return `${count.toLocaleString('en')} ${HOLDINGS[what][count === 1 ? 0 : 1]}`;
}

/** Such as "3 seen ids of usage/once". */
export function describeHolding({ what, of, count }: Holding): string {
  return `${amountOf(what, count)} of ${of}`;
}

export function describeLoss(loss: Loss): string {
  return `${describeHolding(loss)}, since ${loss.cause}`;
}

export function describeRename({ kind, within, from, to }: Rename): string {
  return `the ${kind === 'kpi' ? 'KPI' : kind} "${from}"${within === undefined ? '' : ` of ${within}`} to "${to}"`;
}

/** Such as "prices gets 12 rows in place of its 10". */
export function describeTableChange({ name, rows, replaces }: TableChange): string {
  const amount = `${rows.toLocaleString('en')} ${rows === 1 ? 'row' : 'rows'}`;
  return replaces === 0
    ? `${name} is new, with ${amount}`
    : `${name} gets ${amount} in place of its ${replaces.toLocaleString('en')}`;
}

export function describeBlock({ stream, function: name, sessions, cause }: BlockingAggregator): string {
  return `${stream}/${name} has ${amountOf('sessions', sessions)}, and ${cause}`;
}
