export interface Sortable<Row> {
  id: string;
  /** Makes it sortable: by this value with `sortRows`, or by the engine. */
  sortBy?: ((row: Row) => string | number | null) | 'engine';
}

/** A sort is a column's id, with a leading "-" if it descends: as the engine takes it, and as the URL holds it. */
export function parseSort(sort: string): { id: string; descending: boolean } {
  const descending = sort.startsWith('-');
  return { id: descending ? sort.slice(1) : sort, descending };
}

const collator = new Intl.Collator('en', { numeric: true });

/** Sorts a list that is held whole. Rows with no value come last in either direction. */
export function sortRows<Row>(rows: readonly Row[], columns: ReadonlyArray<Sortable<Row>>, sort: string): Row[] {
  const { id, descending } = parseSort(sort);
  const sortBy = columns.find((column) => column.id === id)?.sortBy;
  if (typeof sortBy !== 'function') {
    return [...rows];
  }
  return [...rows].sort((first, second) => {
    const [a, b] = [sortBy(first), sortBy(second)];
    if (a === null || b === null) {
      return Number(a === null) - Number(b === null);
    }
    const order = typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(String(a), String(b));
    return descending ? -order : order;
  });
}
