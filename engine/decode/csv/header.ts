import type { Utf8 } from '../../batch/utf8';
import { Problem } from '../../model/api/problem';
import { MAX_HEADER_LINE, type FileDefinition } from '../../model/definition/file';
import { didYouMean } from '../../model/suggest';
import { Bit, Byte } from '../bytes';
import { MAX_COLUMNS } from '../limits';
import { quoted } from '../text';

import { RowScanner } from './rows';

const DELIMITERS = [',', ';', '\t', '|'];
const SHOWN_NAMES = 8;
const FOLDED = /^[a-z\d_.-]*$/;

export interface Header {
  delimiter: string;
  line: number;
  text: string;
  /** As they are written, with any empty ones. */
  cells: string[];
  /** The field that each column fills. */
  names: string[];
}

interface Row {
  line: number;
  start: number;
  end: number;
  width: number;
  /** It has something in several cells. */
  isWide: boolean;
  /** How many of the wanted fields it names. */
  named: number;
}

/** What a column's name and a field's have in common if they differ only in letter case and spaces. */
function fold(name: string): string {
  return FOLDED.test(name) ? name : name.normalize('NFKC').trim().replace(/\s+/g, ' ').toLowerCase();
}

/** Counts the wanted fields that a row names. Most cells are ruled out by their first two letters. */
class WantedNames {
  private readonly names: Set<string>;
  private readonly beginnings: Set<number>;

  constructor(fields: readonly string[]) {
    this.names = new Set(fields.map(fold));
    this.beginnings = new Set([...this.names].map((name) => beginningOf(name.charCodeAt(0), name.charCodeAt(1))));
  }

  get size(): number {
    return this.names.size;
  }

  countIn(top: Utf8, scanner: RowScanner): number {
    let named: Set<string> | undefined;
    for (let index = 0; index < scanner.width && this.size > 0; index++) {
      const start = scanner.starts[index] as number;
      if ((scanner.ends[index] as number) - start < 3 || this.mayBeginAt(top.bytes, start)) {
        const name = fold(scanner.cell(top, index));
        named = this.names.has(name) ? (named ?? new Set()).add(name) : named;
      }
    }
    return named?.size ?? 0;
  }

  private mayBeginAt(bytes: Uint8Array, at: number): boolean {
    const [first, second, third] = [bytes[at] as number, bytes[at + 1] as number, bytes[at + 2] as number];
    const foldsSimply = Math.min(first, second) > Byte.quote && (first | second | third) < Byte.firstNonAscii;
    return !foldsSimply || this.beginnings.has(beginningOf(first, second));
  }
}

function beginningOf(first: number, second: number): number {
  return ((first | Bit.case) << 8) | second | Bit.case;
}

/** It stops one row after a header that none below could better. */
function rowsOf(top: Utf8, delimiter: string, wanted: WantedNames, headerLine: number | undefined): Row[] {
  const scanner = new RowScanner(delimiter);
  const { length } = top.bytes;
  const rows: Row[] = [];
  for (let start = 0, isSettled = false; start < length;) {
    const { line } = scanner;
    const end = scanner.next(top, start, length, true);
    if (!scanner.isBlank(top.bytes, start, end)) {
      const { width, starts, ends } = scanner;
      let filled = 0;
      for (let index = 0; index < width; index++) {
        filled += Number(starts[index] !== ends[index]);
      }
      const named = wanted.countIn(top, scanner);
      rows.push({ line, start, end, width, isWide: filled > 1, named });
      if (isSettled) {
        break;
      }
      isSettled = headerLine === undefined ? filled > 1 && named > 0 && named === wanted.size : line >= headerLine;
    }
    start = end + 1;
  }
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
  const naming = best(rows, (row) => [row.named, Number(row.isWide)]);
  if (naming?.named) {
    return naming;
  }
  const first = rows.findIndex(({ isWide }) => isWide);
  const isTable = first >= 0 && rows.slice(first).every(({ width }) => width !== 1);
  return rows[isTable ? first : 0];
}

