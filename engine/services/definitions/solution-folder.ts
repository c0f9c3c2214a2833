import { existsSync } from 'node:fs';
import { readFile, readdir } from 'node:fs/promises';
import { join, parse } from 'node:path';

import { formatOf } from '../../decode/format';

import type { TableFile } from './tables';

const DEFINITION_FILE = /^[^.].*\.(ya?ml|json)$/i;
const TABLE_FILE = /^[^.].*\.(csv|tsv|json|ndjson)$/i;

async function pathsIn(folder: string, pattern: RegExp): Promise<string[]> {
  const names = await readdir(folder);
  return names
    .filter((name) => pattern.test(name))
    .sort()
    .map((name) => join(folder, name));
}

/** The paths of the definitions in a folder of solutions, in order of name. */
export function definitionsIn(folder: string): Promise<string[]> {
  return pathsIn(folder, DEFINITION_FILE);
}

/** The tables of `billing.yaml` are the files in the folder `billing` beside it. */
export async function tablesBeside(definitionPath: string): Promise<string[]> {
  const { dir, name } = parse(definitionPath);
  const folder = join(dir, name);
  return existsSync(folder) ? pathsIn(folder, TABLE_FILE) : [];
}

/** The table is named after its file. */
export async function readTableFile(path: string): Promise<TableFile> {
  const body = await readFile(path);
  return { table: parse(path).name, body, format: formatOf(path, body) };
}
