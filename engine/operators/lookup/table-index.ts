import { Column } from '../../batch/column';
import type { FunctionSettings } from '../../model/definition/functions';
import { didYouMean } from '../../model/suggest';
import { KeyIndex, NO_KEY } from '../../state/key-index';
import { Keys } from '../../state/keys';
import { asRejection } from '../../values/errors';
import { quoteFields } from '../../values/expect';
import { fieldReader } from '../../values/fields';
import { canonicalJson, Grouping } from '../../values/grouping';
import { stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';

type Settings = FunctionSettings['lookup'];

export const NO_ENTRY = -1;

/** The fields that a lookup wants of a table, as an entry for each key. */
export class TableIndex {
  /** Why the table cannot serve this lookup, if it cannot. */
  readonly fault: string | undefined;
  /** One for each wanted field, by entry. */
  readonly columns: readonly Column[];
  readonly entries: Fields[] = [];
  private readonly texts: string[] = [];
  private readonly byKey = new KeyIndex();

  constructor(settings: Settings, rows: readonly Fields[]) {
    this.fault = missingColumn(settings, rows) ?? this.addRows(settings, rows);
    this.columns = settings.fields.map((field) => {
      const column = new Column(this.entries.length);
      column.boxes = this.entries.map(() => null);
      this.entries.forEach((entry, index) => column.set(index, entry[field]));
      return column;
    });
  }

  find(keys: Keys, row: number): number {
    const handle = this.byKey.find(keys, row);
    return handle === NO_KEY ? NO_ENTRY : this.byKey.valueAt(handle);
  }

  /** NO_ENTRY has no fields. */
  jsonOf(entry: number): string {
    return entry === NO_ENTRY ? '{}' : (this.texts[entry] ??= stringifyJson(this.entries[entry] as Fields));
  }

  /** Returns the first fault. */
  private addRows({ table, by, fields }: Settings, rows: readonly Fields[]): string | undefined {
    const readers = fields.map((name) => ({ name, read: fieldReader(name) }));
    const grouping = new Grouping(by);
    const keys = new Keys(grouping);
    for (const row of rows) {
      try {
        keys.set(grouping.keyOf(row));
      } catch (error) {
        return `a row of the table "${table}" cannot be found by its key: ${asRejection(error).message}`;
      }
      const wanted = Object.fromEntries(readers.map(({ name, read }) => [name, read(row) ?? null]));
      const earlier = this.find(keys, 0);
      if (earlier === NO_ENTRY) {
        this.byKey.add(keys, 0, this.entries.push(wanted) - 1);
      } else if (canonicalJson(this.entries[earlier]) === canonicalJson(wanted)) {
        this.entries[earlier] = wanted;
      } else {
        return `the table "${table}" has rows that disagree where ${quoteFields(by, row)}`;
      }
    }
    return undefined;
  }
}

function missingColumn({ table, by, fields }: Settings, rows: readonly Fields[]): string | undefined {
  const [first] = rows;
  const absent = [...by, ...fields].find((name) => {
    const read = fieldReader(name);
    return rows.every((row) => read(row) === undefined);
  });
  return first && absent
    ? `the table "${table}" has no column "${absent}"${didYouMean(absent, Object.keys(first))}`
    : undefined;
}
