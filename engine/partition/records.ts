import type { Role } from '../model/api/access';
import type { TableSummary } from '../model/api/tables';
import type { SolutionSource } from '../model/definition/solution';
import type { Lineage } from '../plan/lineage';
import { decode, encode } from '../store/encoding';
import type { Store, Write } from '../store/store';
import { parseJson, stringifyJson } from '../values/json';
import type { Fields } from '../values/value';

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
  /** The state id of each part's state, by the part's path. */
  owners: Record<string, string>;
  lineage?: Lineage | undefined;
  /** By the ids of streams, what their aggregates were before edits, so that queries keep unlike results apart. */
  formerAggregates?: Readonly<Record<string, string>> | undefined;
  /** The ids of the streams that take no input. It changes without a new revision. */
  paused?: readonly string[] | undefined;
  /** In a cluster: no stream takes input, since sessions are being flushed for an edit. */
  isFlushing?: boolean | undefined;
  /** What it has stored is still of format 1, in this partition. */
  isOfFormat1?: boolean | undefined;
  /** This revision is what the migration has made of one of format 1. */
  isMigrated?: boolean | undefined;
  /** The whole webhook URLs, encrypted, by the placeholders that stand for them in `text` and `source`. */
  sealedUrls?: Record<string, string> | undefined;
}

export interface TableRecord {
  solutionUid: string;
  summary: TableSummary;
  rows: readonly Fields[];
}

export interface TokenRecord {
  id: string;
  name: string;
  role: Role;
  org: number;
  hash: string;
  createdAtMs: number;
  createdBy: string;
}

export interface SecretRecord {
  org: number;
  name: string;
  /** The value, encrypted. */
  sealed: string;
  hosts: string[];
  updatedAtMs: number;
  updatedBy: string;
}

/** Things that are few, and are stored whole. */
interface Records {
  solution: SolutionRecord;
  table: TableRecord;
  token: TokenRecord;
  secret: SecretRecord;
}

export function putRecord<Kind extends keyof Records>(kind: Kind, id: string, record: Records[Kind]): Write {
  return { type: 'putRecord', kind, id, content: encode(stringifyJson(record)) };
}

export function dropRecord(kind: keyof Records, id: string): Write {
  return { type: 'dropRecord', kind, id };
}

export async function readRecords<Kind extends keyof Records>(
  store: Store,
  kind: Kind,
  idPrefix?: string
): Promise<Array<Records[Kind]>> {
  return (await store.records(kind, idPrefix)).map((content) => parseJson(decode(content)) as unknown as Records[Kind]);
}

/** The id of something that is named within an organisation or a solution. */
export function scopedId(scope: number | string, name: string): string {
  return `${scope}/${name}`;
}