/** All that do not occur would find the same rows, so the first stands for them. */
function delimitersFor({ bytes }: Utf8): string[] {
  const absent = DELIMITERS.filter((delimiter) => !bytes.includes(delimiter.charCodeAt(0)));
  return DELIMITERS.filter((delimiter) => absent.indexOf(delimiter) <= 0);
}

/** Finds the header, and with it the delimiter, in the top lines of a file. */
export function findHeader(top: Utf8, file: FileDefinition, fields: readonly string[]): Header {
  const wanted = new WantedNames(fields);
  const candidates = (file.delimiter === undefined ? delimitersFor(top) : [file.delimiter]).flatMap((delimiter) => {
    const rows = rowsOf(top, delimiter, wanted, file.headerLine);
    const row = file.headerLine === undefined ? headerAmong(rows) : rows.find(({ line }) => line === file.headerLine);
    const fitsNextRow = row !== undefined && row.width > 1 && rows[rows.indexOf(row) + 1]?.width === row.width;
    return row ? [{ row, delimiter, rank: [row.named, Number(fitsNextRow), row.width] }] : [];
  });
  const found = best(candidates, ({ rank }) => rank);
  if (found === undefined) {
    const where = file.headerLine
      ? `on line ${file.headerLine}, which file.headerLine names`
      : `in the first ${MAX_HEADER_LINE} lines`;
    throw new Problem(400, `There is no header ${where}`);
  }
  const { row, delimiter } = found;
  const scanner = new RowScanner(delimiter);
  scanner.next(top, row.start, top.bytes.length, true);
  const header = { delimiter, line: row.line, text: top.text(row.start, row.end), cells: scanner.cells(top) };
  if (header.cells.length === 0) {
    throw new Problem(400, `The quotes of the header on line ${header.line} do not pair up`);
  }
  if (header.cells.length > MAX_COLUMNS) {
    throw new Problem(400, `A file has at most ${MAX_COLUMNS} columns`);
  }
  if (row.named === 0 && fields.length > 0) {
    throw namesNoField(header, fields);
  }
  return { ...header, names: columnNames(header, [...new Set([...fields, ...(file.text ?? [])])]) };
}

function namesNoField({ line, cells }: Omit<Header, 'names'>, fields: readonly string[]): Problem {
  const list = (names: readonly string[]): string => names.slice(0, SHOWN_NAMES).map(quoted).join(', ');
  const hint = fields.map((field) => didYouMean(field, cells)).find(Boolean);
  return new Problem(
    400,
    `No header names any of the fields that are read (${list(fields)}). Line ${line} has ${list(cells)}` +
      (hint ?? '. If the header was missed, set file.delimiter, file.headerLine or file.encoding on the stream')
  );
}

/** The field that each column fills: the wanted field that it resembles, or else its own name. */
function columnNames({ line, cells }: Omit<Header, 'names'>, fields: readonly string[]): string[] {
  const names = cells.slice(0, cells.findLastIndex(Boolean) + 1).map((cell, at) => cell || `column ${at + 1}`);
  const folded = names.map(fold);
  const places = names.map((_, at) => at);
  for (const field of fields) {
    const key = fold(field);
    const isExact = names.includes(field);
    const [first, second] = places.filter((at) =>
      isExact ? names[at] === field : folded[at] === key && !fields.includes(names[at] as string)
    );
    if (first !== undefined && second !== undefined) {
      throw new Problem(400, `Columns ${first + 1} and ${second + 1} on line ${line} are both "${field}": rename one`);
    }
    if (first !== undefined) {
      names[first] = field;
    }
  }
  const taken = new Set<string>();
  return names.map((name, at) => {
    let unique = name;
    while (taken.has(unique)) {
      unique += ` (column ${at + 1})`;
    }
    taken.add(unique);
    return unique;
  });
}
