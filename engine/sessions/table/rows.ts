import { withRoom } from '../../state/growth';
import { KeyIndex } from '../../state/key-index';
import type { SlotStates } from '../../state/slot-states';

/** The doubles of a session's row. What every event changes comes first, so that it is logged as one piece. */
export const enum Cell {
  id = 0,
  count = 1,
  lastMs = 2,
  /** The greatest lateness of any of its events. */
  lagMs = 3,
  updatedAtMs = 4,
  firstMs = 6,
  createdAtMs = 7,
  limitMs = 9,
  timerMs = 10,
}

/** How many doubles are logged for an update, and for a whole session. The rest are worked out again. */
export const enum RowLength {
  updated = 6,
  stored = 9,
  whole = 12,
}

/** The 32-bit words of the same row. Each upper word stays small, so that no double is a NaN, which a copy may alter. */
export const enum Word {
  lastNanos = 10,
  flags = 11,
  firstNanos = 16,
  limitNanos = 17,
  /** Its key's handle. In a free row, the next free slot. */
  key = 22,
  backfill = 23,
  width = 24,
}

export const enum Flag {
  intake = 3,
  late = 4,
  pinned = 8,
  /** Its first event is a start, so no earlier one joins it. */
  hasStart = 16,
  stored = 31,
  /** The slot is on the list of changes, where it stays if its session closes. */
  listed = 32,
  /** More has changed than an update holds. */
  rewritten = 64,
  /** Its state does not go on from what the log has. */
  restarted = 128,
  /** The log has never had it, so it needs no tombstone. */
  unlogged = 256,
}

export const NO_SLOT = -1;

/** The numbers, keys and states of one aggregator's sessions, by slot. A free row has the id 0. */
export class SessionRows<States extends SlotStates = SlotStates> {
  cells = new Float64Array(0);
  words = new Int32Array(0);
  /** It grows only once a session is pinned. */
  pinsMs = new Float64Array(0);
  /** It grows only where periods have anchors. */
  private anchors = new Float64Array(0);
  /** Each key ends in `markWords` that mark its period. */
  readonly keys = new KeyIndex();
  size = 0;
  /** The most slots that have been in use at once. */
  extent = 0;
  private nextFree = NO_SLOT;
  /** A row holds its backfill's place in this list. */
  private readonly backfills: Array<{ name: string | null; sessions: number }> = [{ name: null, sessions: Infinity }];

  constructor(
    readonly keyFields: number,
    readonly markWords: number,
    public states: States
  ) {}

  get bytes(): number {
    return (
      8 * (RowLength.whole * this.extent + this.pinsMs.length + this.anchors.length) +
      this.keys.bytes +
      this.states.bytes
    );
  }

  /** The caller fills in the row. */
  allocate(): number {
    let slot = this.nextFree;
    if (slot !== NO_SLOT) {
      this.nextFree = this.words[slot * Word.width + Word.key] as number;
    } else if (RowLength.whole * (slot = this.extent++) >= this.cells.length) {
      this.cells = withRoom(this.cells, RowLength.whole * this.extent);
      this.words = new Int32Array(this.cells.buffer);
    }
    this.size += 1;
    this.cells[slot * RowLength.whole + Cell.timerMs] = Infinity;
    this.states.clear(slot);
    return slot;
  }

  free(slot: number): void {
    const at = slot * Word.width;
    this.setBackfill(slot, null);
    this.states.clear(slot);
    this.cells[slot * RowLength.whole + Cell.id] = 0;
    this.words[at + Word.flags] = (this.words[at + Word.flags] as number) & Flag.listed;
    this.words[at + Word.key] = this.nextFree;
    this.nextFree = slot;
    this.size -= 1;
  }

  idAt(slot: number): number {
    return this.cells[slot * RowLength.whole + Cell.id] as number;
  }

  countAt(slot: number): number {
    return this.cells[slot * RowLength.whole + Cell.count] as number;
  }

  flagsAt(slot: number): number {
    return this.words[slot * Word.width + Word.flags] as number;
  }

  setFlags(slot: number, flags: number): void {
    this.words[slot * Word.width + Word.flags] = flags;
  }

  keyAt(slot: number): number {
    return this.words[slot * Word.width + Word.key] as number;
  }

  /** For the timers. */
  isSet(slot: number, id: number, atMs: number): boolean {
    return this.idAt(slot) === id && this.cells[slot * RowLength.whole + Cell.timerMs] === atMs;
  }

  setPin(slot: number, atMs: number | null): void {
    this.setFlags(slot, (this.flagsAt(slot) & ~Flag.pinned) | (atMs === null ? 0 : Flag.pinned));
    if (atMs !== null) {
      this.pinsMs = withRoom(this.pinsMs, slot + 1);
      this.pinsMs[slot] = atMs;
    }
  }

  anchorAt(slot: number): number {
    return slot < this.anchors.length ? (this.anchors[slot] as number) : 0;
  }

  setAnchor(slot: number, anchor: number): void {
    if (anchor !== this.anchorAt(slot)) {
      this.anchors = withRoom(this.anchors, slot + 1);
      this.anchors[slot] = anchor;
    }
  }

  backfillAt(slot: number): string | null {
    return this.backfills[this.words[slot * Word.width + Word.backfill] as number]?.name ?? null;
  }

  setBackfill(slot: number, name: string | null): void {
    const { backfills, words } = this;
    const at = slot * Word.width + Word.backfill;
    const before = backfills[words[at] as number];
    if (before && before.name !== name) {
      let place = backfills.findIndex((each) => each.name === name);
      if (place < 0) {
        const unused = backfills.findIndex(({ sessions }) => sessions === 0);
        backfills[(place = unused < 0 ? backfills.length : unused)] = { name, sessions: 0 };
      }
      before.sessions -= 1;
      (backfills[place] as typeof before).sessions += 1;
      words[at] = place;
    }
  }
}
