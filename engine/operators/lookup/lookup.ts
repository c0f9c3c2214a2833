import type { Batch } from '../../batch/batch';
import { type Outcome, rowByRow } from '../row-by-row';
import type { Item } from '../../batch/item';
import type { FunctionSettings } from '../../model/definition/functions';
import { didYouMean } from '../../model/suggest';
import { Rejection, asRejection } from '../../values/errors';
import { stepAppender } from '../../results/recipe';
import { fieldReader } from '../../values/fields';
import { Grouping, canonicalJson } from '../../values/grouping';
import type { Fields } from '../../values/value';

import { quoteFields } from '../filter/conditions';
import type { Output, PlainFunction, Setup } from '../operator';
import { protectMeta } from '../map/map';

/** The wanted fields by key, or why the table cannot serve this lookup. */
type Index = Map<string, Fields> | string;

export class Lookup implements PlainFunction {
  readonly reads: readonly string[];
  readonly sets: readonly string[];
  private readonly grouping: Grouping;
  private readonly indexes = new WeakMap<readonly Fields[], Index>();
  private readonly withStep = stepAppender('lookup');

  constructor(
    private readonly definition: FunctionSettings['lookup'],
    private readonly setup: Setup
  ) {
    protectMeta(definition.fields, setup);
    this.reads = definition.by;
    this.sets = definition.fields;
    this.grouping = new Grouping(definition.by);
  }

  process(batch: Batch, out: Output): void {
    rowByRow(batch, out, (item) => this.take(item));
  }

  private take(item: Item): Outcome {
    const { table, by, optional } = this.definition;
    const rows = this.setup.tables.get(table);
    const index = rows ? this.indexOf(rows) : `the table "${table}" has not been uploaded`;
    if (typeof index === 'string') {
      throw new Rejection(index);
    }
    const found = index.get(this.grouping.keyOf(item.data));
    if (!found && !optional) {
      throw new Rejection(this.reasonQuoting(by, item.data));
    }
    item.data = { ...item.data, ...found };
    item.part &&= {
      ...item.part,
      recipe: this.withStep(item.part.recipe),
      lookedUp: [...item.part.lookedUp, found ?? {}],
    };
    return 'passed';
  }

  reasonQuoting(quoted: readonly string[], data: Fields): string {
    const { table, by } = this.definition;
    const rows = this.setup.tables.get(table);
    if (!rows || typeof this.indexOf(rows) === 'string') {
      return `the table "${table}" ${rows ? 'does not fit this lookup' : 'has not been uploaded'}`;
    }
    const row = quoted.length === by.length ? `where ${quoteFields(by, data)}` : 'for this event';
    return `the table "${table}" has no row ${row}`;
  }

  faultIn(table: string, rows: readonly Fields[]): string | undefined {
    const index = table === this.definition.table ? this.indexOf(rows) : undefined;
    return typeof index === 'string' ? index : undefined;
  }

  private indexOf(rows: readonly Fields[]): Index {
    let index = this.indexes.get(rows);
    if (index === undefined) {
      index = this.missingColumn(rows) ?? this.buildIndex(rows);
      this.indexes.set(rows, index);
    }
    return index;
  }

  private missingColumn(rows: readonly Fields[]): string | undefined {
    const [first] = rows;
    const absent = [...this.reads, ...this.sets].find((name) => {
      const read = fieldReader(name);
      return rows.every((row) => read(row) === undefined);
    });
    return first && absent
      ? `the table "${this.definition.table}" has no column "${absent}"${didYouMean(absent, Object.keys(first))}`
      : undefined;
  }

  private buildIndex(rows: readonly Fields[]): Index {
    const { table, by, fields } = this.definition;
    const readers = fields.map((name) => ({ name, read: fieldReader(name) }));
    const index = new Map<string, Fields>();
    for (const row of rows) {
      const wanted = Object.fromEntries(readers.map(({ name, read }) => [name, read(row) ?? null]));
      const key = this.keyOfRow(row);
      if (key instanceof Rejection) {
        return `a row of the table "${table}" cannot be found by its key: ${key.message}`;
      }
      const earlier = index.get(key);
      if (earlier && canonicalJson(earlier) !== canonicalJson(wanted)) {
        return `the table "${table}" has rows that disagree where ${quoteFields(by, row)}`;
      }
      index.set(key, wanted);
    }
    return index;
  }

  private keyOfRow(row: Fields): string | Rejection {
    try {
      return this.grouping.keyOf(row);
    } catch (error) {
      return asRejection(error);
    }
  }
}
