import { type Inputs, Measures, type Operands } from '../../accumulators/measures';
import { type Batch, type TimedBatch, withRows } from '../../batch/batch';
import type { Events } from '../../batch/events';
import { Faults } from '../../batch/faults';
import type { Times } from '../../batch/times';
import { compileCondition, type Dialect } from '../../expressions/compile';
import { traitsOf } from '../../model/definition/operations';
import type { KpiDefinition } from '../../model/definition/topology';
import { within } from '../../values/errors';
import { unlessRejected } from '../../values/unless-rejected';
import type { Fields } from '../../values/value';

import { ValueFilter } from './value-filter';

/** What one leaf or node is to one KPI. */
export const enum Outcome {
  /** It has no value. */
  silent,
  gives,
  /** Its override holds what it gives. */
  givesByGroup,
  /** Its value stands for none, or cannot be read. */
  ignored,
  /** Another field says that it is none of the KPI's business. */
  unrelated,
}

/** For a leaf with several groups: nothing if their combined data is read, or else what each of them gives. */
export type Override = readonly Operands[] | 'ignored' | undefined;

/** Leaves or nodes, as KPIs read them. Every row is selected. */
export interface KpiBatch extends TimedBatch {
  /** What the operations see: of a stale leaf only the fields that place it. */
  values: Events;
  stale: ReadonlySet<number>;
  /** By row and KPI. */
  overrides: ReadonlyMap<number, readonly Override[]>;
}

export function plainBatch(batch: Batch, times: Times): KpiBatch {
  return { ...batch, times, values: batch.events, stale: new Set(), overrides: new Map() };
}

/** What a KPI has to know of the groups that share a leaf. */
export interface LeafGroups {
  readonly results: ReadonlyArray<{ data: Fields }>;
  isPerGroup(field: string): boolean;
  isAmbiguous(field: string): boolean;
  addsUp(field: string): boolean;
}

interface Surroundings extends Dialect {
  /** The only names that `where` can use; by default any. */
  known?: readonly string[] | undefined;
  /** The fields that are tested on the reports of a level's stream, and not on what this KPI reads. */
  elsewhere?: readonly string[];
}

/** A KPI that has an operation. Each has `Measures` of its own, since each leaves out other leaves. */
export class AggregateKpi {
  readonly name: string;
  readonly filter: ValueFilter;
  /** Of one value, which is called "value". */
  readonly measures: Measures;
  /** The fields that it reads. */
  readonly fields: readonly string[];

  constructor(
    readonly definition: KpiDefinition,
    { isMissing, time, known, elsewhere = [] }: Surroundings
  ) {
    const { name, op, field, weight, p, where } = definition;
    within(['where'], () => compileCondition(where ?? 'true', { isMissing, time, known }));
    this.name = name;
    this.filter = new ValueFilter(definition, isMissing, elsewhere);
    this.measures = new Measures({ value: { op, field, weight, p, where } }, isMissing, { time, tiesByValue: true });
    this.fields = [...this.measures.fields, ...this.filter.fields].filter(
      (read) => !elsewhere.includes(read) || this.measures.fields.includes(read)
    );
  }

  /** Equal on two engines if their states mean the same. */
  get signature(): string {
    const { op, field, weight, p, where } = this.definition;
    const listed = [...new Set(this.filter.fields)].sort().map((name) => [name, this.filter.rulesFor(name)]);
    return JSON.stringify({ op, field, weight, p, where, listed });
  }

  /** Finds the rows whose value is of no use to the operation. */
  check(batch: Batch, faults: Faults): void {
    const { filter } = this;
    const related = filter.withoutUnrelated(batch.events, batch.rows);
    this.measures.read(withRows(batch, filter.withoutIgnored(batch.events, related)), faults);
  }

  /**
   * Sets each row's outcome. Nothing can be rejected any more, so a value that is of no use is ignored, as in a leaf
   * that came before this KPI was defined. `index` is the KPI's place among the overrides.
   */
  read(batch: KpiBatch, index: number, outcomes: Uint8Array): Inputs {
    const { events, stale, overrides } = batch;
    const related = this.filter.withoutUnrelated(events, batch.rows);
    const rows = this.filter.withoutIgnored(events, related, stale);
    const faults = new Faults();
    const inputs = this.measures.read({ ...batch, events: batch.values, rows }, faults);
    const taken = inputs[0]?.taken;
    outcomes.fill(Outcome.unrelated);
    for (let at = 0; related !== rows && at < related.length; at++) {
      outcomes[related[at] as number] = Outcome.ignored;
    }
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      const isSound = faults.reasonFor(row) === undefined;
      outcomes[row] = !isSound ? Outcome.ignored : taken?.[row] === 0 ? Outcome.silent : Outcome.gives;
    }
    overrides.forEach(({ [index]: override }, row) => {
      if (override === 'ignored') {
        outcomes[row] = outcomes[row] === Outcome.unrelated ? Outcome.unrelated : Outcome.ignored;
      } else if (override) {
        outcomes[row] = override.length > 0 ? Outcome.givesByGroup : Outcome.silent;
      }
    });
    return inputs;
  }

  /** Gives the test of whether two versions of a leaf are sure to give the same. */
  sameIn(one: KpiBatch, other: KpiBatch): (row: number, otherRow: number) => boolean {
    const { followsTime } = traitsOf(this.definition.op);
    const columns = this.fields.map((field) => [one.events.column(field), other.events.column(field)] as const);
    return (row, otherRow) =>
      !followsTime &&
      one.stale.has(row) === other.stale.has(otherRow) &&
      !one.overrides.get(row)?.some((override) => override) &&
      !other.overrides.get(otherRow)?.some((override) => override) &&
      columns.every(([column, otherColumn]) => column.value(row) === otherColumn.value(otherRow));
  }

  /** Whether it is a sum that takes each of a leaf's groups by itself, since they differ in what it reads. */
  addsUpGroups(groups: LeafGroups): boolean {
    const { op, field = '' } = this.definition;
    const differs = groups.isPerGroup(field) || this.fields.some((read) => groups.isAmbiguous(read));
    return traitsOf(op).addsUpField === true && differs && groups.addsUp(field);
  }

  /** `asFresh` is how expressions see a live leaf. */
  overrideFor(groups: LeafGroups, asFresh: (data: Fields) => Fields): Override {
    if (!this.addsUpGroups(groups)) {
      return this.fields.some((read) => groups.isAmbiguous(read)) ? 'ignored' : undefined;
    }
    const usable = groups.results.flatMap((result) => {
      const data = asFresh(result.data);
      return (this.filter.keeps(data) && unlessRejected(() => [[...this.measures.readEvent(data)]])) || [];
    });
    return usable.length === 0 ? 'ignored' : usable.filter(([operand]) => operand !== undefined);
  }
}
