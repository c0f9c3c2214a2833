import { cellText, CsvColumns, leavesOf, withoutFormula } from '../../formats/export';
import { didYouMean } from '../../model/suggest';
import { formatInstant, parseInstant } from '../../time/instant';
import { isFields } from '../../values/fields';
import { canonicalJson } from '../../values/grouping';
import { parseJson } from '../../values/json';
import { isNumeric, numberText, parseNumeric } from '../../values/numbers';
import type { Fields, Value } from '../../values/value';

import type { Expected } from './expected-file';
import { isTime } from './volatile';

/** `007` names another group than `7`. */
const LEADING_ZERO = /^[+-]?0\d/;

/** A row's values, by the headings that a CSV export would give them. */
type Cells = Map<string, Value>;

/** The texts of a row's values in the compared columns. Equal values have equal texts. */
export interface Row {
  texts: string[];
  line?: number;
}

export interface Comparison {
  columns: string[];
  /** Fields that the results have and the expectation does not name. */
  notCompared: string[];
  /** Why the expectation says nothing, or something that no result could meet. */
  faults: string[];
  missing: Row[];
  unexpected: Row[];
}

export function headingsOf(rows: readonly Fields[]): Map<string, string> {
  return new CsvColumns().learn(rows).headings();
}

function orAsWritten(text: string, convert: (text: string) => string): string {
  try {
    return convert(text);
  } catch {
    return text;
  }
}

/** How the values of a column are written for comparing. What the results hold there says how a cell is meant. */
function textOfColumn(name: string, values: ReadonlyArray<Value | undefined>): (value: Value | undefined) => string {
  const texts = new Set(values.filter((value) => typeof value === 'string'));
  const hasNumbers = values.some(isNumeric);
  const hasLists = values.some((value) => Array.isArray(value));
  const escaped = new Map([...texts].map((text) => [withoutFormula(text), text]));
  return (value) => {
    if (Array.isArray(value) || isFields(value)) {
      return Array.isArray(value) ? canonicalJson(value) : cellText(value);
    }
    if (typeof value !== 'string' || texts.has(value)) {
      return cellText(value);
    }
    if (isTime(name)) {
      return orAsWritten(value, (text) => formatInstant(parseInstant(text)));
    }
    if (hasLists && value.startsWith('[')) {
      return orAsWritten(value, (text) => canonicalJson(parseJson(text)));
    }
    const number = hasNumbers && !LEADING_ZERO.test(value) ? parseNumeric(value) : undefined;
    return number === undefined ? cellText(escaped.get(value) ?? value) : numberText(number);
  };
}

/** Takes equal rows out of both lists. */
function unmatched(expected: readonly Row[], actual: readonly Row[]): Pick<Comparison, 'missing' | 'unexpected'> {
  const spare = new Map<string, Row[]>();
  for (const row of actual) {
    const key = JSON.stringify(row.texts);
    const equal = spare.get(key) ?? [];
    equal.push(row);
    spare.set(key, equal);
  }
  const missing = expected.filter(({ texts }) => !spare.get(JSON.stringify(texts))?.pop());
  return { missing, unexpected: [...spare.values()].flat() };
}

/** Compares, in any order, the fields that the expectation names. `results` have no volatile field. */
export function compareResults(
  results: readonly Fields[],
  expected: Expected,
  volatile: readonly string[]
): Comparison {
  const headings = headingsOf(results);
  const known = [...headings.values()];
  const unescaped = new Map(known.map((heading) => [withoutFormula(heading), heading]));
  const cellsOf = (fields: Fields, isFlat = false): Cells => {
    const headingOf = (path: string[]): string =>
      (isFlat ? unescaped.get(path.join('.')) : headings.get(JSON.stringify(path))) ?? path.join('.');
    return new Map([...leavesOf(fields)].map(([path, value]) => [headingOf(path), value]));
  };
  const actualCells = results.map((fields) => cellsOf(fields));
  const expectedCells = expected.rows.map(({ fields }) => cellsOf(fields, expected.format === 'csv'));

  const named = [...new Set(expectedCells.flatMap((cells) => [...cells.keys()]))].filter(
    (name) => known.includes(name) || !volatile.some((field) => name === field || name.startsWith(`${field}.`))
  );
  const unknown = results.length === 0 ? [] : named.filter((name) => !known.includes(name));
  const faults = unknown.map((name) => `No result has the field "${name}"${didYouMean(name, known)}`);
  const columns = named.filter((name) => !unknown.includes(name));
  if (named.length === 0 && expected.rows.length > 0) {
    faults.push('It names no field that can be compared');
  }

  const writers = columns.map((name) => {
    const textOf = textOfColumn(
      name,
      actualCells.map((cells) => cells.get(name))
    );
    return (cells: Cells): string => textOf(cells.get(name));
  });
  const rowOf = (cells: Cells, line?: number): Row => ({ texts: writers.map((write) => write(cells)), line });
  const rows = unmatched(
    expectedCells.map((cells, index) => rowOf(cells, expected.rows[index]?.line)),
    actualCells.map((cells) => rowOf(cells))
  );
  return { columns, notCompared: known.filter((name) => !columns.includes(name)), faults, ...rows };
}
