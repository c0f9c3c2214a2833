import type { TouchedSessions } from '../../model/api/activity';
import { Problem } from '../../model/api/problem';
import type { Affected } from '../../model/api/sessions';
import { HOUR_MS } from '../../model/duration';
import type { Actor, Context } from '../../partition/context';
import { type Hosted, type SolutionRecord, compileRevision } from '../../partition/hosted';
import { type DecodedBlock, TRASH_PREFIX, readLedger, trashLedger } from '../../partition/ledgers';
import { isShortOfMemory } from '../../partition/memory/admission';
import type { Runtime } from '../../partition/runtime';
import type { Transaction } from '../../partition/transaction';
import type { Aggregator } from '../../sessions/aggregator';
import { type SavedWriter, countOf, without } from '../../sessions/table/saved-sessions';
import { type Trash, restoreSessions } from '../../sessions/trash';
import { misfitOf, successorOf } from '../../solution/conflicts';
import { encode } from '../../store/encoding';

import { UNDO_MS, activityOf, recordActivity, sessionsIn } from './activity';

/** A deletion's activity entry, from which its day counts, is written when its last slice is done. */
const TRASH_LIFE_MS = UNDO_MS + HOUR_MS;

/** The solution's record comes along, since the sessions can only be read by the definition of their time. */
type TrashBlock = [stateId: string, record: string, sessions: Trash];

export class NothingToUndo extends Problem {
  constructor() {
    super(409, 'Nothing is left to bring back: the deletion has been undone, or is more than 24 hours old');
  }
}

export function putInTrash(
  transaction: Transaction,
  hosted: Hosted,
  jobId: number,
  aggregator: Aggregator,
  sessions: SavedWriter
): void {
  const block: TrashBlock = [aggregator.stateId, JSON.stringify({ ...hosted.record, text: '' }), [sessions.saved]];
  transaction.append(hosted, trashLedger(jobId), block, { count: sessions.count });
}

/** Trash is made in the order of its jobs, so only the oldest need be looked at. */
export async function emptyOldTrash(transaction: Transaction, hosted: Hosted): Promise<void> {
  const jobIds = [...hosted.ledgerEnds.keys()].flatMap((name) =>
    name.startsWith(TRASH_PREFIX) ? Number(name.slice(TRASH_PREFIX.length)) : []
  );
  for (const name of jobIds.sort((one, other) => one - other).map(trashLedger)) {
    const newest = await firstOf(transaction.context.store.heads(hosted.ledger(name), { newestFirst: true }));
    if (!newest || transaction.steady.ageOf(newest.atMs) < TRASH_LIFE_MS) {
      return;
    }
    transaction.write(hosted.dropLedger(name));
  }
}

/** Drops deleted sessions whose events a correction has dealt with, so that no undo counts them twice. */
export async function purgeTrash(
  transaction: Transaction,
  hosted: Hosted,
  stateId: string,
  isGone: (key: string, first: bigint, anchor: number) => boolean
): Promise<void> {
  for (const name of [...hosted.ledgerEnds.keys()].filter((each) => each.startsWith(TRASH_PREFIX))) {
    for await (const { first, content, ...head } of readLedger<TrashBlock>(transaction.context.store, hosted, name)) {
      // What format 1 deleted is from before any event was kept.
      const [owner, record, [saved, growth]] = content;
      const rest = owner === stateId && !growth ? without(saved, isGone) : saved;
      if (countOf(rest) < countOf(saved)) {
        const block: TrashBlock = [owner, record, [rest]];
        transaction.write({ type: 'putBlock', ledger: hosted.ledger(name), ...head, content: encode(block) });
      }
    }
  }
}

async function firstOf<Item>(items: AsyncIterable<Item>): Promise<Item | undefined> {
  for await (const item of items) {
    return item;
  }
  return undefined;
}

interface Deletion {
  /** The name of the ledger that holds what it took. */
  trash: string;
  aggregators: TouchedSessions[];
}

export async function deletionOf(transaction: Transaction, hosted: Hosted, activityId: number): Promise<Deletion> {
  const found = await firstOf(activityOf(transaction, hosted, { after: activityId - 1, before: activityId + 1 }));
  if (found?.activity.action !== 'delete' || found.job === undefined) {
    throw new Problem(404, `Activity ${activityId} is not a deletion of sessions`);
  }
  if (!found.activity.undoUntil) {
    throw new NothingToUndo();
  }
  return { trash: trashLedger(found.job), aggregators: found.activity.aggregators };
}

