import type { Inputs, Operands } from '../../accumulators/measures';
import { withRows } from '../../batch/batch';
import { Faults } from '../../batch/faults';
import type { Dialect } from '../../expressions/compile';
import { traitsOf } from '../../model/definition/operations';
import { type KpiDefinition, PARENT_PREFIX } from '../../model/definition/topology';
import type { ValuesDefinition } from '../../model/definition/values';
import { DefinitionFault } from '../../values/errors';
import { type FieldReader, fieldReader, setField } from '../../values/fields';
import { canonicalJson } from '../../values/grouping';
import { isAlwaysMissing, type IsMissing } from '../../values/missing';
import { unlessRejected } from '../../values/unless-rejected';
import type { Fields } from '../../values/value';

import {
  AggregateKpi,
  type KpiBatch,
  type LeafGroups,
  Outcome,
  type Override,
  type Parent,
  type Surroundings,
} from './aggregate-kpi';
import type { Level } from './level';

/** What a leaf gives only along the paths through some of its parents, since it fails the test of the others. */
export interface Dispute {
  operands: Operands;
  passed: readonly Parent[];
}

interface Judgement {
  /** What the leaf gives to every node above it. */
  operands: Operands[];
  disputes: Dispute[];
}

const NO_ROWS = new Int32Array(0);

/** Only the last measure has the `where`. A percentage is two counts, since a leaf that fails is still one of all. */
function valuesOf({ op, field, weight, p, where }: KpiDefinition): ValuesDefinition {
  return traitsOf(op).needsWhere
    ? { all: { op: 'count', field }, passed: { op: 'count', field, where }, value: { formula: '100 * passed / all' } }
    : { value: { op, field, weight, p, where } };
}

/** The expression knows only the leaves' spellings of a missing value, so those that the level's stream adds are null. */
function parentReader(name: string, isMissing: IsMissing): FieldReader {
  const read = fieldReader(name);
  return (values) => {
    const value = read(values);
    return isMissing(value) && !isAlwaysMissing(value) ? null : value;
  };
}

/** A KPI whose `where` also reads the own values of a leaf's parent on one level. It reads leaves one by one. */
export class ParentKpi extends AggregateKpi {
  override readonly countedBy: string | undefined;
  /** The fields that it reads of the level's stream. */
  readonly parentFields: readonly string[];
  private readonly parentReaders: ReadonlyArray<readonly [name: string, read: FieldReader]>;
  /** By row, for the batch that was read last. */
  private judgements: Array<Judgement | undefined> = [];

  constructor(
    definition: KpiDefinition,
    readonly level: Level,
    { isMissing }: Dialect,
    surroundings: Surroundings
  ) {
    const values = valuesOf(definition);
    super(definition, surroundings, values);
    const ofParent = this.measures.fields.filter((name) => name.startsWith(PARENT_PREFIX));
    if (ofParent.length === 0) {
      const message = `"where" reads no value of the ${level.name}; write one as ${PARENT_PREFIX}threshold`;
      throw new DefinitionFault(message, ['where']);
    }
    this.countedBy = 'all' in values ? 'all' : undefined;
    this.parentFields = ofParent.map((name) => name.slice(PARENT_PREFIX.length));
    this.parentReaders = this.parentFields.map((name) => [PARENT_PREFIX + name, parentReader(name, isMissing)]);
  }

  /** Whether two reports of a parent have the same values for it. */
  isSameParent(one: Fields, other: Fields): boolean {
    return this.parentReaders.every(([, read]) => canonicalJson(read(one)) === canonicalJson(read(other)));
  }

  /** Whether a value is of use depends on the parent, which may change. So none is rejected, and `read` ignores it. */
  override check(): void {
    return undefined;
  }

  override read(batch: KpiBatch, index: number, outcomes: Uint8Array): Inputs {
    this.passFilter(batch, outcomes);
    this.judgements = [];
    for (const row of batch.rows) {
      const override = batch.overrides.get(row)?.[index];
      const groups = typeof override === 'object' && 'groups' in override ? override.groups : undefined;
      if (groups || (outcomes[row] === Outcome.silent && override === undefined)) {
        const judgement = (this.judgements[row] = this.judge(batch, row, groups ?? [batch.values.data(row)]));
        const gives = judgement && judgement.operands.length > 0;
        outcomes[row] = !judgement ? Outcome.ignored : gives ? Outcome.givesOperands : Outcome.silent;
      } else if (outcomes[row] === Outcome.silent) {
        outcomes[row] = Outcome.ignored;
      }
    }
    return this.measures.read(withRows(batch, NO_ROWS), new Faults());
  }

  override operandsAt(_batch: KpiBatch, row: number): readonly Operands[] {
    return this.judgements[row]?.operands ?? [];
  }

  /** Of the batch that was read last. */
  disputesAt(row: number): readonly Dispute[] {
    return this.judgements[row]?.disputes ?? [];
  }

  protected override overrideOfGroups(groups: LeafGroups, asFresh: (data: Fields) => Fields): Override {
    const kept = groups.results.map(({ data }) => asFresh(data)).filter((data) => this.filter.keeps(data));
    const readFrom = (data: Fields): Fields =>
      Object.fromEntries(this.fields.map((name) => [name, fieldReader(name)(data) ?? null]));
    return kept.length === 0 ? 'ignored' : { groups: kept.map(readFrom) };
  }

  /** Nothing if the leaf cannot be tested against any of its parents. */
  private judge(batch: KpiBatch, row: number, groups: readonly Fields[]): Judgement | undefined {
    const parents = batch.parentsOf(row, this.level);
    let judgement: Judgement | undefined;
    for (const data of groups) {
      const read = parents.map((parent) => this.operandsUnder(parent, data));
      const passed = parents.filter((_, at) => read[at]?.at(-1) !== undefined);
      const operands = read.find((each) => each?.at(-1) !== undefined) ?? read.find((each) => each !== undefined);
      if (!operands) {
        continue;
      }
      judgement ??= { operands: [], disputes: [] };
      const isDisputed = passed.length > 0 && passed.length < parents.length && !batch.standAlone;
      if (isDisputed) {
        const last = operands.length - 1;
        judgement.disputes.push({ operands: operands.map((each, at) => (at === last ? each : undefined)), passed });
        operands[last] = undefined;
      }
      if (operands.some((each) => each !== undefined)) {
        judgement.operands.push(operands);
      }
    }
    return judgement;
  }

  private operandsUnder({ values }: Parent, data: Fields): unknown[] | undefined {
    const seen = { ...data };
    this.parentReaders.forEach(([name, read]) => setField(seen, name, read(values) ?? null));
    return unlessRejected(() => [...this.measures.readEvent(seen)]);
  }
}
