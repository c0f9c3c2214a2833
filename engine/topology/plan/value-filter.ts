import type { Events } from '../../batch/events';
import type { KpiDefinition } from '../../model/definition/topology';
import { fieldReader, isFields, type FieldReader } from '../../values/fields';
import { scalarText } from '../../values/grouping';
import type { IsMissing } from '../../values/missing';
import { asNumeric, numberText } from '../../values/numbers';
import type { Fields, Value } from '../../values/value';

type Matches = KpiDefinition['ignoreValues'];
type Listed = string | number | boolean | null;

/** The values that are listed for one field. A listed number matches however that number is written. */
class ValueSet {
  readonly listed: readonly string[];
  private readonly read: FieldReader;
  private readonly texts: Set<string>;
  private readonly numbers: Set<number | string>;
  private readonly holdsMissing: boolean;

  constructor(
    readonly field: string,
    values: readonly Listed[],
    private readonly isMissing: IsMissing
  ) {
    this.listed = [...new Set(values.map(scalarText))].sort();
    this.read = fieldReader(field);
    this.texts = new Set(values.filter((value) => typeof value !== 'number' && value !== null).map(String));
    this.numbers = new Set(values.filter((value) => typeof value === 'number').flatMap((n) => [n, numberText(n)]));
    this.holdsMissing = values.includes(null);
  }

  matches(data: Fields): boolean {
    return this.matchesValue(this.read(data));
  }

  matchesValue(value: Value | undefined): boolean {
    return Array.isArray(value) ? value.some((item) => this.holds(item)) : this.holds(value);
  }

  private holds(value: Value | undefined): boolean {
    if (Array.isArray(value) || isFields(value)) {
      return false;
    }
    const number = this.numbers.size > 0 ? asNumeric(value) : undefined;
    return (
      (number !== undefined && this.numbers.has(typeof number === 'number' ? number : numberText(number))) ||
      (this.texts.size > 0 && this.texts.has(scalarText(value))) ||
      (this.holdsMissing && this.isMissing(value))
    );
  }
}

interface Test {
  set: ValueSet;
  mustMatch: boolean;
}

/** A KPI's `ignoreValues` and `allowValues`. */
export class ValueFilter {
  private readonly ignored: ValueSet[];
  private readonly allowed: ValueSet[];
  /** Those of the KPI's own field, and those of the others. */
  private readonly ownTests: Test[];
  private readonly otherTests: Test[];

  /** The fields `elsewhere` are tested on the reports of a level's stream, and not on the leaves. */
  constructor({ field, ignoreValues, allowValues }: KpiDefinition, isMissing: IsMissing, elsewhere: readonly string[]) {
    this.ignored = setsByField(ignoreValues, field, isMissing);
    this.allowed = setsByField(allowValues, field, isMissing);
    const tests = [
      ...this.ignored.map((set) => ({ set, mustMatch: false })),
      ...this.allowed.map((set) => ({ set, mustMatch: true })),
    ];
    this.ownTests = tests.filter(({ set }) => set.field === field);
    this.otherTests = tests.filter(({ set }) => set.field !== field && !elsewhere.includes(set.field));
  }

  /** Equal for two KPIs that treat this field alike. */
  rulesFor(name: string): string {
    return JSON.stringify([this.ignored, this.allowed].map((sets) => sets.find(({ field }) => field === name)?.listed));
  }

  get fields(): string[] {
    return [...this.ignored, ...this.allowed].map(({ field }) => field);
  }

  /** Leaves out the rows in which another field says that they are none of this KPI's business. */
  withoutUnrelated(events: Events, rows: Int32Array): Int32Array {
    return passing(this.otherTests, events, rows);
  }

  /** Leaves out the rows in which the KPI's own field holds a value that stands for none. */
  withoutIgnored(events: Events, rows: Int32Array, exempt?: ReadonlySet<number>): Int32Array {
    return passing(this.ownTests, events, rows, exempt);
  }

  /** Whether one whole result passes both. */
  keeps(data: Fields): boolean {
    return [...this.otherTests, ...this.ownTests].every(({ set, mustMatch }) => set.matches(data) === mustMatch);
  }

  /** Tests some of the fields alone. */
  drops(data: Fields, concerns: (field: string) => boolean): boolean {
    return (
      this.ignored.some((set) => concerns(set.field) && set.matches(data)) ||
      this.allowed.some((set) => concerns(set.field) && !set.matches(data))
    );
  }
}

/** Gives `rows` itself if there is nothing to test. */
function passing(tests: readonly Test[], events: Events, rows: Int32Array, exempt?: ReadonlySet<number>): Int32Array {
  return tests.reduce((left, { set, mustMatch }) => {
    const column = events.column(set.field);
    const passed = new Int32Array(left.length);
    let count = 0;
    for (let at = 0; at < left.length; at++) {
      const row = (passed[count] = left[at] as number);
      count += Number(set.matchesValue(column.value(row)) === mustMatch || exempt?.has(row) === true);
    }
    return passed.subarray(0, count);
  }, rows);
}

function setsByField(matches: Matches, ownField: string | undefined, isMissing: IsMissing): ValueSet[] {
  const listed = new Map<string, Listed[]>();
  for (const match of matches) {
    const { field, value } = typeof match === 'object' ? match : { field: ownField ?? '', value: match };
    listed.set(field, [...(listed.get(field) ?? []), value]);
  }
  return [...listed].map(([field, values]) => new ValueSet(field, values, isMissing));
}
