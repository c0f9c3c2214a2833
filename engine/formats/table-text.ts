import Papa from 'papaparse';

import type { EventFormat } from '../decode/format';
import type { ReadOptions } from '../decode/reading';
import { readTable } from '../decode/table';
import { MAX_BODY_BYTES } from '../model/api/events';
import { Problem } from '../model/api/problem';
import type { FileDefinition } from '../model/definition/file';
import { stringifyJson } from '../values/json';
import type { Fields } from '../values/value';

import { cellText } from './export';

const POINT_DECIMAL = /^[+-]?\d*\.\d+(?:e[+-]?\d+)?$/i;

/** One way to write a table. */
interface Notation {
  format: EventFormat;
  opening: string;
  row: (row: Fields) => string;
  separator: string;
  closing: string;
}

function jsonBetween(opening: string, closing: string): Notation {
  return { format: 'json', opening, row: stringifyJson, separator: ',\n', closing };
}

/** As the table's `file` settings expect it. The byte order mark counts for more than their `encoding`. */
function csvFor(columns: readonly string[], file: FileDefinition): Notation {
  const { decimal = '.', delimiter = decimal === ',' ? ';' : ',', headerLine, skipRows = 0, text = [] } = file;
  const line = (cells: readonly string[]): string => Papa.unparse([cells], { delimiter });
  const marked = (cell: string, column: string): string =>
    POINT_DECIMAL.test(cell) && !text.includes(column) ? cell.replace('.', decimal) : cell;
  const header = file.columns && headerLine === undefined ? '' : `${line(columns)}\n`;
  const skipped = `${line(columns.map(() => '-'))}\n`.repeat(skipRows);
  return {
    format: 'csv',
    opening: `\uFEFF${'\n'.repeat((headerLine ?? 1) - 1)}${header}${skipped}`,
    row: (row) => line(columns.map((column) => marked(cellText(row[column]), column))),
    separator: '\n',
    closing: '\n',
  };
}

/** JSON comes first, since it tells text from numbers. The others are for a table that is too large as that. */
function notationsFor([first = {}]: readonly Fields[], file: FileDefinition): Notation[] {
  return [
    file.records === undefined
      ? jsonBetween('[\n', '\n]\n')
      : jsonBetween(`{\n${JSON.stringify(file.records)}: [\n`, '\n]}\n'),
    { format: 'ndjson', opening: '', row: stringifyJson, separator: '\n', closing: '' },
    csvFor(Object.keys(first), file),
  ];
}

/** Undefined if it is larger than a table may be. */
function written(rows: readonly Fields[], { opening, row, separator, closing }: Notation): Buffer | undefined {
  const lines: string[] = [];
  let length = 0;
  for (const each of rows) {
    lines.push(row(each));
    if ((length += (lines.at(-1) as string).length) > MAX_BODY_BYTES) {
      return undefined;
    }
  }
  const body = Buffer.from(opening + lines.join(separator) + closing);
  return body.length > MAX_BODY_BYTES ? undefined : body;
}

function givesBack(rows: readonly Fields[], text: Parameters<typeof readTable>[0]): boolean {
  try {
    const again = readTable(text).rows;
    return again.length === rows.length && again.every((row, at) => stringifyJson(row) === stringifyJson(rows[at]));
  } catch (error) {
    if (error instanceof Problem) {
      return false;
    }
    throw error;
  }
}

/** A file that gives exactly these rows when it is read with `reading`, which is tried. Undefined if none does. */
export function tableTextOf(
  rows: readonly Fields[],
  reading: ReadOptions
): { body: Buffer; format: EventFormat } | undefined {
  for (const notation of notationsFor(rows, reading.file ?? {})) {
    const [body, { format }] = [written(rows, notation), notation];
    if (body && givesBack(rows, { body, format, reading })) {
      return { body, format };
    }
  }
  return undefined;
}
