import type { ParquetSetup } from '../formats/parquet/export';
import { EXPORTS, type ExportFormat } from '../model/api/exports';
import type { ReadContext } from '../services/results/results';

import type { Pieces } from './answers';

/** What a column takes while a file's columns are gathered. */
export const COLUMN_BYTES = 1000;

/** Stands in a sample row for a column of times. */
export const SOME_TIME = '2000-01-01T00:00:00Z';

export function downloadHeaders(name: string, format: ExportFormat | 'zip'): Record<string, string> {
  return {
    'content-type': format === 'zip' ? 'application/zip' : EXPORTS[format].contentType,
    'content-disposition': `attachment; filename*=UTF-8''${encodeURIComponent(name)}.${format}`,
  };
}

/** Reads the lines of JSON twice, since the schema must fit them all. */
export async function* parquetOf(
  read: () => AsyncIterable<Buffer>,
  { memory, pacer }: ReadContext,
  setup: ParquetSetup
): Pieces {
  const { ParquetExport } = await import('../formats/parquet/export');
  const file = new ParquetExport(setup);
  for await (const lines of read()) {
    const known = file.columnCount;
    file.learn(lines);
    memory.take((file.columnCount - known) * COLUMN_BYTES);
    await pacer.pauseIfDue();
  }
  const writer = file.begin();
  memory.take(writer.neededBytes);
  for await (const lines of read()) {
    for (const group of writer.write(lines)) {
      yield group;
      await pacer.pauseIfDue();
    }
  }
  yield* writer.end();
}
