import type { SlotStates } from '../../state/slot-states';
import type { Stored } from '../../values/stored';

/** In place of a timeout that has passed without a working call of onTimeout. */
export const OWED = -Infinity;

/** Format 1 stored a pause of the hook as the session's own failure, and dropped its timeout. */
const STRANDED = 'onTimeout is paused';

/** What a state takes on the heap besides its data. */
const STATE_BYTES = 120;

export interface ScriptState {
  /** `session.data`, as JSON. */
  readonly data: string;
  readonly timeoutMs: number | null;
  readonly error: string | null;
  /** How many records it has given; this numbers their ids. */
  readonly emitted: number;
}

type Saved = readonly [data: string, timeoutMs: number | null, error: string | null, emitted: number];

export const FRESH: ScriptState = { data: '{}', timeoutMs: null, error: null, emitted: 0 };

/** The states of a script's sessions. None has a part that is logged as it grows. */
export class ScriptStates implements SlotStates {
  readonly layout = 'scripts';
  readonly savedLength = 4;
  readonly entries = 0;
  bytes = 0;
  private readonly states: ScriptState[] = [];

  at(slot: number): ScriptState {
    return this.states[slot] ?? FRESH;
  }

  set(slot: number, state: ScriptState): void {
    this.bytes -= this.bytesOf(slot);
    this.states[slot] = state;
    this.bytes += this.bytesOf(slot);
  }

  clear(slot: number): void {
    this.set(slot, FRESH);
  }

  takeChanges(slots: Int32Array): { content: Stored; entries: number } {
    return { content: this.copy(slots), entries: 0 };
  }

  entriesOf(): number {
    return 0;
  }

  bytesOf(slot: number): number {
    const state = this.at(slot);
    return state === FRESH ? 0 : STATE_BYTES + 2 * state.data.length;
  }

  copy(slots: Int32Array): Saved[] {
    return Array.from(slots, (slot) => this.save(slot));
  }

  replay(content: Stored, slots: Int32Array): number {
    slots.forEach((slot, index) => slot >= 0 && this.load(slot, (content as Saved[])[index] as Saved));
    return 0;
  }

  save(slot: number): Saved {
    const { data, timeoutMs, error, emitted } = this.at(slot);
    return [data, timeoutMs, error, emitted];
  }

  load(slot: number, saved: readonly Stored[]): void {
    const [data, timeoutMs, error, emitted] = saved as Saved;
    const isStranded = error?.startsWith(STRANDED);
    this.set(
      slot,
      isStranded ? { data, timeoutMs: timeoutMs ?? OWED, error: null, emitted } : { data, timeoutMs, error, emitted }
    );
  }
}
