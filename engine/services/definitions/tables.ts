import type { WholeFile, WholeText } from '../../decode/containers/whole';
import { MAX_DEFINITION_BYTES } from '../../decode/limits';
import { readingOfTable, type ReadTable, readTable } from '../../decode/table';
import { columnsOf } from '../../formats/export';
import type { EncodedTable, TableChange } from '../../model/api/edits';
import { Problem } from '../../model/api/problem';
import type { TableUpload } from '../../model/api/tables';
import type { SolutionDefinition } from '../../model/definition/solution';
import { didYouMean } from '../../model/suggest';
import { refusalOf } from '../../partition/commits/refusals';
import type { Actor } from '../../partition/context';
import type { Hosted } from '../../partition/hosted';
import { checkRoom } from '../../partition/memory/admission';
import type { Reservation } from '../../partition/memory/budget';
import { LARGEST_BODY_BYTES, MOST_EVENTS } from '../../partition/memory/heap';
import { bytesOfTable } from '../../partition/memory/tables';
import { dropRecord, putRecord, scopedId } from '../../partition/records';
import type { Runtime } from '../../partition/runtime';
import type { Transaction } from '../../partition/transaction';
import { timestampOf } from '../../sessions/views';
import type { Solution } from '../../solution/solution';
import { lookupFaultOf } from '../../streams/status';
import type { Step } from '../../streams/stream';
import { stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';
import { recordActivity } from '../actions/activity';
import { keepTable } from '../kept/settings';
import { textOf } from '../unpacking/text-of';

/** Room for a definition and three tables of the greatest size, in base64. */
export const LARGEST_SOURCE_BYTES = 4 * LARGEST_BODY_BYTES + MAX_DEFINITION_BYTES;

export interface TableFile extends WholeFile {
  table: string;
}

export interface TableText extends WholeText {
  table: string;
}

export function tableFilesOf(tables: readonly EncodedTable[]): TableFile[] {
  return tables.map(({ name, format, base64 }) => ({ table: name, format, body: Buffer.from(base64, 'base64') }));
}

function lookupsOf(solution: Solution, table: string): Step[] {
  return [...solution.streams.values()].flatMap(({ steps }) =>
    steps.filter(({ traits }) => traits.table?.name === table)
  );
}

export function rowsOf({ tables }: Hosted, table: string): readonly Fields[] {
  const rows = tables.get(table);
  if (!rows) {
    throw new Problem(404, `There is no table "${table}"${didYouMean(table, tables.keys())}`);
  }
  return rows;
}

async function unpackTable(
  definition: SolutionDefinition,
  file: TableFile,
  reservation: Reservation
): Promise<TableText> {
  const { table, body } = file;
  if (body.length > LARGEST_BODY_BYTES) {
    throw new Problem(413, `A table takes at most ${LARGEST_BODY_BYTES / 2 ** 20} MiB`);
  }
  return { table, ...(await textOf(file, readingOfTable(definition, table), reservation)) };
}

/** Throws a Problem if one of the solution's lookups could not use it. */
function readRows(solution: Solution, text: TableText): ReadTable {
  const lookups = lookupsOf(solution, text.table);
  const { rows, warnings } = readTable(text, MOST_EVENTS);
  if (rows.length === 0) {
    throw new Problem(400, 'The table has no rows');
  }
  for (const step of lookups) {
    const fault = lookupFaultOf(step, rows);
    if (fault) {
      throw new Problem(400, `The lookup "${step.name}" could not use it: ${fault}`);
    }
  }
  return { rows, warnings };
}

function differs({ tables }: Hosted, table: string, rows: readonly Fields[]): boolean {
  return !tables.has(table) || stringifyJson(rows) !== stringifyJson(tables.get(table));
}

function naming({ table }: Pick<TableFile, 'table'>, error: unknown): unknown {
  const refusal = refusalOf(error);
  return refusal
    ? new Problem(refusal.status, `The table "${table}" is refused, so nothing is changed. ${refusal.message}`)
    : error;
}

/** Is done before an edit's turn, since it may take seconds. */
export async function unpackTables(
  definition: SolutionDefinition,
  files: readonly TableFile[],
  reservation: Reservation
): Promise<TableText[]> {
  const texts: TableText[] = [];
  for (const file of files) {
    texts.push(
      await unpackTable(definition, file, reservation).catch((error: unknown) => Promise.reject(naming(file, error)))
    );
  }
  return texts;
}

/** Reads the tables that come with a definition, as `next` needs them. A refusal names its table. */
export function readTables(next: Solution, files: readonly TableText[]): Map<string, ReadTable> {
  const tables = new Map<string, ReadTable>();
  for (const file of files) {
    try {
      if (tables.has(file.table)) {
        throw new Problem(400, 'It is given twice');
      }
      tables.set(file.table, readRows(next, file));
    } catch (error) {
      throw naming(file, error);
    }
  }
  return tables;
}

/** Leaves out the tables that are stored already. */
export function tableChangesOf(hosted: Hosted, tables: ReadonlyMap<string, ReadTable>): TableChange[] {
  return [...tables].flatMap(([name, { rows, warnings }]) =>
    differs(hosted, name, rows)
      ? { name, rows: rows.length, replaces: hosted.tables.get(name)?.length ?? 0, warnings }
      : []
  );
}

export function storeTable(
  transaction: Transaction,
  actor: Actor,
  hosted: Hosted,
  table: string,
  rows: readonly Fields[]
): void {
  const { uid } = hosted.record;
  const summary = {
    name: table,
    rows: rows.length,
    columns: columnsOf(rows),
    updatedAt: timestampOf(transaction.nowMs),
    updatedBy: actor.name,
  };
  transaction.touch(hosted);
  keepTable(transaction, hosted, table);
  hosted.tables.set(table, rows);
  hosted.tableSummaries.set(table, summary);
  transaction.write(putRecord('table', scopedId(uid, table), { solutionUid: uid, summary, rows }));
  recordActivity(transaction, hosted, { action: 'table', actor: actor.name, subject: table, count: rows.length });
}

/** Replaces the table in one step. One that a lookup could not use is refused, and the old one stays. */
export async function putTable(
  runtime: Runtime,
  actor: Actor,
  { solution, ...file }: TableFile & { solution: string }
): Promise<TableUpload> {
  const scope = { org: actor.org, solution };
  const { definition } = (await runtime.state(scope)).hosted(actor.org, solution).solution;
  const store = async (transaction: Transaction, text: TableText): Promise<TableUpload> => {
    const hosted = transaction.state.hosted(actor.org, solution);
    const { rows, warnings } = readRows(hosted.solution, text);
    if (differs(hosted, file.table, rows)) {
      await checkRoom(transaction, actor.org, bytesOfTable(rows));
      storeTable(transaction, actor, hosted, file.table, rows);
    }
    return { ...(hosted.tableSummaries.get(file.table) as TableUpload), ...(warnings.length > 0 && { warnings }) };
  };
  return runtime.context.memory.within(actor.org, 'This table', async (reservation) => {
    const text = await unpackTable(definition, file, reservation);
    return runtime.run((transaction) => store(transaction, text), { scope, bytes: text.body.length });
  });
}

/** One for each lookup that rejects every event. */
export function tableWarnings(solutions: readonly Hosted[]): string[] {
  return solutions.flatMap((hosted) =>
    [...hosted.solution.streams.values()].flatMap((stream) =>
      hosted
        .statusOf(stream)
        .functions.flatMap(({ name, fault }) =>
          fault ? `The lookup ${hosted.record.name}/${stream.name}/${name} rejects every event: ${fault}.` : []
        )
    )
  );
}

export function deleteTable(runtime: Runtime, actor: Actor, solution: string, table: string): Promise<void> {
  return runtime.run(
    (transaction) => {
      const hosted = transaction.state.hosted(actor.org, solution);
      const [user] = lookupsOf(hosted.solution, table);
      rowsOf(hosted, table);
      if (user) {
        throw new Problem(
          409,
          `The lookup "${user.name}" reads this table. Remove the lookup first, or upload a new table.`
        );
      }
      transaction.touch(hosted);
      keepTable(transaction, hosted, table);
      hosted.tables.delete(table);
      hosted.tableSummaries.delete(table);
      transaction.write(dropRecord('table', scopedId(hosted.record.uid, table)));
      recordActivity(transaction, hosted, { action: 'table', actor: actor.name, subject: table, count: 0 });
    },
    { scope: { org: actor.org, solution } }
  );
}
