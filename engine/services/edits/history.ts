import type { PastDefinition } from '../../model/api/edits';
import { Problem } from '../../model/api/problem';
import type { Hosted, SolutionRecord } from '../../partition/hosted';
import { readLedger } from '../../partition/ledgers';
import type { Transaction } from '../../partition/transaction';
import { timestampOf } from '../../sessions/views';
import type { Store } from '../../store/store';
import { parseJson, stringifyJson } from '../../values/json';

/** The definitions that have been replaced, numbered by their revisions. */
const DEFINITIONS_LEDGER = 'definitions';

/** Call it before the definition is replaced. */
export function keepDefinition(transaction: Transaction, hosted: Hosted): void {
  // The record in force has the URLs of all revisions, so that a change of key rewrites only that.
  const { sealedUrls, formerAggregates, ...record } = hosted.record;
  // The first one also stands for the revisions that format 1 did not keep.
  const count = record.revision - hosted.ledgerEnd(DEFINITIONS_LEDGER);
  transaction.append(hosted, DEFINITIONS_LEDGER, stringifyJson(record), { count });
}

/** Newest first, beginning with the one in force. */
export async function* readDefinitions(store: Store, hosted: Hosted, before?: number): AsyncGenerator<SolutionRecord> {
  const { record: current } = hosted;
  if (current.revision < (before ?? Infinity)) {
    yield current;
  }
  const query = { newestFirst: true, before: Math.min(before ?? Infinity, current.revision) };
  for await (const { last, content } of readLedger<string>(store, hosted, DEFINITIONS_LEDGER, query)) {
    if (last < query.before) {
      yield parseJson(content) as unknown as SolutionRecord;
    }
  }
}

export async function definitionAt(store: Store, hosted: Hosted, revision: number): Promise<SolutionRecord> {
  for await (const record of readDefinitions(store, hosted, revision + 1)) {
    if (record.revision === revision) {
      return record;
    }
    break;
  }
  const { name, revision: latest } = hosted.record;
  throw new Problem(404, `No revision ${revision} of the solution "${name}" is kept. Its latest is ${latest}.`);
}

export function pastDefinitionOf({ revision, updatedAtMs, updatedBy, file }: SolutionRecord): PastDefinition {
  return { revision, updatedAt: timestampOf(updatedAtMs), updatedBy, provisioned: file !== null };
}
