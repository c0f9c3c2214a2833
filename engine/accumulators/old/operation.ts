import type { ValueDefinition } from '../../model/definition/values';
import type { Stored } from '../../values/stored';
import type { Fields, Value } from '../../values/value';

/**
 * The states of all of a session's values, in one flat array. Each operation owns a few neighbouring slots, since an
 * object for each would double the memory of a million sessions.
 */
export type States = unknown[];

/** The part of a state that keeps growing. It is saved as a series of what it gained. */
export interface Growing {
  readonly size: number;
  /** How many of the entries taken so far a later one has replaced. */
  readonly outdated: number;
  has(text: string): boolean;
  whole(): Stored[];
  takeGrowth(): Stored[];
  /** Takes what `whole` or `takeGrowth` gave, as already saved. */
  restore(growth: readonly Stored[]): void;
  /** Counts everything as growth again. */
  regrow(): void;
}

/** Where an operation's inputs come from. */
export interface Source {
  definition: ValueDefinition;
  /** What a message calls the field. */
  subject: string;
  /** Null if it is missing. */
  readWeight(event: Fields): Value;
  /** The `where` condition. */
  passes(event: Fields): boolean;
}

/** One way to aggregate. Its slots start at `at`. */
export interface Operation<Input = unknown> {
  /** The slots of a state that has seen nothing. Unless `boxed` or `growing` is set, slots are stored as they are. */
  readonly empty: readonly Stored[];
  /** It also takes the events that fail `where`. */
  readonly takesAll?: boolean;
  /** Its one slot holds null, or an object that is saved whole. */
  readonly boxed?: { save(slot: unknown): Stored; load(stored: Stored): unknown };
  /** Its one slot holds null, or an object that this makes. */
  readonly growing?: () => Growing;
  /** Turns a value that is present into an input, or undefined to skip it. Only this may throw a Rejection. */
  read(value: Value, source: Source, event: Fields): Input | undefined;
  add(states: States, at: number, input: Input, time: bigint): void;
  /** Takes back one of several inputs. False, or absent, if the state is then of no use, and has to be made anew. */
  retract?(states: States, at: number, input: Input, time: bigint): boolean;
  /** Leaves `from` as it is, and shares nothing mutable with it. */
  merge(into: States, at: number, from: States, fromAt: number): void;
  result(states: States, at: number, definition: ValueDefinition): Value;
}
