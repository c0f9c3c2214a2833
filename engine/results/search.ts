import type { Events } from '../batch/events';
import { fieldReader, isFields } from '../values/fields';
import { scalarText } from '../values/grouping';
import { containing } from '../values/search';
import type { Fields, Value } from '../values/value';

import { startMsOf } from './result-key';

/** What JSON may spell otherwise than it reads: an escape, a letter with its accent apart, or an exponent. */
const MAY_READ_OTHERWISE = /[^ -[\]-~]|\d[eE][+-]?\d+\s*[,\]}]/;

/**
 * Passes the results that have a text in a group value, in any letter case, or have it as their `meta.key`. Results
 * with no groups are searched in all their values.
 */
export class ResultSearch {
  /** It says the same of every part of a whole. */
  readonly isOnGroup: boolean;
  private readonly pattern: RegExp;
  private readonly key: string | undefined;

  private constructor(
    readonly text: string,
    readonly groupBy: readonly string[]
  ) {
    this.pattern = containing(scalarText(text));
    this.key = /-\d+_/.test(text) && startMsOf(text) !== undefined ? text : undefined;
    this.isOnGroup = groupBy.length > 0 && this.key === undefined;
  }

  /** Undefined if there is nothing to search for. */
  static of(text: string | undefined, groupBy: readonly string[]): ResultSearch | undefined {
    return text?.trim() ? new ResultSearch(text.trim(), groupBy) : undefined;
  }

  passes({ data }: { data: Fields }): boolean {
    const { meta, ...values } = data;
    const key = isFields(meta) ? meta.key : undefined;
    if (key !== undefined && key === this.key) {
      return true;
    }
    return this.groupBy.length > 0
      ? this.passesGroup((field) => fieldReader(field)(data))
      : this.holds(key === undefined ? data : values);
  }

  passesGroup(valueOf: (field: string) => Value | undefined): boolean {
    return this.groupBy.some((field) => this.holds(valueOf(field)));
  }

  /** Group values come from their columns, and of the rest only JSON that may hold the text is parsed. */
  passing(events: Events, rows: Int32Array): Int32Array {
    const columns = rows.length > 0 ? this.groupBy.map((field) => events.column(field)) : [];
    return rows.filter(
      (row) =>
        columns.some((column) => this.holds(column.value(row))) ||
        (!this.isOnGroup && this.mayBeIn(events.json(row)) && this.passes({ data: events.data(row) }))
    );
  }

  private mayBeIn(json: string): boolean {
    return this.pattern.test(json) || (this.groupBy.length === 0 && MAY_READ_OTHERWISE.test(json));
  }

  private holds(value: Value | undefined): boolean {
    return Array.isArray(value) || isFields(value)
      ? Object.values(value).some((inner) => this.holds(inner))
      : this.pattern.test(scalarText(value));
  }
}
