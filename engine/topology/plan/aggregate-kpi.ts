import { type Inputs, Measures, type Operands } from '../../accumulators/measures';
import { type Batch, type TimedBatch, withRows } from '../../batch/batch';
import type { Events } from '../../batch/events';
import { Faults } from '../../batch/faults';
import type { Times } from '../../batch/times';
import { compileCondition, type Dialect } from '../../expressions/compile';
import { traitsOf } from '../../model/definition/operations';
import { type KpiDefinition, PARENT_PREFIX } from '../../model/definition/topology';
import type { ValuesDefinition } from '../../model/definition/values';
import { within } from '../../values/errors';
import { unlessRejected } from '../../values/unless-rejected';
import type { Fields } from '../../values/value';

import type { Level } from './level';
import { ValueFilter } from './value-filter';

/** What one leaf or node is to one KPI. */
export const enum Outcome {
  /** It has no value. */
  silent,
  gives,
  /** What it gives is not in the columns, but in `operandsAt`. */
  givesOperands,
  /** Its value stands for none, or cannot be read. */
  ignored,
  /** Another field says that it is none of the KPI's business. */
  unrelated,
}

/**
 * For a leaf with several groups: nothing if their combined data is read, or else what each of them gives. Where that
 * depends on the leaf's parents, it is each group's data.
 */
export type Override = readonly Operands[] | { groups: readonly Fields[] } | 'ignored' | undefined;

/** A node above a leaf. */
export interface Parent {
  /** Its own. */
  readonly values: Fields;
}

/** Leaves or nodes, as KPIs read them. Every row is selected. */
export interface KpiBatch extends TimedBatch {
  /** What the operations see: of a stale leaf only the fields that place it. */
  values: Events;
  stale: ReadonlySet<number>;
  /** By row and KPI. */
  overrides: ReadonlyMap<number, readonly Override[]>;
  /** The nearest nodes of a level at or above a leaf. */
  parentsOf(row: number, level: Level): readonly Parent[];
  /** Each leaf is read for its own KPIs, so it passes a test if it does so against any of its parents. */
  standAlone?: boolean;
}

export function plainBatch(batch: Batch, times: Times): KpiBatch {
  return { ...batch, times, values: batch.events, stale: new Set(), overrides: new Map(), parentsOf: () => [] };
}

/** What a KPI has to know of the groups that share a leaf. */
export interface LeafGroups {
  readonly results: ReadonlyArray<{ data: Fields }>;
  isPerGroup(field: string): boolean;
  isAmbiguous(field: string): boolean;
  addsUp(field: string): boolean;
}

export interface Surroundings extends Dialect {
  /** The only names that `where` can use; by default any. */
  known?: readonly string[] | undefined;
  /** The fields that are tested on the reports of a level's stream, and not on what this KPI reads. */
  elsewhere?: readonly string[];
}

/** A KPI that has an operation. Each has `Measures` of its own, since each leaves out other leaves. */
export class AggregateKpi {
  readonly name: string;
  readonly filter: ValueFilter;
  /** Their result is called "value". */
  readonly measures: Measures;
  /** The measure that counts the leaves that gave a value, if a leaf can be added to its states twice. */
  readonly countedBy: string | undefined;
  /** The fields that it reads of a leaf or node. */
  readonly fields: readonly string[];

  constructor(
    readonly definition: KpiDefinition,
    { isMissing, time, known, elsewhere = [] }: Surroundings,
    values?: ValuesDefinition
  ) {
    const { name, op, field, weight, p, where, parentLevel } = definition;
    within(['where'], () => compileCondition(where ?? 'true', { isMissing, time, known }));
    this.name = name;
    this.filter = new ValueFilter(definition, isMissing, elsewhere);
    this.measures = new Measures(values ?? { value: { op, field, weight, p, where } }, isMissing, {
      time,
      tiesByValue: true,
    });
    const measured = this.measures.fields.filter((read) => !parentLevel || !read.startsWith(PARENT_PREFIX));
    this.fields = [...measured, ...this.filter.fields].filter(
      (read) => !elsewhere.includes(read) || measured.includes(read)
    );
  }

  /** Equal on two engines if their states mean the same. */
  get signature(): string {
    const { op, field, weight, p, where, parentLevel } = this.definition;
    const listed = [...new Set(this.filter.fields)].sort().map((name) => [name, this.filter.rulesFor(name)]);
    return JSON.stringify({ op, field, weight, p, where, parentLevel, listed });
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
    const rows = this.passFilter(batch, outcomes);
    const faults = new Faults();
    const inputs = this.measures.read({ ...batch, events: batch.values, rows }, faults);
    const taken = inputs[0]?.taken;
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      const isSound = faults.reasonFor(row) === undefined;
      outcomes[row] = !isSound ? Outcome.ignored : taken?.[row] === 0 ? Outcome.silent : Outcome.gives;
    }
    batch.overrides.forEach(({ [index]: override }, row) => {
      if (override === 'ignored') {
        outcomes[row] = outcomes[row] === Outcome.unrelated ? Outcome.unrelated : Outcome.ignored;
      } else if (override) {
        outcomes[row] = this.operandsAt(batch, row, index).length > 0 ? Outcome.givesOperands : Outcome.silent;
      }
    });
    return inputs;
  }

  /** What a row of the batch that was read last gives, if its outcome is `givesOperands`. */
  operandsAt({ overrides }: KpiBatch, row: number, index: number): readonly Operands[] {
    return overrides.get(row)?.[index] as readonly Operands[];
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
    return this.overrideOfGroups(groups, asFresh);
  }

  /** Gives the rows that `ignoreValues` and `allowValues` let through, which are silent so far. */
  protected passFilter({ events, rows: all, stale }: KpiBatch, outcomes: Uint8Array): Int32Array {
    const related = this.filter.withoutUnrelated(events, all);
    const rows = this.filter.withoutIgnored(events, related, stale);
    outcomes.fill(Outcome.unrelated);
    for (let at = 0; related !== rows && at < related.length; at++) {
      outcomes[related[at] as number] = Outcome.ignored;
    }
    for (let at = 0; at < rows.length; at++) {
      outcomes[rows[at] as number] = Outcome.silent;
    }
    return rows;
  }

  protected overrideOfGroups(groups: LeafGroups, asFresh: (data: Fields) => Fields): Override {
    const usable = groups.results.flatMap((result) => {
      const data = asFresh(result.data);
      return (this.filter.keeps(data) && unlessRejected(() => [[...this.measures.readEvent(data)]])) || [];
    });
    return usable.length === 0 ? 'ignored' : usable.filter(([operand]) => operand !== undefined);
  }
}
