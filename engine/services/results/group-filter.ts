import type { ResultRows } from '../../results/block/block';
import type { ResultSearch } from '../../results/search';
import { fieldReader, type FieldReader } from '../../values/fields';
import { canonicalJson } from '../../values/grouping';
import type { Fields } from '../../values/value';

/** Passes the results whose fields have certain values, and that the search finds. */
export class GroupFilter {
  private readonly wanted: ReadonlyArray<{ field: string; read: FieldReader; text: string }>;

  constructor(
    group: Fields = {},
    private readonly search?: ResultSearch
  ) {
    this.wanted = Object.entries(group).map(([field, value]) => ({
      field,
      read: fieldReader(field),
      text: canonicalJson(value),
    }));
  }

  passes(result: { data: Fields }): boolean {
    return (
      this.wanted.every(({ read, text }) => canonicalJson(read(result.data)) === text) &&
      (this.search?.passes(result) ?? true)
    );
  }

  passing({ block, rows }: ResultRows): Int32Array {
    const inGroup = this.wanted.reduce((left, { field, text }) => {
      return left.filter((row) => canonicalJson(block.column(field).value(row)) === text);
    }, rows);
    return this.search?.passing(block, inGroup) ?? inGroup;
  }

  /** The rows whose wholes may pass. A part tells that only by the fields of its group. */
  candidates({ block, rows }: ResultRows): Int32Array {
    const { parts } = block;
    // With no groups the search reads values, which only a whole has. A whole has the key of its first part.
    const search = parts && this.search?.groupBy.length === 0 ? undefined : this.search;
    return this.wanted.reduce(
      (left, { field, text }) => {
        return left.filter(
          (row) =>
            (parts?.has(row) && !parts.recipe(row).groupBy.includes(field)) ||
            canonicalJson(block.column(field).value(row)) === text
        );
      },
      search?.passing(block, rows) ?? rows
    );
  }
}
