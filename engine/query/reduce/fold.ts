import type { Events } from '../../batch/events';
import type { Times } from '../../batch/times';
import type { Allowance } from '../../results/allowance';
import type { Recipe } from '../../results/result';
import type { IsMissing } from '../../values/missing';
import type { Stored } from '../../values/stored';
import type { Value } from '../../values/value';

/** Results by the column: rows of a stored block, or results that were made just now. */
export interface Results {
  readonly events: Events;
  readonly rows: Int32Array;
  readonly times: Times;
  /** Undefined for a result that keeps no states. */
  recipeOf(row: number): Recipe | undefined;
  /** Its period's, if it keeps states. */
  endOf(row: number): string | undefined;
  /** Its group's, if it keeps states. */
  keyOf(row: number): string | undefined;
  /** Those at other positions may be absent. */
  statesOf(row: number, positions: readonly number[]): Stored;
}

/** Reduces one field of the results that meet in a point. Points are numbered from 0. */
export interface Fold {
  /** Whether it reads the field itself, and not the states behind it. */
  readonly readsField: boolean;
  /** Set if it saves memory by hearing first of all the rows that it will get. */
  readonly expect?: ((rows: Int32Array, points: Int32Array, pointCount: number) => void) | undefined;
  /** `points` is by row, and all are below `pointCount`. */
  add(results: Results, points: Int32Array, pointCount: number): void;
  value(point: number): Value | undefined;
}

export interface FoldSetup {
  field: string;
  /** Its states may be far larger than its values. */
  isLarge: boolean;
  /** Several groups may meet in a point, and it may rest on a value that adds up over those. */
  isByGroup: boolean;
  isMissing: IsMissing;
  memory: Allowance;
  /** Hears of a value that was left out, since it is no number. */
  onSkip(reason: string): void;
  /** Hears of a value that has missed some of a result's events. */
  onGap(field: string): void;
}
