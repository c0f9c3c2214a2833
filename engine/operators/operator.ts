import type { StreamDefinition } from '../model/definition/stream';
import type { Journaled } from '../state/journaled';
import type { Sandbox } from './script/sandbox';
import type { Identity } from '../plan/lineage';
import type { RenamedValues } from '../results/renamed-values';
import type { Item, TimedItem, Turn } from '../streams/item';
import type { Stream } from '../streams/stream';
import type { Tally } from '../streams/tally';
import type { Periods } from '../periods/periods';
import type { IsMissing } from '../values/missing';
import type { Fields } from '../values/value';

export type Outcome = 'passed' | 'filtered' | 'duplicate' | 'held';

export type Tables = ReadonlyMap<string, readonly Fields[]>;

/** What lies before a function, in its own stream and in those that feed it. */
export interface Upstream {
  onEventTime: boolean;
  /** The items are results, with a `meta`. */
  hasMeta: boolean;
  /** The bounds of the batches, if they are a time window's buffers. */
  windows?: Periods | undefined;
  /** The items are an aggregate's results, and those from before an edit may still have these former names. */
  renamedValues: RenamedValues;
}

/** What a function is given when its stream is built. */
export interface Setup {
  stream: StreamDefinition;
  /** The stream itself. It has its functions and branches only once the whole solution is built. */
  host: Stream;
  name: string;
  upstream: Upstream;
  isLast: boolean;
  isMissing: IsMissing;
  tally: Tally;
  tables: Tables;
  sandbox: Sandbox;
  /** When each backfill that is under way last brought events; Infinity once it is ending. */
  backfills: { has(id: string): boolean; get(id: string): number | undefined };
  /** Names the function's stored state. It starts afresh when `identity` changes. */
  ownerOf(identity?: readonly string[]): string;
  /** The function's own identity, or that of one of its values. Keys list their fields in its `keyOrder`. */
  identityOf(value?: string): Identity;
  /** Hands an item, or the end of a batch, to the rest of the stream. */
  emit(item: TimedItem, turn: Turn): void;
  endBatch(turn: Turn): void;
}

interface Behaviour<Input extends Item> {
  /** The fields that it reads, and those that it sets. */
  readonly reads: readonly string[];
  readonly sets?: readonly string[];
  /** Throws a Rejection, having changed nothing, if the item cannot be used. */
  take(item: Input, turn: Turn): Outcome;
}

export interface PlainFunction extends Behaviour<Item> {
  readonly journal?: undefined;
  /** What is wrong with a reference table, if this function reads it. */
  faultIn?(table: string, rows: readonly Fields[]): string | undefined;
  /** Why it has rejected an event, with no value but those of the `quoted` fields, and nothing of a table. */
  reasonQuoting?(quoted: readonly string[], data: Fields): string;
}

export interface StatefulFunction extends Behaviour<TimedItem> {
  readonly journal: Journaled;
  /** What lies before the next function, if this one changes that. */
  readonly downstream?: Upstream;
  /** Items with different keys never meet in this function. */
  keyOf(data: Fields): string;
  /** Takes over the state of the function that had the same owner before an edit. */
  adopt(previous: this): void;
  endBatch?(turn: Turn): void;
  dispose?(): void;
}

export type StreamFunction = PlainFunction | StatefulFunction;
