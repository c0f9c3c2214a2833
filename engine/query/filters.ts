import type { Events } from '../batch/events';
import { takesAll, type Filter } from '../model/query/parts';
import type { ResultSearch } from '../results/search';
import { fieldReader, isFields, type FieldReader } from '../values/fields';
import { scalarText } from '../values/grouping';
import { stringifyJson } from '../values/json';
import type { Fields, Value } from '../values/value';

import { isActive, textTestOf } from './matching';
import { checkFields, type Shape } from './shape';

/** A value as a label, a variable and a filter spell it. */
export function textOf(value: Value | undefined): string {
  if (typeof value === 'string') {
    return value;
  }
  return Array.isArray(value) || isFields(value) ? stringifyJson(value) : scalarText(value);
}

export function chooser(choice: readonly string[]): (text: string) => boolean {
  const chosen = new Set(choice);
  return takesAll(choice) ? () => true : (text) => chosen.has(text);
}

interface Test {
  field: string;
  read: FieldReader;
  passes(value: Value | undefined): boolean;
}

function testOf(filter: Filter): Test {
  const passes = textTestOf(filter);
  return { field: filter.field, read: fieldReader(filter.field), passes: (value) => passes(textOf(value)) };
}

function passing(tests: readonly Test[], events: Events, rows: Int32Array): Int32Array {
  return tests.reduce((left, { field, passes }) => {
    const column = left.length > 0 ? events.column(field) : undefined;
    return left.filter((row) => passes(column?.value(row)));
  }, rows);
}

/**
 * A query's filters. Those on the group say the same of every part of a result, so they apply before parts are
 * joined. Those on values must wait for the whole. `data` is read only if there is something to test.
 */
export class Filters {
  private readonly onGroup: readonly Test[];
  private readonly onValues: readonly Test[];
  private readonly groupSearch: ResultSearch | undefined;
  private readonly valueSearch: ResultSearch | undefined;

  constructor(filters: readonly Filter[], shape: Shape, search?: ResultSearch) {
    this.groupSearch = search?.isOnGroup ? search : undefined;
    this.valueSearch = search?.isOnGroup ? undefined : search;
    const active = filters.filter(isActive);
    const isOnGroup = ({ field }: Filter): boolean => shape.groupBy.includes(field);
    checkFields(
      shape,
      active.map(({ field }) => field)
    );
    this.onGroup = active.filter(isOnGroup).map(testOf);
    this.onValues = active.filter((filter) => !isOnGroup(filter)).map(testOf);
  }

  get fields(): string[] {
    const searched = (this.groupSearch ?? this.valueSearch)?.groupBy ?? [];
    return [...[...this.onGroup, ...this.onValues].map(({ field }) => field), ...searched];
  }

  get testGroups(): boolean {
    return this.onGroup.length > 0 || this.groupSearch !== undefined;
  }

  get testValues(): boolean {
    return this.onValues.length > 0 || this.valueSearch !== undefined;
  }

  passingGroup(events: Events, rows: Int32Array): Int32Array {
    return passing(this.onGroup, events, this.groupSearch?.passing(events, rows) ?? rows);
  }

  passingValues(events: Events, rows: Int32Array): Int32Array {
    return passing(this.onValues, events, this.valueSearch?.passing(events, rows) ?? rows);
  }

  passing(events: Events, rows: Int32Array): Int32Array {
    return this.passingValues(events, this.passingGroup(events, rows));
  }

  passesGroup(result: { data: Fields }): boolean {
    return (
      this.onGroup.every(({ read, passes }) => passes(read(result.data))) && (this.groupSearch?.passes(result) ?? true)
    );
  }

  /** With `known`, filters on other fields pass. */
  mayPassGroup(valueOf: (field: string) => Value | undefined, known?: readonly string[]): boolean {
    const { groupSearch: search } = this;
    const isUnknown = (field: string): boolean => known?.includes(field) === false;
    return (
      this.onGroup.every(({ field, passes }) => isUnknown(field) || passes(valueOf(field))) &&
      (!search || search.groupBy.some(isUnknown) || search.passesGroup(valueOf))
    );
  }

  passesValues(result: { data: Fields }): boolean {
    return (
      this.onValues.every(({ read, passes }) => passes(read(result.data))) && (this.valueSearch?.passes(result) ?? true)
    );
  }

  passes(result: { data: Fields }): boolean {
    return this.passesGroup(result) && this.passesValues(result);
  }
}
