import type { Setting } from '../../streams/kept/kept-state';
import type { Stream } from '../../streams/stream';
import type { Hosted } from '../hosted';

export const KEPT_TABLES_PREFIX = 'tables/';

/** Its blocks are segments, numbered by their events. */
export function keptLedger({ id }: Pick<Stream, 'id'>): string {
  return `kept/${id}`;
}

export function keptPagesLedger({ id }: Pick<Stream, 'id'>): string {
  return `kept-pages/${id}`;
}

/** The times in a block's head are the numbers of its first and last event. */
export function keptMarksLedger({ id }: Pick<Stream, 'id'>): string {
  return `kept-marks/${id}`;
}

/** Version n of a table is item n + 1, or the table in force if there is no such item yet. */
export function keptTableLedger(table: string): string {
  return KEPT_TABLES_PREFIX + table;
}

/** What an event meets that comes now. */
export function settingOf({ record, ledgerEnds }: Hosted): Setting {
  const tables: Record<string, number> = {};
  for (const [name, version] of ledgerEnds) {
    if (name.startsWith(KEPT_TABLES_PREFIX)) {
      tables[name.slice(KEPT_TABLES_PREFIX.length)] = version;
    }
  }
  return { revision: record.revision, tables };
}

export function keyOfSetting({ revision, tables }: Setting): string {
  return `${revision} ${Object.entries(tables).sort().join(' ')}`;
}