/** What a deletion named of an aggregator, by the names of its time. An undo brings back the same sessions. */
export function namedBy(
  { aggregators }: Deletion,
  stream: string,
  name: string
): Pick<TouchedSessions, 'named' | 'zone'> {
  const { named, zone } = aggregators.find((each) => each.stream === stream && each.function === name) ?? {};
  return { named, zone };
}

/** Brings back one block's sessions, and takes the block out of the trash in the same commit. */
function restoreBlock(
  transaction: Transaction,
  hosted: Hosted,
  deletion: Deletion,
  block: DecodedBlock<TrashBlock>
): TouchedSessions {
  const [stateId, recordJson, sessions] = block.content;
  const record = JSON.parse(recordJson) as SolutionRecord;
  const isCurrent = record.revision === hosted.record.revision;
  const then = isCurrent
    ? hosted.solution
    : compileRevision(record, transaction.context.sandbox, hosted.tables).solution;
  try {
    const origin = then.aggregators.find((each) => each.stateId === stateId) as Aggregator;
    const aggregator = successorOf(origin, hosted.solution) ?? origin;
    const place = { stream: aggregator.setup.stream.name, function: aggregator.setup.name };
    const misfit = misfitOf(origin, hosted.solution);
    if (misfit) {
      throw new Problem(
        409,
        `The sessions of ${place.stream}/${place.function} cannot be brought back: ${misfit} since then`
      );
    }
    const context = transaction.streamContext(hosted);
    restoreSessions(aggregator, origin, sessions, context);
    aggregator.endBatch(context);
    transaction.write({ type: 'trimLedger', ledger: hosted.ledger(deletion.trash), upTo: block.last });
    return {
      ...place,
      sessions: countOf(sessions[0]),
      ...namedBy(deletion, origin.setup.stream.name, origin.setup.name),
    };
  } finally {
    if (!isCurrent) {
      then.dispose();
    }
  }
}

/** Ends an undo: its trash goes, and the activity says what came back. */
export function recordUndo(
  transaction: Transaction,
  hosted: Hosted,
  actor: Actor,
  trash: string,
  aggregators: TouchedSessions[]
): Affected {
  transaction.write(hosted.dropLedger(trash));
  recordActivity(transaction, hosted, { action: 'undo', actor: actor.name, aggregators });
  return { affected: sessionsIn(aggregators) };
}

/** Each block is a commit of its own. If the undo is cut short, asking again brings back the rest. */
export async function undoDeletion(
  runtime: Runtime,
  actor: Actor,
  solution: string,
  activityId: number
): Promise<Affected> {
  const restored = new Map<string, TouchedSessions>();
  const step = async (transaction: Transaction): Promise<Affected | undefined> => {
    const hosted = transaction.state.hosted(actor.org, solution);
    const deletion = await deletionOf(transaction, hosted, activityId);
    const name = deletion.trash;
    const block = await firstOf(readLedger<TrashBlock>(transaction.context.store, hosted, name));
    if (block) {
      refuseWithoutRoom(transaction.context, actor.org, restored);
      const part = restoreBlock(transaction, hosted, deletion, block);
      const [stateId] = block.content;
      restored.set(stateId, { ...part, sessions: part.sessions + (restored.get(stateId)?.sessions ?? 0) });
    }
    const isLast = !block || block.last >= hosted.ledgerEnd(name);
    return isLast ? recordUndo(transaction, hosted, actor, name, [...restored.values()]) : undefined;
  };
  let answer: Affected | undefined;
  while (!answer) {
    answer = await runtime.run(step, { scope: { org: actor.org, solution }, alone: true });
  }
  return answer;
}

function refuseWithoutRoom(context: Context, org: number, restored: ReadonlyMap<string, TouchedSessions>): void {
  if (isShortOfMemory(context, org)) {
    const count = sessionsIn([...restored.values()]);
    throw new Problem(
      503,
      `The memory is full, after ${count} sessions were brought back. Release others, and undo again for the rest.`
    );
  }
}
