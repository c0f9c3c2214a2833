import type { EventFormat } from '../decode/format';
import { readingOfTable, readTable } from '../decode/table';
import { traitsOf } from '../model/definition/functions';
import type { SolutionDefinition } from '../model/definition/solution';
import { type StreamDefinition, describeStreams } from '../model/definition/stream';
import { didYouMean } from '../model/suggest';
import type { Fields } from '../values/value';

import { concerning, Failure } from './failure';
import { displayName, loadRowsText } from './files';
import { chooseStream, type NamedFile } from './options';
import { tell } from './terminal';

export interface Feed {
  stream: StreamDefinition;
  file: string;
  format?: EventFormat | undefined;
}

export interface PlanOptions {
  stream?: string;
  only?: string;
  kpis?: boolean;
  format?: EventFormat;
  table?: NamedFile[];
  input?: NamedFile[];
}

/** The streams whose input ends up in this one. */
function rootsOf(streams: readonly StreamDefinition[], stream: StreamDefinition): StreamDefinition[] {
  return [...new Set(stream.from?.flatMap((name) => rootsOf(streams, chooseStream(streams, name))) ?? [stream])];
}

/** The stream that a file for this one is sent to. Of several, it is the one that has no file yet. */
function entryOf(
  streams: readonly StreamDefinition[],
  stream: StreamDefinition,
  feeds: readonly Feed[] = []
): StreamDefinition {
  const roots = rootsOf(streams, stream);
  const [entry, ...others] =
    roots.length > 1 ? roots.filter((root) => feeds.every((feed) => feed.stream !== root)) : roots;
  if (!entry || others.length > 0) {
    const names = describeStreams(roots.map(({ name }) => name));
    throw new Failure(
      `The stream "${stream.name}" reads ${names}. Name the one that the file is for with --stream, and give each other its file with --input STREAM=FILE`
    );
  }
  return entry;
}

/** Which file goes to which stream, and whose results are printed. */
export function planRun(
  { streams, topologies }: SolutionDefinition,
  file: string,
  options: PlanOptions
): { feeds: Feed[]; printed: Set<string> } {
  if (options.kpis && topologies.length === 0) {
    throw new Failure('--kpis prints the nodes of topologies, and the solution has none');
  }
  const chosen = chooseStream(streams, options.stream ?? options.only);
  const others = (options.input ?? []).map((input) => ({
    stream: entryOf(streams, chooseStream(streams, input.name)),
    file: input.file,
  }));
  const source = entryOf(streams, chosen, others);
  const feeds = [...others, { stream: source, file, format: options.format }];

  const only = options.only ?? (chosen === source ? undefined : options.stream);
  const keepsNothingOfItsOwn = ({ name, retention }: StreamDefinition): boolean =>
    String(retention) === '0' && streams.some(({ from }) => from?.includes(name));
  const printed =
    only === undefined
      ? streams.filter((stream) => rootsOf(streams, stream).includes(source) && !keepsNothingOfItsOwn(stream))
      : [chooseStream(streams, only)];
  return { feeds, printed: new Set(options.kpis ? [] : printed.map(({ name }) => name)) };
}

/** Reads the tables that were given, and refuses a run that would need another. */
export async function loadTables(
  definition: SolutionDefinition,
  feeds: readonly Feed[],
  given: readonly NamedFile[]
): Promise<Map<string, Fields[]>> {
  const { streams } = definition;
  const lookups = streams.flatMap((stream) => {
    const isFed = feeds.some((feed) => rootsOf(streams, stream).includes(feed.stream));
    return stream.functions.flatMap((each) => {
      const { table } = traitsOf(each);
      return table ? [{ table: table.name, name: each.name, isFed }] : [];
    });
  });
  const tables = new Map<string, Fields[]>();
  for (const { name, file } of given) {
    const reading = readingOfTable(definition, name);
    if (reading.fields.length === 0) {
      const known = lookups.map(({ table }) => table);
      throw new Failure(`No lookup reads a table "${name}"${didYouMean(name, known)}`);
    }
    await concerning(displayName(file), async () => {
      const { rows, warnings } = readTable(await loadRowsText(file, reading));
      warnings.forEach((warning) => tell(`${displayName(file)}: ${warning}`));
      tables.set(name, rows);
    });
  }
  const lacking = lookups.find(({ table, isFed }) => isFed && !tables.has(table));
  if (lacking) {
    throw new Failure(`The function "${lacking.name}" needs a table: give --table "${lacking.table}=FILE"`);
  }
  return tables;
}
