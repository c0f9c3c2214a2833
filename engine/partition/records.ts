import type { Role } from '../model/api/access';
import type { TableSummary } from '../model/api/tables';
import { parseJson, stringifyJson } from '../values/json';
import type { Fields } from '../values/value';
import { decode, encode } from '../store/encoding';
import type { Store, Write } from '../store/store';

import type { SolutionRecord } from './hosted';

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

export async function readRecords<Kind extends keyof Records>(store: Store, kind: Kind): Promise<Array<Records[Kind]>> {
  return (await store.records(kind)).map((content) => parseJson(decode(content)) as unknown as Records[Kind]);
}

/** The id of something that is named within an organisation or a solution. */
export function scopedId(scope: number | string, name: string): string {
  return `${scope}/${name}`;
}
