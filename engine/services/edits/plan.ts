import type { EditPlan, Holding, Rename } from '../../model/api/edits';
import type { Deduplicate } from '../../operators/deduplicate/deduplicate';
import type { Hosted } from '../../partition/hosted';
import { rejectedLedger, replacementsLedger, resultsLedger } from '../../partition/ledgers';
import type { Survey } from '../../partition/share';
import type { Transaction } from '../../partition/transaction';
import type { Aggregator } from '../../sessions/aggregator';
import { misfitOf, successorOf } from '../../solution/conflicts';
import type { Solution } from '../../solution/solution';
import type { Write } from '../../store/store';
import { refuseUnevenRenames } from '../../streams/join-checks';
import type { Step, Stream } from '../../streams/stream';
import type { Topology } from '../../topology/topology';
import { planKeptEdit } from '../kept/edit';
import { messagesLostTo, planOutputsEdit } from '../outputs/cursors';
import { countWaiting } from '../rejected/rejected-ledger';
import { countResults } from '../results/counts';
import { planTopologyEdit } from '../topology/edit';

/** An edit's plan, and what it takes to carry it out. */
export interface PlannedEdit {
  plan: EditPlan;
  /** Those whose sessions would not fit, in stream order. One that has none may get some when another is flushed. */
  misfits: Aggregator[];
  /** The ledgers of the streams that are removed. */
  droppedLedgers: string[];
  /** They delete the history that is lost. */
  writes: Write[];
  /** Follows the installing of the next revision. */
  onInstalled?: (() => void) | undefined;
}

const ONCE_FLUSHED = ', counting what a flush would bring it';

/** Whether a result that makes a leaf today might make none after the edit. */
function mayLoseNewLeaves(before: Topology, after: Topology | undefined): boolean {
  const keyOf = ({ definition }: Topology): readonly string[] => definition.levels[0]?.key ?? [];
  return !after || keyOf(after).some((field) => !keyOf(before).includes(field));
}

class Planner implements PlannedEdit {
  readonly plan: EditPlan;
  readonly misfits: Aggregator[] = [];
  readonly droppedLedgers: string[] = [];
  readonly writes: Write[] = [];
  onInstalled: PlannedEdit['onInstalled'];
  /** How many results may leave each stream when the blocking sessions are flushed, by its name. */
  private readonly flushedFrom = new Map<string | undefined, number>();

  constructor(
    private readonly transaction: Transaction,
    private readonly hosted: Hosted,
    private readonly next: Solution,
    private readonly survey: Survey | undefined,
    renames: Rename[]
  ) {
    this.plan = { keeps: [], renames, loses: [], blockedBy: [] };
  }

  async planStream(before: Stream): Promise<void> {
    const { store } = this.transaction.context;
    const after = this.next.streamWithId(before.id);
    void (after && refuseUnevenRenames(before, after));
    let flushed = before.sources.reduce((sum, { name }) => sum + (this.flushedFrom.get(name) ?? 0), 0);
    for (const step of before.steps) {
      if (step.aggregator) {
        flushed += this.planSessions(step.aggregator, flushed);
      } else if (step.deduplicator) {
        this.planSeenIds(before, after, step, step.deduplicator);
      } else {
        this.planLastValues(before, after, step);
      }
    }
    this.flushedFrom.set(before.name, flushed);

    const { results, expiring } = await countResults(this.transaction, this.hosted, before, after);
    const rejected = await countWaiting(store, this.hosted, before);
    if (after) {
      this.keep('results', after.name, results - expiring);
      this.lose('results', before.name, expiring, 'its retention is shortened');
      this.keep('rejectedEvents', after.name, rejected);
    } else {
      this.lose('results', before.name, results + flushed, `it is removed${flushed > 0 ? ONCE_FLUSHED : ''}`);
      this.lose('rejectedEvents', before.name, rejected, 'it is removed');
      this.droppedLedgers.push(resultsLedger(before), replacementsLedger(before), rejectedLedger(before));
    }
    this.include(await planOutputsEdit(store, this.hosted, before, after));
    this.plan.loses.push(...messagesLostTo(this.hosted, before, after));
  }

  async planKeptEvents(): Promise<void> {
    const edit = await planKeptEdit(this.transaction, this.hosted, this.next);
    this.include(edit);
    this.onInstalled = edit.carryOut;
  }

