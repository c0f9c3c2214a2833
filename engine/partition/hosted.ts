import type { ConnectorStatus } from '../model/api/connectors';
import type { Account, SolutionSummary, StreamStatus } from '../model/api/solutions';
import type { TableSummary } from '../model/api/tables';
import { solutionSchema } from '../model/definition/solution';
import type { Sandbox } from '../operators/script/sandbox';
import { type Needs, needsOf } from '../plan/input-fields';
import type { Ancestry } from '../plan/renames';
import { stateIdFor } from '../plan/state-ids';
import type { Elsewhere } from '../query/view';
import type { Aggregator } from '../sessions/aggregator';
import type { Hold } from '../sessions/hold';
import type { Census } from '../sessions/table/session-table';
import { timestampOf } from '../sessions/views';
import { Solution } from '../solution/solution';
import type { Journal } from '../state/journal';
import { offerSpillSpace } from '../state/spill';
import type { LedgerId, Store, Write } from '../store/store';
import { accountOf, statusOf, unaccountedEvents } from '../streams/status';
import type { Step, Stream } from '../streams/stream';
import type { Fields } from '../values/value';

import type { Context } from './context';
import { JournalLog } from './journal-log';
import { rejectedLedger, resultsLedger } from './ledgers';
import { bytesOfTable } from './memory/tables';
import { type SolutionRecord, readRecords } from './records';

export type { SolutionRecord };

/** What a compiled solution takes before it holds anything, and what each character of its definition adds. */
const BYTES_PER_SOLUTION = 20 * 1024;
const BYTES_PER_CHARACTER = 20;

export interface HostContext extends Context {
  readonly share?: { prepare?(hosted: Hosted): void; elsewhere?(hosted: Hosted): Elsewhere } | undefined;
}

/** Why the sessions of each aggregator wait, by its state id. The store does not know. */
export type Holds = ReadonlyMap<string, Hold>;

export interface Revision {
  record: SolutionRecord;
  solution: Solution;
}

/** Compiles a record. Parts that `record.owners` lacks get a new state id, and the state ids of parts that are gone are dropped. */
export function compileRevision(
  record: SolutionRecord,
  sandbox: Sandbox,
  tables: Map<string, readonly Fields[]>,
  previous?: Solution
): Revision {
  const owners: Record<string, string> = {};
  const stateIdOf = (path: readonly string[]): string => {
    const key = JSON.stringify(path);
    return (owners[key] = record.owners[key] ?? stateIdFor(`${record.uid} ${record.revision}`, path));
  };
  const { source, lineage } = record;
  const solution = new Solution(solutionSchema.parse(source), { sandbox, tables, stateIdOf, lineage, previous });
  const paused = record.paused?.filter((id) => {
    const stream = solution.streamWithId(id);
    return stream && stream.definition.from === undefined;
  });
  return { record: { ...record, owners, paused }, solution };
}

/** A solution as an engine keeps it: its current revision, its tables, and where it stands in the store. */
export class Hosted {
  record: SolutionRecord;
  solution: Solution;
  readonly tables = new Map<string, readonly Fields[]>();
  readonly tableSummaries = new Map<string, TableSummary>();
  /** The number of the last item in each ledger, by name. */
  ledgerEnds = new Map<string, number>();
  /** It has been read from the store after a time in which it took no input, which its inputs have yet to make up for. */
  isResuming = false;
  /** Set by those who run them. */
  connectors = (): ConnectorStatus[] => [];
  private readonly logs = new Map<string, JournalLog>();
  private formerHolds: Holds = new Map();
  private journals: readonly Journal[] = [];
  private readonly needs = new Map<string, Needs>();

  constructor(
    record: SolutionRecord,
    private readonly context: HostContext
  ) {
    ({ record: this.record, solution: this.solution } = compileRevision(record, context.sandbox, this.tables));
    this.followJournals();
  }

  /** Reads its tables and its state from the store. */
  static async load(
    record: SolutionRecord,
    context: HostContext,
    logs: Pick<Store, 'log' | 'chunks'> = context.store
  ): Promise<Hosted> {
    const { store, clock } = context;
    const hosted = new Hosted(record, context);
    try {
      for (const { summary, rows } of await readRecords(store, 'table', record.uid)) {
        hosted.tables.set(summary.name, rows);
        hosted.tableSummaries.set(summary.name, summary);
      }
      hosted.ledgerEnds = await store.ledgers(record.uid);
      for (const log of hosted.logs.values()) {
        await log.recover(logs, clock.nowMs());
      }
    } catch (error) {
      hosted.solution.dispose();
      throw error;
    }
    hosted.isResuming = true;
    return hosted;
  }

