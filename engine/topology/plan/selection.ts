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
    const value = this.read(data);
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

/** A KPI's `ignoreValues` and `allowValues`. */
export class Selection {
  private readonly ignored: ValueSet[];
  private readonly allowed: ValueSet[];
  private readonly field: string | undefined;

  /** The fields `elsewhere` are tested on the rows of a level's stream, and not on the leaves. */
  constructor(
    { field, ignoreValues, allowValues }: KpiDefinition,
    isMissing: IsMissing,
    private readonly elsewhere: readonly string[]
  ) {
    this.field = field;
    this.ignored = setsByField(ignoreValues, field, isMissing);
    this.allowed = setsByField(allowValues, field, isMissing);
  }

  /** Equal for two KPIs that treat this field alike. */
  rulesFor(name: string): string {
    return JSON.stringify([this.ignored, this.allowed].map((sets) => sets.find(({ field }) => field === name)?.listed));
  }

  get fields(): string[] {
    return [...this.ignored, ...this.allowed].map(({ field }) => field);
  }

  /** Whether the KPI's own field holds a value that stands for no reading. */
  dropsValue(data: Fields): boolean {
    return this.drops(data, (field) => field === this.field);
  }

  /** Whether another field says that the leaf is none of this KPI's business. */
  dropsLeaf(data: Fields): boolean {
    return this.drops(data, (field) => field !== this.field && !this.elsewhere.includes(field));
  }

  /** Tests some of the fields alone. */
  drops(data: Fields, concerns: (field: string) => boolean): boolean {
    return (
      this.ignored.some((set) => concerns(set.field) && set.matches(data)) ||
      this.allowed.some((set) => concerns(set.field) && !set.matches(data))
    );
  }
}

function setsByField(matches: Matches, ownField: string | undefined, isMissing: IsMissing): ValueSet[] {
  const listed = new Map<string, Listed[]>();
  for (const match of matches) {
    const { field, value } = typeof match === 'object' ? match : { field: ownField ?? '', value: match };
    listed.set(field, [...(listed.get(field) ?? []), value]);
  }
  return [...listed].map(([field, values]) => new ValueSet(field, values, isMissing));
}
