import { isFields, setField } from '../values/fields';
import type { Fields } from '../values/value';

/** The values that an aggregate's results had at one time: the id of each, by its name then. */
export type Layout = ReadonlyArray<readonly [name: string, id: string]>;

type Renames = ReadonlyMap<string, string>;

/** One of the streams that a stream reads. `makers` are the state ids that its results' keys may begin with. */
interface SourceValues {
  leg: string;
  makers: readonly string[];
  values: RenamedValues;
}

/**
 * Gives an aggregate's earlier results the names that their values have today. A result has every value of its time,
 * so the names that it has tell its layout.
 */
export class RenamedValues {
  static readonly NONE = new RenamedValues([], []);

  private readonly names: readonly string[];
  private readonly bySignature = new Map<string, Renames>();
  /** The current name for each former one. */
  private readonly latest = new Map<string, string>();

  /**
   * For a stream's input. Each result is renamed as in its own source. `streams` are entries for those that `meta.stream`
   * may name, so that a condition on it follows their renames as it does those of values.
   */
  static joined(sources: readonly SourceValues[], streams: Layout): RenamedValues {
    const [first, ...others] = sources;
    if (others.length + streams.length === 0) {
      return first?.values ?? RenamedValues.NONE;
    }
    const names = new Map<string, string>();
    for (const { leg, values } of sources.toSorted((one, other) =>
      one.leg.localeCompare(other.leg, 'en', { numeric: true })
    )) {
      values.today.forEach(([name, id]) => names.set((names.get(id) ?? name) === name ? id : id + leg, name));
    }
    // Where two have one name, the last counts. That is the oldest source's, so that adding one changes nothing.
    const today = Array.from(names, ([id, name]) => [name, id] as const).reverse();
    return new RenamedValues([...today, ...streams], [], [], sources);
  }

  /** `past` is newest first. `foreign`: fields that are no longer the aggregate's values, whatever they were. */
  constructor(
    readonly today: Layout,
    private readonly past: readonly Layout[],
    private readonly foreign: readonly string[] = [],
    private readonly sources: readonly SourceValues[] = []
  ) {
    const layouts = [today, ...past];
    this.names = [...new Set(layouts.flat().map(([name]) => name))].filter((name) => !foreign.includes(name));
    for (const layout of layouts.toReversed()) {
      const renames = this.renamesOf(layout);
      this.bySignature.set(this.signatureOf(Object.fromEntries(layout)), renames);
      renames.forEach((name, former) => this.latest.set(former, name));
    }
    sources.forEach(({ values }) => values.latest.forEach((name, former) => this.latest.set(former, name)));
  }

  get isEmpty(): boolean {
    return this.latest.size === 0;
  }

  formerNamesOf(name: string): string[] {
    return [...this.latest].flatMap(([former, current]) => (current === name ? former : []));
  }

  /** The new names that have been given since `earlier`, by the old ones. */
  since(earlier: RenamedValues): Renames {
    return this.renamesOf(earlier.today);
  }

  /** Whether it renames anything that `earlier` left alone, which may have been of another aggregate. */
  renamesMoreThan(earlier: RenamedValues): boolean {
    return this.since(earlier).size > 0 || [...this.latest].some(([then, now]) => earlier.latest.get(then) !== now);
  }

  /** What is left once a later function has set these fields, and so made them its own. */
  without(fields: readonly string[] = []): RenamedValues {
    const isAffected = fields.some((field) => this.names.includes(field) || this.latest.has(field));
    const sources = this.sources.map((source) => ({ ...source, values: source.values.without(fields) }));
    return isAffected ? new RenamedValues(this.today, this.past, [...this.foreign, ...fields], sources) : this;
  }

  /** A result that has today's names is returned as it is. Its `meta` tells which source it is of. */
  apply(data: Fields, meta = data.meta): Fields {
    if (this.sources.length > 0 && !this.isEmpty) {
      const key = isFields(meta) ? String(meta.key ?? meta.id) : '';
      const source = this.sources.find(({ makers }) => makers.some((stateId) => key.startsWith(stateId)));
      return source?.values.apply(data, meta) ?? data;
    }
    const renames = this.isEmpty ? undefined : (this.bySignature.get(this.signatureOf(data)) ?? this.guessFor(data));
    if (!renames?.size) {
      return data;
    }
    // A removed value gives way to one that has taken its name.
    const taken = new Set(renames.values());
    const current: Fields = {};
    Object.entries(data)
      .filter(([field]) => renames.has(field) || !taken.has(field))
      .forEach(([field, value]) => setField(current, renames.get(field) ?? field, value));
    return current;
  }

  /** Today's names, by those that the values had in a layout. */
  renamesOf(layout: Layout): Renames {
    const namesById = new Map(this.today.map(([name, id]) => [id, name]));
    const pairs = layout.map(([name, id]) => [name, namesById.get(id) ?? name] as const);
    return new Map(pairs.filter(([then, now]) => then !== now && !this.foreign.includes(then)));
  }

  private signatureOf(data: Fields): string {
    return this.names.map((name) => Number(Object.hasOwn(data, name))).join('');
  }

  /** For a layout that is not known, such as one that format 1 stored, or a mended result's. */
  private guessFor(data: Fields): Renames {
    return new Map([...this.latest].filter(([then, now]) => Object.hasOwn(data, then) && !Object.hasOwn(data, now)));
  }
}