  /** What it takes in memory, on the heap and off it. */
  get bytes(): number {
    let bytes = BYTES_PER_SOLUTION + this.record.text.length * BYTES_PER_CHARACTER;
    this.journals.forEach((journal) => (bytes += journal.bytes));
    this.tables.forEach((rows) => (bytes += bytesOfTable(rows)));
    return bytes;
  }

  /** With those of aggregators that an edit has dropped, since a rollback may bring them back. */
  get holds(): Holds {
    return new Map([
      ...this.formerHolds,
      ...this.solution.aggregators.map(({ stateId, hold }) => [stateId, hold] as const),
    ]);
  }

  /** Set if other partitions hold its sessions. */
  get elsewhere(): Elsewhere | undefined {
    return this.context.share?.elsewhere?.(this);
  }

  get sessionCount(): number {
    return this.solution.aggregators.reduce((sum, each) => sum + this.censusOf(each).sessions, 0);
  }

  get summary(): SolutionSummary {
    const { name, revision, updatedAtMs, updatedBy, file } = this.record;
    const { description, streams } = this.solution.definition;
    const updatedAt = timestampOf(updatedAtMs);
    return {
      name,
      description,
      streams: streams.length,
      sessions: this.sessionCount,
      revision,
      updatedAt,
      updatedBy,
      provisioned: file !== null,
    };
  }

  get ancestry(): Ancestry {
    const { lineage = {}, revision } = this.record;
    const hasLedgers = (id: string): boolean =>
      [resultsLedger({ id }), rejectedLedger({ id })].some((name) => this.ledgerEnds.has(name));
    return { definition: this.solution.definition, lineage, revision, hasLedgers };
  }

  get owners(): string[] {
    return [this.record.uid, ...this.logs.keys()];
  }

  get isCompacting(): boolean {
    return [...this.logs.values()].some((log) => log.isCompacting);
  }

  isPaused({ id }: Stream): boolean {
    const { isFlushing, paused = [] } = this.record;
    return isFlushing ?? paused.includes(id);
  }

  censusOf(aggregator: Aggregator): Census {
    return this.elsewhere?.census(aggregator) ?? aggregator.table.census;
  }

  accountOf(step: Step): Account {
    return accountOf(step, this.elsewhere && step.aggregator ? unaccountedEvents(step) : undefined);
  }

  statusOf(stream: Stream): StreamStatus {
    return statusOf(stream, this.isPaused(stream), this.tables, (step) => this.accountOf(step));
  }

  ledger(name: string): LedgerId {
    return { owner: this.record.uid, name };
  }

  ledgerEnd(name: string): number {
    return this.ledgerEnds.get(name) ?? 0;
  }

  /** Forgets a ledger, and gives the write that deletes it. */
  dropLedger(name: string): Write {
    this.ledgerEnds.delete(name);
    return { type: 'dropLedger', ledger: this.ledger(name) };
  }

  needsOf(stream: string): Needs {
    const needs = this.needs.get(stream) ?? needsOf(this.solution.stream(stream));
    this.needs.set(stream, needs);
    return needs;
  }

  /** After a rollback, its sessions wait just as they did, and not as after a restart. */
  keepHolds(holds: Holds): void {
    this.solution.aggregators.forEach(({ stateId, hold }) => hold.continue(holds.get(stateId) ?? hold));
    this.isResuming = false;
  }

  /** Moves all state into the next revision. Returns the state ids whose state has no place in it. */
  advance({ record, solution }: Revision): string[] {
    this.formerHolds = this.holds;
    solution.adopt(this.solution);
    this.solution.dispose();
    this.record = record;
    this.solution = solution;
    this.needs.clear();
    return this.followJournals();
  }

  /** Has its journals give back what memory they can, with their next changes. */
  shrink(): void {
    this.journals.forEach((journal) => journal.shrink?.());
  }

  flush(writes: Write[]): void {
    this.logs.forEach((log, stateId) => {
      const wasCompacting = log.isCompacting;
      log.flush(writes);
      if (log.isCompacting !== wasCompacting) {
        this.context.log.debug({ owner: stateId }, wasCompacting ? 'Compaction ends' : 'Compaction begins');
      }
    });
  }

  private followJournals(): string[] {
    this.context.share?.prepare?.(this);
    const gone = new Set(this.logs.keys());
    this.journals = this.solution.journals;
    for (const journal of this.journals) {
      const log =
        this.logs.get(journal.stateId) ?? new JournalLog(journal, this.context.settings.compactAboveKb * 1024);
      offerSpillSpace(journal, this.context.spillSpace);
      log.follow(journal);
      this.logs.set(journal.stateId, log);
      gone.delete(journal.stateId);
    }
    gone.forEach((stateId) => this.logs.delete(stateId));
    return [...gone];
  }
}
