import type { Entry } from '../../state/entry-journal';
import type { Stored } from '../../values/stored';
import { detach } from '../../values/grouping';

import { groupIdOf, loadRow, saveRow, type Row } from './row';

/** Null stands for a row that is gone. */
export type RowChanges = Map<string, Row | null>;

/** Ends a table's name in the id of a further group's entry. No name has it. */
const GROUPS = '+';

/** The name of the table that an entry belongs to. */
export function tableNameOf(id: string): string {
  const name = id.slice(0, id.indexOf('/'));
  return name.endsWith(GROUPS) ? name.slice(0, -GROUPS.length) : name;
}

/**
 * The rows of the leaves, of one level with a stream, or of the back ends. They are all that a topology stores. A key
 * that several groups feed has a row for each: one leads, and each is an entry of its own, so a commit stays small.
 */
export class RowTable {
  private leading = new Map<string, Row>();
  /** By key and group id, in the order in which they were put there. */
  private further = new Map<string, Map<string, Row>>();
  private furtherCount = 0;
  /** By entry id. */
  private unsaved: RowChanges = new Map();
  private unsettled: RowChanges = new Map();

  /** The name has no slash, and starts the id of each of the table's entries. */
  constructor(readonly name: string) {}

  get keyCount(): number {
    return this.leading.size;
  }

  get size(): number {
    return this.leading.size + this.furtherCount;
  }

  get isSettled(): boolean {
    return this.unsettled.size === 0;
  }

  /** The leading row. */
  get(key: string): Row | undefined {
    return this.leading.get(key);
  }

  all(): Iterable<[string, Row]> {
    return this.leading;
  }

  furtherOf(key: string): ReadonlyMap<string, Row> | undefined {
    return this.further.get(key);
  }

  /** The leading row comes first. */
  rowsOf(key: string): Row[] {
    const row = this.leading.get(key);
    return row ? [row, ...(this.further.get(key)?.values() ?? [])] : [];
  }

  /** Takes the place of all the key's rows. */
  set(key: string, row: Row | null): void {
    this.further.get(key)?.forEach((_, group) => this.setFurther(key, group, null));
    this.setLeading(key, row);
  }

  setLeading(key: string, row: Row | null): void {
    const kept = detach(key);
    if (row) {
      this.leading.set(kept, row);
    } else {
      this.leading.delete(kept);
    }
    this.unsaved.set(this.idOf(kept), row);
    this.unsettled.set(kept, row);
  }

  setFurther(key: string, group: string, row: Row | null): void {
    const kept = detach(key);
    this.keepFurther(kept, group, row);
    this.unsaved.set(this.idOf(kept, group), row);
    this.unsettled.set(kept, this.leading.get(kept) ?? null);
  }

  /** Replaces each row for which `change` gives another. */
  rewrite(change: (row: Row) => Row): void {
    for (const [key, leading] of this.leading) {
      this.rowsOf(key).forEach((row) => {
        const changed = change(row);
        if (changed !== row && row === leading) {
          this.setLeading(key, changed);
        } else if (changed !== row) {
          this.setFurther(key, groupIdOf(row), changed);
        }
      });
    }
  }

  takeUnsettled(): RowChanges {
    const changes = this.unsettled;
    this.unsettled = new Map();
    for (const [key, row] of this.further.size > 0 ? changes : []) {
      if (row && this.further.has(key)) {
        changes.set(key, { ...row, groups: this.rowsOf(key) });
      }
    }
    return changes;
  }

  /** Takes over the rows of the table that this one replaces. */
  adopt(previous: RowTable): void {
    this.leading = previous.leading;
    this.further = previous.further;
    this.furtherCount = previous.furtherCount;
    this.unsaved = previous.unsaved;
    this.unsettled = new Map(this.leading);
  }

  /** The entries that remove the whole table from the store. */
  tombstones(): Entry[] {
    const ids = new Set([...Array.from(this.rowsById(), ([id]) => id), ...this.unsaved.keys()]);
    return Array.from(ids, (id) => [id, null]);
  }

  takeUnsaved(): Entry[] {
    const entries = Array.from(this.unsaved, ([id, row]): Entry => [id, row && saveRow(row)]);
    this.unsaved.clear();
    return entries;
  }

  *entries(): Generator<Entry> {
    for (const [id, row] of this.rowsById()) {
      yield [id, saveRow(row)];
    }
  }

  restore(id: string, state: Stored): void {
    const row = loadRow(state);
    const rest = id.slice(id.indexOf('/') + 1);
    if (id.startsWith(GROUPS, this.name.length)) {
      const [key, group] = JSON.parse(rest) as [string, string];
      this.keepFurther(key, group, row);
    } else {
      const key = detach(rest);
      this.leading.set(key, row);
      this.unsettled.set(key, row);
    }
  }

  private keepFurther(key: string, group: string, row: Row | null): void {
    const rows = this.further.get(key) ?? new Map<string, Row>();
    this.furtherCount -= Number(rows.delete(group));
    if (row) {
      rows.set(group, row);
      this.furtherCount += 1;
    }
    if (rows.size > 0) {
      this.further.set(key, rows);
    } else {
      this.further.delete(key);
    }
  }

  private *rowsById(): Generator<[string, Row]> {
    for (const [key, row] of this.leading) {
      yield [this.idOf(key), row];
    }
    for (const [key, rows] of this.further) {
      for (const [group, row] of rows) {
        yield [this.idOf(key, group), row];
      }
    }
  }

  private idOf(key: string, group?: string): string {
    return group === undefined ? `${this.name}/${key}` : `${this.name}${GROUPS}/${JSON.stringify([key, group])}`;
  }
}
