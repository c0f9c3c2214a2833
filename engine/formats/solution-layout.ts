import { hasPackedName } from '../decode/containers/kinds';

// A folder of solutions and a zip have one layout: the tables of `billing.yaml` are the files in `billing/` beside it.

const DEFINITION_FILE = /^[^.].*\.(ya?ml|json)$/i;
/** Excel keeps a lock file, whose name begins with `~$`, beside a workbook that is open. */
const TABLE_FILE = /^[^.~].*\.((csv|tsv|json|ndjson)(\.gz)?|parquet|xlsx)$/i;

/** A table is named after its file, and a folder of tables after its definition's. */
export function stemOf(fileName: string): string {
  return fileName.replace(/\.\w+(\.gz)?$/i, '');
}

export function isZipName(fileName: string): boolean {
  return /\.zip$/i.test(fileName);
}

export function definitionsAmong(fileNames: readonly string[]): string[] {
  return fileNames.filter((name) => DEFINITION_FILE.test(name)).sort();
}

export function tablesAmong(fileNames: readonly string[]): string[] {
  const names = fileNames.filter((name) => TABLE_FILE.test(name)).sort();
  // A workbook may lie beside the CSV file that was saved from it.
  const inText = new Set(names.filter((name) => !hasPackedName(name)).map(stemOf));
  return names.filter((name) => !hasPackedName(name) || !inText.has(stemOf(name)));
}
