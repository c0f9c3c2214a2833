import { randomUUID } from 'node:crypto';

import type { TouchedSessions } from '../../model/api/activity';
import type { ReadDefinition } from '../../formats/definition';
import { type EditPlan, describeHolding } from '../../model/api/edits';
import { Problem } from '../../model/api/problem';
import type { SessionName } from '../../model/api/sessions';
import type { SolutionSummary } from '../../model/api/solutions';
import type { SolutionDefinition } from '../../model/definition/solution';
import type { Actor } from '../../partition/context';
import { Hosted, type Revision, type SolutionRecord, compileRevision } from '../../partition/hosted';
import { checkMemory, checkRoom } from '../../partition/memory/admission';
import { RequestWatch } from '../../partition/memory/overrun';
import { bytesOfTable } from '../../partition/memory/tables';
import type { Runtime } from '../../partition/runtime';
import type { Transaction } from '../../partition/transaction';
import { type Succession, traceRenames } from '../../plan/renames';
import type { Aggregator } from '../../sessions/aggregator';
import { nameSession } from '../../sessions/session-names';
import { recordActivity } from '../actions/activity';
import { touchedSessions } from '../actions/touched';
import { install } from '../definitions/definitions';
import {
  type TableFile,
  type TableText,
  readTables,
  storeTable,
  tableChangesOf,
  unpackTables,
} from '../definitions/tables';
import { refuseUnsaidSend } from '../outputs/unsaid-send';
import { hideUrls } from '../secrets/urls';
import { asMigrated } from '../upgrade/definitions';
import { adviseFills } from '../topology/filling/record';

import { keepDefinition } from './history';
import { type PlannedEdit, planEdit } from './plan';
import { refusePrivilegedChange } from './privileges';
import { type Consent, refuseIfOutdated, refuseIfProvisioned, refuseWithoutConsent } from './refusals';
import { refuseUnsaidAlign } from './unsaid-align';

export interface EditRequest extends ReadDefinition, Consent {
  text: string;
  /** They change in the same commit. */
  tables: readonly TableFile[];
  isAdmin: boolean;
  /** Every check is made, but for consent, and nothing is changed. */
  dryRun: boolean;
  /** The revision that the caller edited; null if the solution must be new. */
  expected?: number | null | undefined;
  /** The provisioned file that it comes from. */
  file?: string;
  /** The earlier revision that it brings back. */
  restores?: SolutionRecord;
}

interface EditOutcome {
  plan: EditPlan;
  /** A dry run leaves it as it is. */
  summary: SolutionSummary;
  created: boolean;
}

/** Creates or edits a solution. Saving the same again changes nothing. */
export type Editor = (actor: Actor, request: EditRequest) => Promise<EditOutcome>;

function nothingPlanned(): PlannedEdit {
  return { plan: { keeps: [], renames: [], loses: [], blockedBy: [] }, misfits: [], droppedLedgers: [], writes: [] };
}

/** Which parts of the definition are those that the solution has now. Throws a Problem if the caller may not save it. */
export function successionOf(
  current: Hosted | undefined,
  definition: SolutionDefinition,
  { isAdmin, restores }: Pick<EditRequest, 'isAdmin' | 'restores'>
): Succession {
  const succession = current
    ? traceRenames(current.ancestry, definition, restores && (restores.lineage ?? {}))
    : { lineage: {}, renames: [] };
  if (!isAdmin) {
    refusePrivilegedChange(current?.ancestry, { definition, lineage: succession.lineage });
  }
  return succession;
}

function nextRecord(
  { nowMs }: Transaction,
  { org, name: updatedBy }: Actor,
  current: Hosted | undefined,
  { text, source, definition, file, sealedUrls }: EditRequest & Pick<SolutionRecord, 'sealedUrls'>,
  { lineage }: Succession
): SolutionRecord {
  const { uid = randomUUID(), revision = 0, owners = {}, paused } = current?.record ?? {};
  const written = { name: definition.name, text, source, file: file ?? null, updatedAtMs: nowMs, updatedBy };
  return { uid, org, ...written, owners, lineage, paused, sealedUrls, revision: revision + 1 };
}

/** Releases every session of the aggregators, in their order, so that none that follows is left with any. */
async function flushAll(
  transaction: Transaction,
  hosted: Hosted,
  actor: Actor,
  aggregators: readonly Aggregator[]
): Promise<void> {
  const remedy = 'Nothing was flushed or saved. Pause the stream, flush its sessions, save, and resume it.';
  const watch = new RequestWatch(transaction, hosted, { remedy });
  const context = transaction.streamContext(hosted, null, watch.betweenEvents);
  const flushed: TouchedSessions[] = [];
  for (const aggregator of aggregators) {
    const { table, journal, setup, stateId } = aggregator;
    const [sessions, named] = [table.rows.size, [] as SessionName[]];
    for (const session of journal.between(0, table.lastId)) {
      for (const each of aggregator.turnsOf(session, 'operator', context.nowMs)) {
        nameSession(named, aggregator, each);
        aggregator.release(each, 'operator', context);
        if (transaction.isOverdue) {
          await transaction.settle();
          await watch.pause();
        }
      }
    }
    aggregator.endBatch(context);
    await transaction.settle();
    const target = { owner: stateId, stream: setup.stream.name, function: setup.name, filters: [] };
    flushed.push(touchedSessions(hosted.solution, target, sessions, named));
  }
  const affected = flushed.filter(({ sessions }) => sessions > 0);
  recordActivity(transaction, hosted, { action: 'flush', actor: actor.name, aggregators: affected });
}

