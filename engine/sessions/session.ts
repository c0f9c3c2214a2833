import type { TimedBatch } from '../batch/batch';
import type { Faults } from '../batch/faults';
import { Rejection } from '../values/errors';
import type { Stored } from '../values/stored';
import { formatInstant } from '../time/instant';

/** Which events a session takes. */
export const Intake = {
  /** Those that fit it by time and, if it is pinned, those that fit no session. */
  byTime: 0,
  /** Only those that fit no session: its pin has stretched it, so its span no longer says what fits. */
  leftovers: 1,
  none: 2,
} as const;

export type Intake = (typeof Intake)[keyof typeof Intake];

/** Event times, in nanoseconds. */
export interface Span {
  first: bigint;
  last: bigint;
}

const EARLIEST_MS = Date.UTC(1678, 0, 1);

/** A session's times have 64 bits. Any event's time fits, but the start of a very long period may not. */
export function checkHoldable({ rows, times }: TimedBatch, faults: Faults): void {
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as number;
    if ((times.ms[row] as number) < EARLIEST_MS) {
      faults.add(row, new Rejection(`its time is ${formatInstant(times.get(row))}, which is before the year 1678`));
    }
  }
}

const WHOLE = new BigInt64Array(1);
const HALVES = new Int32Array(WHOLE.buffer);

export class Session<State = unknown> implements Span {
  count = 0;
  private lastLow = 0;
  private lastHigh = 0;
  /** The earliest of its period's end, first + maxAge and the next `at`. */
  limit: bigint | undefined = undefined;
  /** The greatest lateness of any of its events. */
  lagMs = 0;
  /** A field that begins as a number is updated in place; one that begins undefined would get a new object each time. */
  updatedAtMs = 0;
  pinnedMs: number | null = null;
  backfill: string | null = null;
  late = false;
  intake: Intake = Intake.byTime;
  /** How it stands to the store. */
  status: 'new' | 'changed' | 'stored' | 'closed' = 'new';
  timerIndex = -1;
  /** Only a copy of another partition's session has it; otherwise its table knows the tag in its id. */
  declare tag?: string;

  constructor(
    readonly id: number,
    readonly key: string,
    public first: bigint,
    readonly createdAtMs: number,
    public state: State
  ) {
    this.last = first;
    this.updatedAtMs = createdAtMs;
  }

  /** Kept as two small integers: a new bigint for each event would be garbage that only a full collection frees. */
  get last(): bigint {
    HALVES[0] = this.lastLow;
    HALVES[1] = this.lastHigh;
    return WHOLE[0] as bigint;
  }

  set last(time: bigint) {
    WHOLE[0] = time;
    this.lastLow = HALVES[0] as number;
    this.lastHigh = HALVES[1] as number;
  }
}

/** How one kind of aggregator stores what its sessions hold. */
export interface Codec<State> {
  /** How many slots a saved state has. */
  readonly slots: number;
  save(state: State): readonly Stored[];
  load(saved: readonly Stored[], chunks: readonly Stored[]): State;
  /** Only for a state with a part that keeps growing. */
  growth?: Growth<State> | undefined;
}

export interface Growth<State> {
  /** What the state gained since the last call; if `whole`, it replaces the earlier chunks. */
  take(state: State): { content: Stored | undefined; whole: boolean };
  /** Makes the next chunk a whole one. */
  reset(state: State): void;
}
