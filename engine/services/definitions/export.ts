import { promisify } from 'node:util';
import { gzip } from 'node:zlib';

import { readingOfTable } from '../../decode/table';
import { yamlOf } from '../../formats/definition';
import { tableTextOf } from '../../formats/table-text';
import { Problem } from '../../model/api/problem';
import type { SolutionDefinition } from '../../model/definition/solution';
import type { Context } from '../../partition/context';
import type { Hosted } from '../../partition/hosted';
import { bytesOfTable } from '../../partition/memory/tables';
import type { Fields } from '../../values/value';

/** A larger table is compressed by itself, so that many fit in the one request that imports them. */
const LARGEST_PLAIN_BYTES = 200 * 1024;

async function fileOf(
  definition: SolutionDefinition,
  table: string,
  rows: readonly Fields[]
): Promise<[fileName: string, bytes: Uint8Array]> {
  const text = tableTextOf(rows, readingOfTable(definition, table));
  if (!text) {
    throw new Problem(
      409,
      `The table "${table}" cannot be written as a file that its settings under "tables" would read back exactly. ` +
        'Upload it again with those settings, or split it'
    );
  }
  const name = `${table}.${text.format}`;
  return text.body.length > LARGEST_PLAIN_BYTES ? [`${name}.gz`, await promisify(gzip)(text.body)] : [name, text.body];
}

/** A zip of the definition and tables as they are now. The definition is the stored one, so its URLs are placeholders. */
export async function exportSolution({ memory }: Context, hosted: Hosted): Promise<Uint8Array> {
  const [{ record }, { definition }, tables] = [hosted, hosted.solution, [...hosted.tables]];
  async function* files(): AsyncGenerator<[string, Uint8Array]> {
    for (const [table, rows] of tables) {
      yield await memory.within(record.org, 'This export', (reservation) => {
        // The rows are read back from their file.
        reservation.grow(bytesOfTable(rows));
        return fileOf(definition, table, rows);
      });
    }
  }
  const { writeSolutionZip } = await import('../../formats/solution-zip');
  return writeSolutionZip(record.name, yamlOf(record), files());
}
