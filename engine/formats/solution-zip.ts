import { type FileEntry, Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';

import { asDamage, type ByteRanges, inMebibytes } from '../decode/containers/container';
import { declaredFormatOf } from '../decode/containers/kinds';
import { filesInZip } from '../decode/containers/zip';
import type { EventFormat } from '../decode/format';
import { MAX_DEFINITION_BYTES } from '../decode/limits';
import { decodeText } from '../decode/text';
import { MAX_TABLES } from '../model/api/edits';
import { MAX_BODY_BYTES } from '../model/api/events';
import { Problem } from '../model/api/problem';
import { nameSchema } from '../model/definition/common';

import { definitionsAmong, stemOf, tablesAmong } from './solution-layout';

/** What one request can carry: three tables of the greatest size. */
const MAX_ZIP_BYTES = 3 * MAX_BODY_BYTES;
const MAX_ENTRIES = 2000;

/** What Finder, Explorer, Office and version control leave beside people's files. */
const CLUTTER = /(^|\/)(__MACOSX\/|\.[^./]|~\$|(thumbs\.db|desktop\.ini)$)/i;

interface ZippedTable {
  name: string;
  bytes: Uint8Array;
  format: EventFormat | undefined;
}

interface ZippedSolution {
  /** The definition's place in the zip. */
  path: string;
  yaml: string;
  tables: ZippedTable[];
}

interface Layout {
  path: string;
  tablePaths: string[];
}

type Files = ReadonlyMap<string, FileEntry>;

const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);
const fileNameOf = (path: string): string => path.slice(folderOf(path).length);
const depthOf = (path: string): number => path.split('/').length;

/** The definitions are those nearest the top, so any folders may wrap them. */
function layoutsOf(paths: readonly string[]): Layout[] {
  const candidates = paths.filter((path) => definitionsAmong([fileNameOf(path)]).length > 0);
  const top = Math.min(...candidates.map(depthOf));
  return candidates
    .filter((path) => depthOf(path) === top)
    .sort()
    .map((path) => {
      // On Windows and macOS, Billing.yaml finds billing/.
      const inFolder = paths.filter((each) => folderOf(each).toLowerCase() === `${stemOf(path)}/`.toLowerCase());
      const names = tablesAmong(inFolder.map(fileNameOf));
      return { path, tablePaths: inFolder.filter((each) => names.includes(fileNameOf(each))).sort() };
    });
}

/** By the sizes that the zip declares. The library refuses a file that is longer than it claims. */
function checkSizes(files: Files, layouts: readonly Layout[]): void {
  let total = 0;
  const check = (path: string, limitBytes: number, rule: string): void => {
    const { uncompressedSize, encrypted } = files.get(path) as FileEntry;
    if (encrypted) {
      throw new Problem(400, 'The zip has a password: make it again without one');
    }
    if (uncompressedSize > limitBytes) {
      throw new Problem(413, `${path} is too large: ${rule}`);
    }
    total += uncompressedSize;
  };
  for (const { path, tablePaths } of layouts) {
    check(path, MAX_DEFINITION_BYTES, `a definition is at most ${MAX_DEFINITION_BYTES / 1024} KiB`);
    tablePaths.forEach((table) => check(table, MAX_BODY_BYTES, `a table is at most ${inMebibytes(MAX_BODY_BYTES)}`));
    if (tablePaths.length > MAX_TABLES) {
      throw new Problem(413, `${path} has ${tablePaths.length} tables, and at most ${MAX_TABLES} are taken`);
    }
  }
  if (total > MAX_ZIP_BYTES) {
    throw new Problem(
      413,
      `The zip unpacks to ${inMebibytes(total)}, and at most ${inMebibytes(MAX_ZIP_BYTES)} are read`
    );
  }
}

async function unpacked<Content>(
  files: Files,
  path: string,
  read: (bytes: Uint8Array) => Content | Promise<Content>
): Promise<Content> {
  try {
    return await read(await (files.get(path) as FileEntry).getData(new Uint8ArrayWriter()));
  } catch (error) {
    throw error instanceof Problem ? new Problem(error.status, `${path}: ${error.message}`) : asDamage(path, error);
  }
}

async function solutionAt(files: Files, { path, tablePaths }: Layout): Promise<ZippedSolution> {
  const yaml = await unpacked(files, path, decodeText);
  const tables: ZippedTable[] = [];
  for (const tablePath of tablePaths) {
    const stem = stemOf(fileNameOf(tablePath));
    // Finder writes "é" as two characters, and keyboards as one.
    const name = yaml.includes(stem) ? stem : stem.normalize();
    const fault = nameSchema.safeParse(name).error?.issues[0]?.message;
    if (fault !== undefined) {
      throw new Problem(400, `${tablePath} cannot name a table: ${fault}`);
    }
    const twin = tablePaths[tables.findIndex((table) => table.name === name)];
    if (twin !== undefined) {
      throw new Problem(400, `${twin} and ${tablePath} both hold the table "${name}"`);
    }
    tables.push(
      await unpacked(files, tablePath, async (bytes) => ({
        name,
        bytes,
        format: await declaredFormatOf(tablePath, bytes),
      }))
    );
  }
  return { path, yaml, tables };
}

/** Reads a zip of a folder of solutions. `unread` are its other files. Throws a Problem that names the cause. */
export async function readSolutionZip(zip: ByteRanges): Promise<{ solutions: ZippedSolution[]; unread: string[] }> {
  if (zip.size > MAX_ZIP_BYTES) {
    throw new Problem(413, `A zip is at most ${inMebibytes(MAX_ZIP_BYTES)}`);
  }
  const files = await filesInZip(zip, MAX_ENTRIES, `A zip has at most ${MAX_ENTRIES.toLocaleString('en')} files`).catch(
    (error: unknown) => Promise.reject(asDamage('The zip', error))
  );
  const paths = [...files.keys()].filter((path) => !CLUTTER.test(path));
  const layouts = layoutsOf(paths);
  if (layouts.length === 0) {
    throw new Problem(400, 'The zip holds no definition: a .yaml, .yml or .json file');
  }
  checkSizes(files, layouts);
  const solutions: ZippedSolution[] = [];
  for (const layout of layouts) {
    solutions.push(await solutionAt(files, layout));
  }
  const read = new Set(layouts.flatMap(({ path, tablePaths }) => [path, ...tablePaths]));
  return { solutions, unread: paths.filter((path) => !read.has(path)) };
}

/** `tables` gives the bytes of each by its file's name. */
export async function writeSolutionZip(
  name: string,
  yaml: string,
  tables: AsyncIterable<[fileName: string, bytes: Uint8Array]>
): Promise<Uint8Array> {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
  await zip.add(`${name}.yaml`, new Uint8ArrayReader(new TextEncoder().encode(yaml)));
  for await (const [fileName, bytes] of tables) {
    await zip.add(`${name}/${fileName}`, new Uint8ArrayReader(bytes));
  }
  return zip.close();
}
