import { isNumber } from '../../data/json';
import { FieldValue } from '../FieldValue';
import { Value } from '../Value';

import type { Column } from './Table';

const MAX_COLUMNS = 50;

/** A column for each field that the rows have, in the order first seen. Its id is `values.NAME`. */
export function fieldColumns<Row>(
  rows: readonly Row[],
  fieldsOf: (row: Row) => Record<string, unknown>
): Array<Column<Row>> {
  const fields = new Map(rows.map((row) => [row, new Map(Object.entries(fieldsOf(row)))]));
  const names = new Set([...fields.values()].flatMap((values) => [...values.keys()]));

  return [...names].slice(0, MAX_COLUMNS).map((name) => {
    const valueOf = (row: Row): unknown => fields.get(row)?.get(name);
    return {
      id: `values.${name}`,
      header: <Value value={name} />,
      align: rows.some((row) => isNumber(valueOf(row))) ? 'right' : undefined,
      cell: (row) => <FieldValue field={name} value={valueOf(row)} />,
    };
  });
}
