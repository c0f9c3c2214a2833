import type { KpiDefinition } from '../../model/definition/topology';
import { asRejection, within } from '../../values/errors';
import { compileCondition } from '../../expressions/compile';
import { Measures, type States } from '../../accumulators/measures';
import type { IsMissing } from '../../values/missing';
import type { Fields, Value } from '../../values/value';

import type { Groups } from '../leaves/groups';
import { Selection } from './selection';

export const IGNORED = Symbol('ignored');

/** What one leaf or node gives to one KPI: the operation's input, IGNORED, or undefined if it has no value. */
export type Reading = unknown;

interface Surroundings {
  isMissing: IsMissing;
  /** The only names that `where` can use; by default any. */
  known?: readonly string[] | undefined;
  /** The fields that are tested on the rows of a level's stream, and not on what this KPI reads. */
  elsewhere?: readonly string[];
}

/** A KPI that has an operation. Each has `Measures` of its own, since each leaves out other leaves. */
export class Measure {
  readonly name: string;
  readonly selection: Selection;
  readonly operation: Measures;
  /** The fields that it reads. */
  readonly fields: readonly string[];
  /** Whether the same value at another time gives another state. */
  readonly followsTime: boolean;
  private readonly inputs: unknown[] = [undefined];

  constructor(
    readonly definition: KpiDefinition,
    { isMissing, known, elsewhere = [] }: Surroundings
  ) {
    const { name, op, field, weight, p, where } = definition;
    within(['where'], () => compileCondition(where ?? 'true', { isMissing, known }));
    this.name = name;
    this.followsTime = op === 'first' || op === 'last';
    this.selection = new Selection(definition, isMissing, elsewhere);
    this.operation = new Measures({ value: { op, field, weight, p, where } }, isMissing);
    this.fields = [...this.operation.fields, ...this.selection.fields].filter(
      (read) => !elsewhere.includes(read) || this.operation.fields.includes(read)
    );
  }

  /** Equal on two engines if their states mean the same. */
  get signature(): string {
    const { op, field, weight, p, where } = this.definition;
    const listed = [...new Set(this.selection.fields)].sort().map((name) => [name, this.selection.rulesFor(name)]);
    return JSON.stringify({ op, field, weight, p, where, listed });
  }

  /** Throws a Rejection if a value is of no use to the operation. A stale leaf gives `remains` in place of its data. */
  read(data: Fields, remains?: Fields): Reading {
    if (this.selection.dropsLeaf(data) || (!remains && this.selection.dropsValue(data))) {
      return IGNORED;
    }
    return this.operation.read(remains ?? data)[0];
  }

  /** For what cannot be rejected any more, such as a leaf that came before this KPI was defined. */
  readOrIgnore(data: Fields, remains?: Fields): Reading {
    try {
      return this.read(data, remains);
    } catch (error) {
      asRejection(error);
      return IGNORED;
    }
  }

  /** Whether it is a sum that takes each of a leaf's groups by itself, since they differ in what it reads. */
  addsUpGroups(groups: Groups): boolean {
    const { op, field = '' } = this.definition;
    const differs = groups.isPerGroup(field) || this.fields.some((read) => groups.isAmbiguous(read));
    return op === 'sum' && differs && groups.addsUp(field);
  }

  /** What a live leaf gives whose `data` is combined from several groups. `asFresh` is how expressions see one. */
  readGroups(groups: Groups, data: Fields, asFresh: (data: Fields) => Fields): Reading {
    if (!this.addsUpGroups(groups)) {
      return this.fields.some((read) => groups.isAmbiguous(read)) ? IGNORED : this.readOrIgnore(data);
    }
    const readings = groups.results.map((result) => this.readOrIgnore(asFresh(result.data)));
    if (readings.every((reading) => reading === IGNORED)) {
      return IGNORED;
    }
    const states = this.operation.create();
    readings.forEach((reading) => reading !== IGNORED && this.add(states, reading, 0n));
    return this.operation.result(states, 'value') ?? undefined;
  }

  add(states: States, input: unknown, time: bigint): void {
    this.inputs[0] = input;
    this.operation.add(states, this.inputs, time);
  }

  retract(states: States, input: unknown, time: bigint): boolean {
    this.inputs[0] = input;
    return this.operation.retract(states, this.inputs, time);
  }

  resultOf(states: States | undefined): Value {
    if (!states && this.definition.avoidZeroInResult) {
      return null;
    }
    return this.operation.result(states ?? this.operation.create(), 'value');
  }
}