function replace(transaction: Transaction, hosted: Hosted, next: Revision, planned: PlannedEdit): void {
  keepDefinition(transaction, hosted);
  const before = hosted.solution;
  install(transaction, hosted, next);
  adviseFills(before, next.solution);
  transaction.write(...planned.writes, ...planned.droppedLedgers.map((name) => hosted.dropLedger(name)));
  planned.onInstalled?.();
}

async function edit(
  transaction: Transaction,
  actor: Actor,
  given: EditRequest,
  texts: readonly TableText[]
): Promise<EditOutcome> {
  const { state, context } = transaction;
  const current = state.find(actor.org, given.definition.name);
  const request = asMigrated(current, { ...given, ...hideUrls(context.keys, actor.org, current?.record, given) });
  const { text, definition, file = null, dryRun } = request;
  refuseIfOutdated(current, definition.name, request.expected);
  if (current && file === null) {
    refuseIfProvisioned(current);
  }
  const succession = successionOf(current, definition, request);
  const isSame = current?.record.text === text && current.record.file === file;
  const record = isSame ? current.record : nextRecord(transaction, actor, current, request, succession);
  const hosted = current ?? new Hosted(record, context);
  const compile = (): Revision => compileRevision(record, context.sandbox, hosted.tables, hosted.solution);
  let next = current && !isSame ? compile() : hosted;

  try {
    refuseUnsaidSend(hosted.solution, next.solution);
    if (!request.restores) {
      refuseUnsaidAlign(hosted.solution, next.solution);
    }
    const read = readTables(next.solution, texts);
    const changes = tableChangesOf(hosted, read);
    const tables = new Map(changes.map(({ name }) => [name, read.get(name)?.rows ?? []]));
    // Provisioning saves the same text at every start, and a plan counts all that is held.
    const planned =
      current && (dryRun || !isSame)
        ? await planEdit(transaction, current, next.solution, succession.renames)
        : nothingPlanned();
    const plan = { ...planned.plan, ...(changes.length > 0 && { tables: changes }) };
    if (dryRun) {
      return { plan, summary: hosted.summary, created: !current };
    }
    refuseWithoutConsent(plan, request);
    if (plan.blockedBy.length > 0 && hosted.solution.agenda.nextDueMs === -Infinity) {
      throw new Problem(503, 'An action on sessions is under way, and a flush would overtake it. Try again.');
    }
    if (tables.size > 0) {
      await checkRoom(
        transaction,
        actor.org,
        [...tables.values()].reduce((sum, rows) => sum + bytesOfTable(rows), 0)
      );
    } else if (!current) {
      checkMemory(transaction, actor.org);
    }
    await (isSame || context.share?.approve?.(transaction, current, next));

    // From here on nothing refuses, so only a rollback can undo the edit.
    if (plan.blockedBy.length > 0) {
      await flushAll(transaction, hosted, actor, planned.misfits);
      // A revision copies the counts of the one before it, and the flush has changed those.
      next.solution.dispose();
      next = compile();
    }
    if (!current) {
      install(transaction, hosted, hosted);
    } else if (!isSame) {
      replace(transaction, hosted, next, planned);
    }
    if (!isSame) {
      const lost = plan.loses.length > 0 ? plan.loses.map(describeHolding) : undefined;
      const entry = { revision: record.revision, rolledBackTo: request.restores?.revision, lost };
      recordActivity(transaction, hosted, { action: 'define', actor: actor.name, ...entry });
    }
    tables.forEach((rows, table) => storeTable(transaction, actor, hosted, table, rows));
    return { plan, summary: hosted.summary, created: !current };
  } finally {
    if (state.find(actor.org, definition.name)?.solution !== next.solution) {
      next.solution.dispose();
    }
  }
}

export function editorOf(runtime: Runtime): Editor {
  return (actor, request) =>
    runtime.context.memory.within(actor.org, 'This edit', async (reservation) => {
      const { definition, tables } = request;
      // An edit with no tables takes its place in the queue at once.
      const texts = tables.length === 0 ? [] : await unpackTables(definition, tables, reservation);
      return runtime.run((transaction) => edit(transaction, actor, request, texts), {
        scope: { org: actor.org, solution: definition.name },
        alone: true,
      });
    });
}
