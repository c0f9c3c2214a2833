import type { ConnectorStatus } from '../model/api/connectors';
import type { SolutionSummary, StreamStatus } from '../model/api/solutions';
import type { TableSummary } from '../model/api/tables';
import { type SolutionSource, solutionSchema } from '../model/definition/solution';
import type { Sandbox } from '../operators/script/sandbox';
import { timestampOf } from '../sessions/views';
import { inputFields } from '../plan/input-fields';
import type { Lineage } from '../plan/lineage';
import { ownerFor } from '../plan/owners';
import type { Ancestry } from '../plan/renames';
import { Solution } from '../solution/solution';
import { statusOf } from '../streams/status';
import type { Stream } from '../streams/stream';
import type { Fields } from '../values/value';
import type { LedgerId, Write } from '../store/store';

import type { Context } from './context';
import { JournalLog } from './journal-log';
import { rejectedLedger, resultsLedger } from './ledgers';

/** One revision of a solution, as it is stored. */
export interface SolutionRecord {
  /** Owns its ledgers and receipts. A later solution of the same name has another. */
  uid: string;
  org: number;
  name: string;
  /** As the user wrote it, comments and all. */
  text: string;
  source: SolutionSource;
  revision: number;
  updatedAtMs: number;
  updatedBy: string;
  /** The provisioned file that it comes from. */
  file: string | null;
  /** The owner of each part's state, by the part's path. */
  owners: Record<string, string>;
  lineage?: Lineage | undefined;
  /** The ids of the streams that take no input. It changes without a new revision. */
  paused?: readonly string[] | undefined;
  /** In a cluster: no stream takes input, since sessions are being flushed for an edit. */
  isFlushing?: boolean | undefined;
  /** The whole webhook URLs, encrypted, by the placeholders that stand for them in `text` and `source`. */
  sealedUrls?: Record<string, string> | undefined;
}

export interface Revision {
  record: SolutionRecord;
  solution: Solution;
}

/** Compiles a record. Parts that `record.owners` lacks get a new owner, and the owners of parts that are gone are dropped. */
export function compileRevision(
  record: SolutionRecord,
  sandbox: Sandbox,
  tables: Map<string, readonly Fields[]>,
  previous?: Solution
): Revision {
  const owners: Record<string, string> = {};
  const ownerOf = (path: readonly string[]): string => {
    const key = JSON.stringify(path);
    return (owners[key] = record.owners[key] ?? ownerFor(`${record.uid} ${record.revision}`, path));
  };
  const { source, lineage } = record;
  const solution = new Solution(solutionSchema.parse(source), { sandbox, tables, ownerOf, lineage, previous });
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
  /** Set by those who run them. */
  connectors = (): ConnectorStatus[] => [];
  private readonly logs = new Map<string, JournalLog>();
  private readonly fields = new Map<string, string[]>();

  constructor(
    record: SolutionRecord,
    private readonly context: Context
  ) {
    ({ record: this.record, solution: this.solution } = compileRevision(record, context.sandbox, this.tables));
    this.followJournals();
  }

  get summary(): SolutionSummary {
    const { name, revision, updatedAtMs, updatedBy, file } = this.record;
    const { definition, sessionCount: sessions } = this.solution;
    const { description, streams } = definition;
    const updatedAt = timestampOf(updatedAtMs);
    return {
      name,
      description,
      streams: streams.length,
      sessions,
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

  statusOf(stream: Stream): StreamStatus {
    return statusOf(stream, this.isPaused(stream), this.tables);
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

  inputFieldsOf(stream: string): string[] {
    const fields = this.fields.get(stream) ?? inputFields(this.solution.stream(stream));
    this.fields.set(stream, fields);
    return fields;
  }

  async recover(): Promise<void> {
    const { store, clock } = this.context;
    this.ledgerEnds = await store.ledgers(this.record.uid);
    for (const log of this.logs.values()) {
      await log.recover(store, clock.nowMs());
    }
  }

  /** Moves all state into the next revision. Returns the owners whose state has no place in it. */
  advance({ record, solution }: Revision): string[] {
    solution.adopt(this.solution);
    this.solution.dispose();
    this.record = record;
    this.solution = solution;
    this.fields.clear();
    return this.followJournals();
  }

  flush(writes: Write[]): void {
    this.logs.forEach((log, owner) => {
      const wasCompacting = log.isCompacting;
      log.flush(writes);
      if (log.isCompacting !== wasCompacting) {
        this.context.log.debug({ owner }, wasCompacting ? 'Compaction ends' : 'Compaction begins');
      }
    });
  }

  private followJournals(): string[] {
    this.context.share?.prepare(this);
    const gone = new Set(this.logs.keys());
    for (const journal of this.solution.journals) {
      const log = this.logs.get(journal.owner) ?? new JournalLog(journal, this.context.settings.compactAboveKb * 1024);
      log.follow(journal);
      this.logs.set(journal.owner, log);
      gone.delete(journal.owner);
    }
    gone.forEach((owner) => this.logs.delete(owner));
    return [...gone];
  }
}
