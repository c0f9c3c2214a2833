import type { States } from '../../accumulators/measures';

import type { Leaf } from './cell';
import { IGNORED, type Measure, type Reading } from '../plan/measure';
import type { Work } from '../work';

const NONE: readonly string[] = [];

/** Some leaves added up, for some KPIs. Buckets, cells and nodes that have the same leaves share one. */
export class Tally {
  leaves = 0;
  stale = 0;
  /** How many leaves and rows make the nodes above them exist. */
  naming = 0;
  newest: bigint | undefined;
  /** The back ends whose leaves belong here and are not known. */
  missing = NONE;
  /** For each KPI. There are no states until a value is given. */
  readonly states: Array<States | undefined>;
  readonly gave: number[];
  readonly ignored: number[];

  constructor(private readonly measures: readonly Measure[]) {
    this.states = measures.map(() => undefined);
    this.gave = measures.map(() => 0);
    this.ignored = measures.map(() => 0);
  }

  static ofLeaves(measures: readonly Measure[], leaves: readonly Leaf[]): Tally {
    const tally = new Tally(measures);
    for (const { readings, row, stale, names } of leaves) {
      tally.leaves += 1;
      tally.stale += Number(stale);
      tally.naming += Number(names);
      tally.addReadings(readings, row.time);
    }
    return tally;
  }

  /** No leaves, but it makes the nodes above it exist. */
  static naming(measures: readonly Measure[]): Tally {
    const tally = new Tally(measures);
    tally.naming = 1;
    return tally;
  }

  static *sum(measures: readonly Measure[], parts: readonly Tally[]): Work<Tally> {
    if (parts.length === 1 && parts[0]) {
      return parts[0];
    }
    const grows = measures.some(({ operation }) => operation.grows);
    const sum = new Tally(measures);
    for (const part of parts) {
      sum.addTally(part);
      yield grows ? 1 + part.leaves : 1;
    }
    return sum;
  }

  addReadings(readings: readonly Reading[], time: bigint): void {
    this.notice(time);
    for (let index = 0; index < readings.length; index++) {
      this.addReading(index, readings[index], time);
    }
  }

  /** Puts a leaf in place of its former self. False if that cannot be done, which leaves the tally spoilt. */
  revise(before: Leaf, after: Leaf): boolean {
    this.stale += Number(after.stale) - Number(before.stale);
    this.naming += Number(after.names) - Number(before.names);
    this.notice(after.row.time);
    for (let index = 0; index < this.measures.length; index++) {
      const was = before.readings[index];
      const is = after.readings[index];
      if (was !== is || this.measures[index]?.followsTime) {
        // Adding first lets a maximum rise, so that the old one can go.
        this.addReading(index, is, after.row.time);
        if (!this.retractReading(index, was, before.row.time)) {
          return false;
        }
      }
    }
    return after.row.time >= before.row.time;
  }

  addMissing(names: readonly string[]): void {
    if (names.some((name) => !this.missing.includes(name))) {
      this.missing = [...new Set([...this.missing, ...names])].sort();
    }
  }

  private addReading(index: number, reading: Reading, time: bigint): void {
    if (reading === IGNORED) {
      increase(this.ignored, index, 1);
    } else if (reading !== undefined) {
      const measure = this.measures[index] as Measure;
      measure.add((this.states[index] ??= measure.operation.create()), reading, time);
      increase(this.gave, index, 1);
    }
  }

  private retractReading(index: number, reading: Reading, time: bigint): boolean {
    if (reading === undefined || reading === IGNORED) {
      increase(this.ignored, index, reading === IGNORED ? -1 : 0);
      return true;
    }
    increase(this.gave, index, -1);
    if (this.gave[index] === 0) {
      this.states[index] = undefined;
      return true;
    }
    return (this.measures[index] as Measure).retract(this.states[index] as States, reading, time);
  }

  private addTally(part: Tally): void {
    this.leaves += part.leaves;
    this.stale += part.stale;
    this.naming += part.naming;
    this.notice(part.newest);
    this.addMissing(part.missing);
    for (let index = 0; index < this.measures.length; index++) {
      const states = part.states[index];
      if (states) {
        const { operation } = this.measures[index] as Measure;
        operation.merge((this.states[index] ??= operation.create()), states);
      }
      increase(this.gave, index, part.gave[index] ?? 0);
      increase(this.ignored, index, part.ignored[index] ?? 0);
    }
  }

  private notice(time: bigint | undefined): void {
    if (time !== undefined && (this.newest === undefined || time > this.newest)) {
      this.newest = time;
    }
  }
}

function increase(counts: number[], index: number, amount: number): void {
  counts[index] = (counts[index] ?? 0) + amount;
}
