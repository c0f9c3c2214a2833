import Papa from 'papaparse';

import { isFields } from '../values/fields';
import { scalarText } from '../values/grouping';
import { stringifyJson } from '../values/json';
import type { Fields, Value } from '../values/value';

/** Text that a spreadsheet would run as a formula. A signed number is only a number. */
const FORMULA = /^(?![+-]\d+(?:\.\d+)?$)(?:\s*[=+\-@＝＋－＠]|[\t\r\n])/;

/** The keys that lead to a cell's value. Joined with dots, two paths can give one name. */
type Path = string[];

export function* leavesOf(fields: Fields, outer: Path = []): Generator<[Path, Value]> {
  for (const [key, value] of Object.entries(fields)) {
    if (isFields(value) && Object.keys(value).length > 0 && !key.includes('.')) {
      yield* leavesOf(value, [...outer, key]);
    } else {
      yield [[...outer, key], value];
    }
  }
}

function isMeta(path: Path): boolean {
  return path.length > 1 && path[0] === 'meta';
}

/** Text as it stands in its cell. */
export function withoutFormula(text: string): string {
  return FORMULA.test(text) ? `'${text}` : text;
}

/** A name as a reader of the file gets it. */
function asWritten(name: string): string {
  return withoutFormula(name).toWellFormed().replace(/\r\n?/g, '\n');
}

export function cellText(value: Value | undefined): string {
  return Array.isArray(value) || isFields(value) ? stringifyJson(value) : scalarText(value);
}

function csvLine(cells: string[]): string {
  return `${Papa.unparse([cells], { escapeFormulae: FORMULA, quotes: (cell: string) => /[;\t]/.test(cell) })}\r\n`;
}

/** The columns of a CSV file: one for each field of the rows that it has been shown, with `meta` last. */
export class CsvColumns {
  private readonly paths = new Map<string, Path>();

  learn(rows: Iterable<Fields>): this {
    for (const row of rows) {
      for (const [path] of leavesOf(row)) {
        this.paths.set(JSON.stringify(path), path);
      }
    }
    return this;
  }

  /** Nested fields by their dotted paths. Two may be equal. */
  names(): string[] {
    return this.inOrder().map((path) => path.join('.'));
  }

  /**
   * The heading of each column, by its path as JSON. Of fields with one name, a result's own `meta` keeps it, or else
   * the least nested. The others are numbered.
   */
  headings(): Map<string, string> {
    const paths = this.inOrder();
    const plain = new Set(this.names().map(asWritten));
    const taken = new Set<string>();
    const names = new Map<Path, string>();
    for (const path of [...paths].sort((a, b) => Number(isMeta(b)) - Number(isMeta(a)) || a.length - b.length)) {
      let name = path.join('.');
      for (let number = 2; taken.has(asWritten(name)) || (number > 2 && plain.has(asWritten(name))); number++) {
        name = `${path.join('.')} (${number})`;
      }
      taken.add(asWritten(name));
      names.set(path, name);
    }
    return new Map(paths.map((path) => [JSON.stringify(path), names.get(path) ?? '']));
  }

  header(): string {
    return csvLine([...this.headings().values()]);
  }

  /** A line for each row, with its line end. Throws rather than leave out a field that has no column. */
  lines(rows: readonly Fields[]): string {
    const places = new Map(this.inOrder().map((path, place) => [JSON.stringify(path), place]));
    const lineOf = (row: Fields): string => {
      const cells = Array<string>(places.size).fill('');
      for (const [path, value] of leavesOf(row)) {
        const place = places.get(JSON.stringify(path));
        if (place === undefined) {
          throw new Error(`The field "${path.join('.')}" came after the header was written`);
        }
        cells[place] = cellText(value);
      }
      return csvLine(cells);
    };
    return rows.map(lineOf).join('');
  }

  private inOrder(): Path[] {
    return [...this.paths.values()].sort((a, b) => Number(isMeta(a)) - Number(isMeta(b)));
  }
}

/** The names by which the fields of the rows are read, in the order first seen. */
export function columnsOf(rows: Iterable<Fields>): string[] {
  return [...new Set(new CsvColumns().learn(rows).names())];
}

/** A whole CSV file, without a byte order mark. */
export function csvOf(rows: readonly Fields[]): string {
  const columns = new CsvColumns().learn(rows);
  return columns.header() + columns.lines(rows);
}
