import { Hosted, type SolutionRecord, compileRevision } from '../partition/hosted';
import { readLedger } from '../partition/ledgers';
import { type TableRecord, type TokenRecord, readRecords } from '../partition/records';
import type { Runtime } from '../partition/runtime';
import type { State } from '../partition/state';
import type { Transaction } from '../partition/transaction';
import { install, uninstall } from '../services/definitions/definitions';
import { PostgresStore } from '../store/postgres/postgres-store';
import type { Space } from '../store/postgres/space';
import type { DiskUse } from '../store/store';
import { parseJson, stringifyJson } from '../values/json';

import { coalesced } from './waiting';

/** Item n is revision n + 1. A partition goes through every one, since each converts the sessions of the one before. */
const REVISIONS_LEDGER = 'revisions';

export function recordRevision(transaction: Transaction, hosted: Hosted, next: SolutionRecord): void {
  transaction.append(hosted, REVISIONS_LEDGER, stringifyJson({ ...next, text: '' }));
}

interface Edition {
  solution: SolutionRecord[];
  table: TableRecord[];
  token: TokenRecord[];
}

type Kind = keyof Edition;

/** An engine's copy of home's definitions, tables and tokens. It reads them from the database, so home may be away. */
export class Catalogue {
  readonly refresh = coalesced(() => this.read());
  private edition: Edition = { solution: [], table: [], token: [] };
  private versions = new Map<string, string>();
  private readonly applied = new WeakMap<State, Edition>();

  constructor(readonly coordinator: PostgresStore) {}

  /** Brings a runtime up to what was last read. */
  async applyTo(runtime: Runtime): Promise<void> {
    if (this.applied.get(runtime.latestState) !== this.edition) {
      await runtime.run((transaction) => this.apply(transaction, this.edition), { alone: true });
    }
  }

  private async read(): Promise<void> {
    let { edition, versions } = this;
    // A definition and its tables change in one commit, so the kinds are read until all are of one moment.
    for (;;) {
      const [known, latest] = [versions, await this.coordinator.recordVersions()];
      const changed = (Object.keys(edition) as Kind[]).filter((kind) => latest.get(kind) !== known.get(kind));
      if (changed.length === 0) {
        break;
      }
      for (const kind of changed) {
        edition = { ...edition, [kind]: await readRecords(this.coordinator, kind) };
      }
      versions = latest;
    }
    [this.edition, this.versions] = [edition, versions];
  }

  private async apply(transaction: Transaction, edition: Edition): Promise<void> {
    const { state, context } = transaction;
    const uids = new Set(edition.solution.map(({ uid }) => uid));
    for (const hosted of [...state.solutions.values()].filter(({ record }) => !uids.has(record.uid))) {
      uninstall(transaction, hosted);
    }
    for (const record of edition.solution) {
      const current = state.find(record.org, record.name);
      const hosted = current ?? new Hosted(record, context);
      hosted.tables.clear();
      for (const { summary, rows } of edition.table.filter(({ solutionUid }) => solutionUid === record.uid)) {
        hosted.tables.set(summary.name, rows);
      }
      if (!current) {
        install(transaction, hosted, hosted);
      } else if (current.record.revision < record.revision) {
        await this.revise(transaction, current);
      }
      // A pause comes without a revision.
      if (hosted.record.revision === record.revision) {
        hosted.record = record;
      }
    }
    state.tokens.clear();
    edition.token.forEach((token) => state.tokens.set(token.hash, token));
    transaction.afterCommit(() => this.applied.set(state, edition));
  }

  private async revise(transaction: Transaction, hosted: Hosted): Promise<void> {
    const later = { after: hosted.record.revision - 1 };
    for await (const { content } of readLedger<string>(this.coordinator, hosted, REVISIONS_LEDGER, later)) {
      const record = parseJson(content) as unknown as SolutionRecord;
      install(
        transaction,
        hosted,
        compileRevision(record, transaction.context.sandbox, hosted.tables, hosted.solution)
      );
    }
  }
}

/** A store that takes some kinds of record from home, so that a runtime is complete as soon as it is loaded. */
export class FollowerStore extends PostgresStore {
  constructor(
    space: Space,
    private readonly catalogue: Catalogue,
    private readonly borrowed: readonly Kind[]
  ) {
    super(space);
  }

  override async records(kind: string, idPrefix?: string): Promise<Buffer[]> {
    if (!this.borrowed.includes(kind as Kind)) {
      return super.records(kind, idPrefix);
    }
    const records = await this.catalogue.coordinator.records(kind, idPrefix);
    // Or else an older edition could be applied over them.
    await this.catalogue.refresh();
    return records;
  }

  override diskUse(): Promise<DiskUse> {
    return this.catalogue.coordinator.diskUse();
  }
}
