import { stat } from 'node:fs/promises';

import { isZipName } from '../formats/solution-layout';
import type { SourceRequest } from '../model/api/edits';
import { definitionsIn, tableNameOf, tablesBeside } from '../services/definitions/solution-folder';

import { gatherFaults } from './edits';
import { concerning, Failure } from './failure';
import { checkDefinition, displayName, loadDefinition, loadRowsFile, rangesOf, STANDARD_INPUT } from './files';
import type { NamedFile } from './options';
import { tell } from './terminal';

/** A definition and its tables, as they are sent to an engine. */
export interface SolutionFiles {
  name: string;
  file: string;
  source: Required<SourceRequest>;
}

function refuseTwins(files: readonly NamedFile[], what: string): void {
  for (const { name, file } of files) {
    const first = files.find((other) => other.name === name)?.file;
    if (first !== file) {
      throw new Failure(`${first} and ${file} both hold the ${what} "${name}"`);
    }
  }
}

async function loadSolution(file: string, tableFiles: readonly NamedFile[]): Promise<SolutionFiles> {
  const { text, definition } = await loadDefinition(file);
  refuseTwins(tableFiles, 'table');
  const tables: SolutionFiles['source']['tables'] = [];
  for (const table of tableFiles) {
    const { body, format } = await concerning(displayName(table.file), () => loadRowsFile(table.file));
    tables.push({ name: table.name, format, base64: body.toString('base64') });
  }
  return { name: definition.name, file, source: { yaml: text, tables } };
}

async function loadFolder(folder: string): Promise<SolutionFiles[]> {
  const files = await concerning(folder, () => definitionsIn(folder));
  if (files.length === 0) {
    throw new Failure(`${folder}: the folder has no .yaml, .yml or .json file`);
  }
  return gatherFaults(files, async (file) => {
    const tables = await concerning(file, () => tablesBeside(file));
    const named = tables.map((table) => ({ name: tableNameOf(table), file: table }));
    return loadSolution(file, named);
  });
}

async function loadZip(zip: string): Promise<SolutionFiles[]> {
  const { readSolutionZip } = await import('../formats/solution-zip');
  const { solutions, unread } = await concerning(zip, async () => readSolutionZip(await rangesOf(zip)));
  unread.forEach((path) => tell(`${zip}: ${path} is left out, as it is neither a definition nor in one's folder`));
  return gatherFaults(solutions, async ({ path, yaml, tables }) => {
    const file = `${zip}/${path}`;
    const { definition } = await concerning(file, () => checkDefinition(yaml));
    const encoded = tables.map(({ bytes, ...table }) => ({ ...table, base64: Buffer.from(bytes).toString('base64') }));
    return { name: definition.name, file, source: { yaml, tables: encoded } };
  });
}

/** Reads and checks one definition with the given tables, or all those of a folder or zip with the tables beside them. */
export async function loadSolutions(place: string, tables: readonly NamedFile[]): Promise<SolutionFiles[]> {
  if ([place, ...tables.map(({ file }) => file)].filter((file) => file === STANDARD_INPUT).length > 1) {
    throw new Failure('Only one file can be standard input');
  }
  const isFolder = place !== STANDARD_INPUT && (await concerning(place, () => stat(place))).isDirectory();
  if (!isFolder && !isZipName(place)) {
    return [await loadSolution(place, tables)];
  }
  if (tables.length > 0) {
    throw new Failure('--table goes with one definition. In a folder, the tables of billing.yaml are in billing/.');
  }
  const solutions = await (isFolder ? loadFolder(place) : loadZip(place));
  refuseTwins(solutions, 'solution');
  return solutions;
}
