import type { ResultRows } from '../../results/block/block';
import { fieldReader, type FieldReader } from '../../values/fields';
import { canonicalJson } from '../../values/grouping';
import type { Fields } from '../../values/value';

/** Passes the results whose fields have certain values. */
export class GroupFilter {
  private readonly wanted: ReadonlyArray<{ field: string; read: FieldReader; text: string }>;

  constructor(group: Fields = {}) {
    this.wanted = Object.entries(group).map(([field, value]) => ({
      field,
      read: fieldReader(field),
      text: canonicalJson(value),
    }));
  }

  passes(result: { data: Fields }): boolean {
    return this.wanted.every(({ read, text }) => canonicalJson(read(result.data)) === text);
  }

  passing({ block, rows }: ResultRows): Int32Array {
    return this.wanted.reduce((left, { field, text }) => {
      return left.filter((row) => canonicalJson(block.column(field).value(row)) === text);
    }, rows);
  }

  /** The rows whose wholes may pass. A part tells that only by the fields of its group. */
  candidates({ block, rows }: ResultRows): Int32Array {
    const { parts } = block;
    return this.wanted.reduce((left, { field, text }) => {
      return left.filter(
        (row) =>
          (parts?.has(row) && !parts.recipe(row).groupBy.includes(field)) ||
          canonicalJson(block.column(field).value(row)) === text
      );
    }, rows);
  }
}
