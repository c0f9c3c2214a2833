import { Problem } from '../../model/api/problem';
import { MAX_HEADER_LINE, type FileDefinition } from '../../model/definition/file';
import { didYouMean } from '../../model/suggest';
import { MAX_COLUMNS } from '../limits';
import { quoted } from '../text';

import { RowScanner } from './rows';

const DELIMITERS = [',', ';', '\t', '|'];
const SHOWN_NAMES = 8;

export interface Header {
  delimiter: string;
  line: number;
  text: string;
  /** As they are written, with any empty ones. */
  cells: string[];
}

interface Row extends Header {
  /** How many of the wanted fields it names. */
  named: number;
}

/** What a column's name and a field's have in common if they differ only in letter case and spaces. */
function fold(name: string): string {
  return name.normalize('NFKC').trim().replace(/\s+/g, ' ').toLowerCase();
}

function rowsOf(top: string, delimiter: string, fields: readonly string[]): Row[] {
  const wanted = new Set(fields.map(fold));
  const scanner = new RowScanner(delimiter);
  const rows: Row[] = [];
  scanner.cut(top, true, (text, line) => {
    const cells = scanner.cellsOf(text) ?? [];
    const named = [...new Set(cells.map(fold))].filter((name) => wanted.has(name)).length;
    rows.push({ delimiter, line, text, cells, named });
  });
  return rows;
}

/** The first of the items with the highest rank, compared place by place. */
function best<Item>(items: readonly Item[], rank: (item: Item) => number[]): Item | undefined {
  const ranked = items.map((item) => ({ item, rank: rank(item) }));
  const lead = (a: number[], b: number[]): number => b.map((value, at) => value - (a[at] ?? 0)).find(Boolean) ?? 0;
  return ranked.sort((a, b) => lead(a.rank, b.rank))[0]?.item;
}

/** The row that names the most fields. If none names any, the first that is more than a title above a table. */
function headerAmong(rows: readonly Row[]): Row | undefined {
  const isWide = ({ cells }: Row): boolean => cells.filter(Boolean).length > 1;
  const naming = best(rows, (row) => [row.named, Number(isWide(row))]);
  if (naming?.named) {
    return naming;
  }
  const first = rows.findIndex(isWide);
  const isTable = first >= 0 && rows.slice(first).every(({ cells }) => cells.length !== 1);
  return rows[isTable ? first : 0];
}

/** Finds the header, and with it the delimiter, in the top lines of a file. */
export function findHeader(top: string, file: FileDefinition, fields: readonly string[]): Header {
  const candidates = (file.delimiter === undefined ? DELIMITERS : [file.delimiter]).flatMap((delimiter) => {
    const rows = rowsOf(top, delimiter, fields);
    const row = file.headerLine === undefined ? headerAmong(rows) : rows.find(({ line }) => line === file.headerLine);
    const width = row?.cells.length ?? 0;
    const fitsNextRow = row !== undefined && width > 1 && rows[rows.indexOf(row) + 1]?.cells.length === width;
    return row ? [{ row, rank: [row.named, Number(fitsNextRow), width] }] : [];
  });
  const header = best(candidates, ({ rank }) => rank)?.row;
  if (header === undefined) {
    const where = file.headerLine
      ? `on line ${file.headerLine}, which file.headerLine names`
      : `in the first ${MAX_HEADER_LINE} lines`;
    throw new Problem(400, `There is no header ${where}`);
  }
  if (header.cells.length === 0) {
    throw new Problem(400, `The quotes of the header on line ${header.line} do not pair up`);
  }
  if (header.cells.length > MAX_COLUMNS) {
    throw new Problem(400, `A file has at most ${MAX_COLUMNS} columns`);
  }
  if (header.named === 0 && fields.length > 0) {
    throw namesNoField(header, fields);
  }
  return header;
}

function namesNoField({ line, cells }: Header, fields: readonly string[]): Problem {
  const list = (names: readonly string[]): string => names.slice(0, SHOWN_NAMES).map(quoted).join(', ');
  const hint = fields.map((field) => didYouMean(field, cells)).find(Boolean);
  return new Problem(
    400,
    `No header names any of the fields that are read (${list(fields)}). Line ${line} has ${list(cells)}` +
      (hint ?? '. If the header was missed, set file.delimiter, file.headerLine or file.encoding on the stream')
  );
}

/** The field that each column fills: the wanted field that it resembles, or else its own name. */
export function columnNames({ line, cells }: Header, fields: readonly string[]): string[] {
  const names = cells.slice(0, cells.findLastIndex(Boolean) + 1).map((cell, at) => cell || `column ${at + 1}`);
  const folded = names.map(fold);
  for (const field of fields) {
    const exact = names.flatMap((name, at) => (name === field ? [at] : []));
    const key = fold(field);
    const alike = names.flatMap((name, at) => (folded[at] === key && !fields.includes(name) ? [at] : []));
    const [first, second] = exact.length > 0 ? exact : alike;
    if (first !== undefined && second !== undefined) {
      throw new Problem(400, `Columns ${first + 1} and ${second + 1} on line ${line} are both "${field}": rename one`);
    }
    if (first !== undefined) {
      names[first] = field;
    }
  }
  const taken = new Set<string>();
  return names.map((name, at) => {
    const unique = taken.has(name) ? `${name} (column ${at + 1})` : name;
    taken.add(unique);
    return unique;
  });
}