  async planTopologies(): Promise<void> {
    const { context, steady } = this.transaction;
    for (const before of this.hosted.solution.topologies.values()) {
      const after = this.next.topologyWithStateId(before.stateId);
      const { name, stream } = before.definition;
      const { writes, ...planned } = await planTopologyEdit(context.store, before, after, steady);
      this.include(planned);
      this.writes.push(...writes);
      if (mayLoseNewLeaves(before, after) && planned.loses.every(({ what }) => what !== 'leaves')) {
        const cause = after ? "its leaves' key changed" : 'it is removed';
        this.lose('leaves', name, this.flushedFrom.get(stream) ?? 0, cause + ONCE_FLUSHED);
      }
    }
  }

  /** Returns how many of its sessions block the edit. `flushed`: how many may reach it from those before it. */
  private planSessions(before: Aggregator, flushed: number): number {
    const { stream, name } = before.setup;
    const { sessions } = this.hosted.censusOf(before);
    const after = successorOf(before, this.next);
    const cause =
      misfitOf(before, this.next) ?? (this.survey?.moves(before.stateId) ? 'its collection changed' : undefined);
    if (cause !== undefined) {
      this.misfits.push(before);
      this.plan.blockedBy.push(...(sessions > 0 ? [{ stream: stream.name, function: name, sessions, cause }] : []));
      return sessions;
    }
    this.keep('sessions', `${after?.setup.stream.name}/${after?.setup.name}`, sessions);
    for (const value of after?.valuesDroppedFrom(before) ?? []) {
      const why = `it is removed${sessions === 0 ? ONCE_FLUSHED : ''}`;
      this.lose('openValues', `${stream.name}/${name}/${value}`, sessions || flushed, why);
    }
    return 0;
  }

  private planSeenIds(stream: Stream, after: Stream | undefined, step: Step, before: Deduplicate): void {
    const { steadyMs } = this.transaction;
    const { stateId } = before.journal;
    const successor = after?.steps.find(({ id }) => id === step.id);
    const moves = this.survey?.moves(stateId) ?? false;
    const heir = successor?.address === stateId && !moves ? successor.deduplicator : undefined;
    const seen = this.survey?.keysOf(stateId) ?? before.idsLostTo(undefined, steadyMs);

    const isShortened = (successor?.deduplicator?.lifeMs ?? Infinity) < before.lifeMs;
    // A cluster's partitions do not tell how old their ids are, so any of them may be too old.
    const tooOld = this.survey ? (isShortened ? seen : 0) : heir && before.idsLostTo(heir, steadyMs);
    const lost = heir ? (tooOld ?? 0) : seen;
    const change = heir ? 'it remembers them for less long' : `its ${moves ? 'collection' : '"by"'} changed`;
    this.keep('seenIds', `${after?.name}/${successor?.name}`, seen - lost);
    this.lose('seenIds', `${stream.name}/${step.name}`, lost, successor ? change : 'it is removed');
  }

  private planLastValues(stream: Stream, after: Stream | undefined, { id, name, function: each }: Step): void {
    if (!each.journal || each.groupCount === undefined) {
      return;
    }
    const { stateId } = each.journal;
    const successor = after?.steps.find((step) => step.id === id);
    const count = this.survey?.keysOf(stateId) ?? each.groupCount;
    const moves = this.survey?.moves(stateId) ?? false;
    if (successor?.address === stateId && !moves) {
      return this.keep('lastValues', `${after?.name}/${successor.name}`, count);
    }
    const change = moves ? 'its collection changed' : 'its "by" or "field" changed, or whether it is on event time';
    const held = each.holdsReadings ? ', and with it the late readings that wait for a backfill to end' : '';
    this.lose('lastValues', `${stream.name}/${name}`, count, (successor ? change : 'it is removed') + held);
  }

  private include({ keeps, loses }: Pick<EditPlan, 'keeps' | 'loses'>): void {
    this.plan.keeps.push(...keeps);
    this.plan.loses.push(...loses);
  }

  private keep(what: Holding['what'], of: string, count: number): void {
    if (count > 0) {
      this.plan.keeps.push({ what, of, count });
    }
  }

  private lose(what: Holding['what'], of: string, count: number, cause: string): void {
    if (count > 0) {
      this.plan.loses.push({ what, of, count, cause });
    }
  }
}

/** Works out what becomes of all that a solution holds if `next` replaces its definition. It changes nothing. */
export async function planEdit(
  transaction: Transaction,
  hosted: Hosted,
  next: Solution,
  renames: Rename[]
): Promise<PlannedEdit> {
  const survey = await transaction.context.share?.survey?.(hosted.solution, next);
  const planner = new Planner(transaction, hosted, next, survey, renames);
  for (const stream of hosted.solution.streams.values()) {
    await planner.planStream(stream);
  }
  await planner.planKeptEvents();
  await planner.planTopologies();
  return planner;
}
