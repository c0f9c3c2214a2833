import type { AggregateDefinition } from '../../model/definition/aggregate';
import type { FunctionDefinition } from '../../model/definition/functions';
import { traitsOf } from '../../model/definition/operations';
import type { StreamDefinition } from '../../model/definition/stream';
import { compileMap } from '../../operators/map/map';
import type { RenamedValues } from '../../results/renamed-values';
import { missingTest } from '../../values/missing';

export interface FeedSetup {
  streams: readonly StreamDefinition[];
  streamIdOf(stream: string): string;
  renamedValuesOf(stream: string): RenamedValues;
}

/** What a field of an aggregate's result is worked out from. */
export interface Derivation {
  groupFields: readonly string[];
  readsValues: boolean;
  /** It is a sum or a count, so that its value over several groups is the sum of theirs. */
  isAdditive?: boolean;
}

const CONSTANT: Derivation = { groupFields: [], readsValues: false };

/** A stream, as the table of reports that it feeds sees it. */
export class Feed {
  readonly renamedValues: RenamedValues;
  /** The id of the stream in which its results are made. */
  readonly origin: string;
  /** The aggregate that makes them, if its groups may be finer than the key. */
  readonly finerAggregate: { stream: string; name: string } | undefined;
  private readonly derivations = new Map<string, Derivation>();

  constructor(
    readonly stream: string,
    readonly keyFields: readonly string[],
    /** The fields that name parents, and labels. */
    readonly placingFields: readonly string[],
    setup: FeedSetup
  ) {
    const steps = stepsUpTo(stream, setup.streams);
    const makerAt = steps.findLastIndex(([, { aggregate, window, script }]) => aggregate ?? window ?? script);
    const [madeIn = stream, maker] = steps[makerAt] ?? [];
    this.renamedValues = setup.renamedValuesOf(stream);
    this.origin = setup.streamIdOf(madeIn);
    if (maker?.aggregate) {
      const isFiner = maker.aggregate.groupBy.some((field) => !keyFields.includes(field));
      this.finerAggregate = isFiner ? { stream: madeIn, name: maker.name } : undefined;
      this.derive(
        maker.aggregate,
        steps.slice(makerAt + 1).map(([, step]) => step)
      );
    }
  }

  derivationOf(field: string): Derivation {
    return this.derivations.get(field) ?? this.derivations.get(field.split('.')[0] as string) ?? CONSTANT;
  }

  private derive({ groupBy, values }: AggregateDefinition, later: readonly FunctionDefinition[]): void {
    const set = (field: string, derivation: Derivation): unknown =>
      this.derivations.set(field, this.keyFields.includes(field) ? CONSTANT : derivation);
    const from = (reads: readonly string[]): Derivation => {
      const all = reads.map((read) => this.derivationOf(read));
      const groupFields = [...new Set(all.flatMap((each) => each.groupFields))];
      return { groupFields, readsValues: all.some((each) => each.readsValues) };
    };
    groupBy.forEach((field) => set(field, { groupFields: [field], readsValues: false }));
    set('meta', { groupFields: [], readsValues: true });
    for (const [name, { op }] of Object.entries(values)) {
      set(name, {
        groupFields: [],
        readsValues: true,
        isAdditive: op !== undefined && traitsOf(op).combinesBy === 'sum',
      });
    }
    for (const { map = {}, lookup } of later) {
      for (const [field, source] of Object.entries(map)) {
        set(field, from(compileMap({ [field]: source }, missingTest([])).reads));
      }
      const by = from(lookup?.by ?? []);
      // A report that one group's values found need not be the report that the combined values would find.
      lookup?.fields.forEach((field) => set(field, by.readsValues ? { ...by, groupFields: groupBy } : by));
    }
  }
}

/** The functions that lead to a stream's results, each with the name of its own stream. */
function stepsUpTo(
  name: string | undefined,
  streams: readonly StreamDefinition[]
): Array<[string, FunctionDefinition]> {
  const stream = streams.find((each) => each.name === name);
  const own = stream?.functions.map((step): [string, FunctionDefinition] => [stream.name, step]);
  return own ? [...stepsUpTo(stream?.from, streams), ...own] : [];
}
