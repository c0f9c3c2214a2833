import { MAX_DEFINITION_BYTES } from '../../../../engine/decode/limits';
import { decodeText } from '../../../../engine/decode/text';
import { isZipName } from '../../../../engine/formats/solution-layout';
import type { EncodedTable } from '../../../../engine/model/api/edits';
import { encodedTable, rangesOf } from '../../../data/files';
import { readSource, rewrite } from '../definition/document';

/** What came with a draft's text. */
export interface Imported {
  fileName: string;
  tables: EncodedTable[];
  /** The files of a zip that were not read. */
  unread: string[];
  /** Its name in the file, if that is not the name of the solution that it went into. */
  formerName?: string;
}

export interface ImportedFile extends Imported {
  yaml: string;
}

type Contents = Omit<ImportedFile, 'fileName'>;

async function readYaml(file: File): Promise<Contents> {
  if (file.size > MAX_DEFINITION_BYTES) {
    throw new Error(`A definition is at most ${MAX_DEFINITION_BYTES / 1024} KiB.`);
  }
  return { yaml: decodeText(new Uint8Array(await file.arrayBuffer())), tables: [], unread: [] };
}

async function readZip(file: File, into: string | undefined): Promise<Contents> {
  const { readSolutionZip } = await import('../../../../engine/formats/solution-zip');
  const { solutions, unread } = await readSolutionZip(rangesOf(file));
  const [solution, rival] =
    solutions.length === 1 ? solutions : solutions.filter(({ yaml }) => into && readSource(yaml)?.name === into);
  if (!solution || rival) {
    const paths = solutions.map(({ path }) => path).join(', ');
    throw new Error(
      `The zip holds several definitions: ${paths}. Zip one, with its tables in a folder of its name, or use weir apply.`
    );
  }
  const others = solutions.filter((other) => other !== solution).map(({ path }) => path);
  return { yaml: solution.yaml, tables: solution.tables.map(encodedTable), unread: [...others, ...unread] };
}

/** Reads a definition, or a zip of one with its tables. It takes the name of the solution that it goes `into`. */
export async function readImport(file: File, into: string | undefined): Promise<ImportedFile> {
  const read = { fileName: file.name, ...(await (isZipName(file.name) ? readZip(file, into) : readYaml(file))) };
  const formerName = readSource(read.yaml)?.name;
  return into === undefined || typeof formerName !== 'string' || formerName === into
    ? read
    : { ...read, formerName, yaml: rewrite(read.yaml, (source) => ({ ...source, name: into })) };
}
