import { existsSync } from 'node:fs';
import { readFile, readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

import { declaredFormatOf } from '../../decode/containers/kinds';
import { definitionsAmong, stemOf, tablesAmong } from '../../formats/solution-layout';

import type { TableFile } from './tables';

/** The paths of the definitions in a folder of solutions, in order of name. */
export async function definitionsIn(folder: string): Promise<string[]> {
  return definitionsAmong(await readdir(folder)).map((name) => join(folder, name));
}

export async function tablesBeside(definitionPath: string): Promise<string[]> {
  const folder = join(dirname(definitionPath), stemOf(basename(definitionPath)));
  return existsSync(folder) ? tablesAmong(await readdir(folder)).map((name) => join(folder, name)) : [];
}

export function tableNameOf(path: string): string {
  return stemOf(basename(path));
}

export async function readTableFile(path: string): Promise<TableFile> {
  const body = await readFile(path);
  return { table: tableNameOf(path), body, format: await declaredFormatOf(path, body) };
}
