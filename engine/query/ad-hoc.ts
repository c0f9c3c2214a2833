import type { Notice } from '../model/query/frames';
import type { Filter } from '../model/query/parts';

import { isActive, textTestOf } from './matching';

/** Whether a row or a series passes. A field that is not given is not tested. */
export type LabelTest = (labels: Readonly<Record<string, string>>) => boolean;

/**
 * A dashboard's filters. They reach every panel, whatever it shows, so a query takes those whose fields it has, and
 * each of the others becomes a notice.
 */
export class AdHocFilters {
  private readonly filters: readonly Filter[];
  private readonly applied = new Set<string>();
  /** By field, the named parts of the answer that lack it. */
  private readonly lacking = new Map<string, string[]>();

  constructor(filters: readonly Filter[]) {
    this.filters = filters.filter(isActive);
  }

  get fields(): string[] {
    return [...new Set(this.filters.map(({ field }) => field))];
  }

  /** Those on these fields, which the caller must apply. `part` names it if it makes only a part of the answer. */
  take(fields: readonly string[], part?: string): Filter[] {
    for (const field of this.fields) {
      if (fields.includes(field)) {
        this.applied.add(field);
      } else if (part !== undefined) {
        this.lacking.set(field, [...(this.lacking.get(field) ?? []), part]);
      }
    }
    return this.filters.filter(({ field }) => fields.includes(field));
  }

  notices(): Notice[] {
    return this.fields.flatMap((field) => {
      const parts = this.lacking.get(field);
      const text = this.applied.has(field)
        ? parts && `The filter on "${field}" is not applied to what has no such field: ${parts.join(', ')}.`
        : `The filter on "${field}" is not applied: this query has no such field.`;
      return text === undefined ? [] : { severity: 'warning', text };
    });
  }
}

export function labelTestOf(filters: readonly Filter[]): LabelTest {
  const tests = filters.map((filter) => ({ field: filter.field, passes: textTestOf(filter) }));
  return (labels) => tests.every(({ field, passes }) => !Object.hasOwn(labels, field) || passes(labels[field] ?? ''));
}
