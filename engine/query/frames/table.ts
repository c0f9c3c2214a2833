import type { Field, FieldConfig, Frame, Notice } from '../../model/query/frames';
import { isAlwaysMissing, isPlaceholder, type IsMissing } from '../../values/missing';
import { asNumeric, toDouble } from '../../values/numbers';
import type { Value } from '../../values/value';
import { textOf } from '../filters';
import { counted } from '../refusals';

import { plotted } from './series';

type Cell = Value | undefined;

const LEADING_ZERO = /^\s*[+-]?0\d/;

export function timeColumn(name: string, values: Array<number | null>): Field {
  return { name, type: 'time', nullable: values.includes(null), values };
}

export function textColumn(name: string, cells: readonly Cell[], config?: FieldConfig): Field {
  const values = cells.map((cell) => (cell === undefined || cell === null ? null : textOf(cell)));
  return { name, type: 'string', nullable: true, values, config };
}

/** A table offers to filter the dashboard by a cell of such a column, so its name must be a field of the query. */
export function filterColumn(name: string, cells: readonly Cell[]): Field {
  return textColumn(name, cells, { filterable: true });
}

/** A column takes the type that all of its values have. A missing value is null, and has no say. */
export function valueColumn(name: string, given: readonly Cell[], isMissing: IsMissing = isAlwaysMissing): Field {
  const cells = given.map((cell) => (isMissing(cell) ? null : cell));
  const numbers = cells.map((cell) => (isPlaceholder(cell) ? null : cell));
  if (
    numbers.every((cell) => cell === null || isQuantity(cell)) &&
    (numbers.some(isQuantity) || !cells.some(isPlaceholder))
  ) {
    return { name, type: 'number', nullable: true, values: numbers.map(plotted) };
  }
  if (cells.every((cell) => cell === null || typeof cell === 'boolean')) {
    return { name, type: 'boolean', nullable: true, values: cells };
  }
  // Where a column is text, `NA` may well be a name.
  return textColumn(name, given);
}

/** `007` and an id that a double would alter are names. */
function isQuantity(cell: Cell): boolean {
  const number = asNumeric(cell);
  if (number === undefined || (typeof cell === 'string' && LEADING_ZERO.test(cell))) {
    return false;
  }
  return typeof number === 'number' || Math.abs(toDouble(number)) <= Number.MAX_SAFE_INTEGER;
}

/** Says that a list was cut, if it was. `which` is such as "newest". */
export function cutNotices(which: string, shown: number, total: number, what: string): Notice[] {
  const text = `Showing the ${which} ${counted(shown)} of ${counted(total)} ${what}.`;
  return total > shown ? [{ severity: 'warning', text }] : [];
}

export function tableFrames(name: string, fields: Field[], notices: Notice[]): Frame[] {
  return [{ name, type: 'table', fields, notices }];
}
