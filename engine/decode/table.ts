import { Unreadable } from '../batch/unreadable';
import { Problem } from '../model/api/problem';
import { traitsOf } from '../model/definition/functions';
import type { SolutionDefinition } from '../model/definition/solution';
import type { Fields } from '../values/value';

import type { WholeText } from './containers/whole';
import { readBody } from './events';
import { type OpenQuestion, rewordingAdvice } from './open-question';
import type { ReadOptions } from './reading';

/** How a table's file is read: with its `file` settings, and for the columns that lookups name. */
export function readingOfTable({ streams, tables }: SolutionDefinition, name: string): ReadOptions {
  const uses = streams.flatMap(({ functions }) => functions.flatMap((each) => traitsOf(each).table ?? []));
  const fields = uses.filter((use) => use.name === name).flatMap((use) => [...use.by, ...use.fields]);
  return { file: tables?.find((table) => table.name === name)?.file, fields: [...new Set(fields)], isTable: true };
}

export interface ReadTable {
  rows: Fields[];
  /** What the reader made of the file that its author may not expect. */
  warnings: string[];
}

/** Reads a reference table. One bad row refuses the whole, since a table with a gap would give wrong matches. */
export function readTable(text: Omit<WholeText, 'warnings'> & Partial<WholeText>, maxRows?: number): ReadTable {
  const { body, format, reading } = text;
  const where = ({ message }: OpenQuestion): string =>
    `${message}. A table's settings are under "tables" in the definition`;
  const { events, warnings } = rewordingAdvice(where, () => readBody(body, format, reading, maxRows));
  const rows = events.whole().map((row, index) => {
    if (row instanceof Unreadable) {
      throw new Problem(400, `Line ${events.lineOf(index)} of the table cannot be read: ${row.reason}`);
    }
    return row;
  });
  return { rows, warnings: [...(text.warnings ?? []), ...warnings] };
}
