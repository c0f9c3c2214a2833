import type { Interval } from '../../../periods/periods';
import type { Stored } from '../../../values/stored';

/** What a period takes over from those before it. */
export interface Trail {
  /** The time of the last event. */
  lastEvent: bigint | undefined;
  /** The last reading of each value that takes readings, as `saveCarry` gives it. */
  carry: readonly Stored[] | null;
}

interface OpenSession {
  readonly startMs: number;
  readonly id: number;
}

type SavedTrack = readonly [
  group: string,
  doubtUpToMs: number,
  oldestMs: number,
  lastEvent: bigint | null,
  carry: readonly Stored[] | null,
  anchors: readonly number[] | null,
  ...newest: [start?: bigint, end?: bigint, anchor?: number],
];

/** So many closed sessions are not worth a new list. */
const FEW = 16;

const NOTHING: SavedTrack = ['', -Infinity, Infinity, null, null, null];

/** How far one group has come through the periods of one anchor. */
export class Track implements Trail {
  /** The newest period that has been released. `lastEvent` and `carry` are as of its end. */
  newest: Interval | undefined = undefined;
  /** The start of the oldest. */
  oldestMs = Infinity;
  lastEvent: bigint | undefined = undefined;
  carry: readonly Stored[] | null = null;
  /** Some of its periods wait to be worked out from the archive, so `carry` may be out of date. */
  isTouched = false;
  /** Set on the one entry of a group that has no periods, and only lists the anchors of its tracks, but for 0. */
  anchors: readonly number[] | null = null;
  private open: OpenSession[] = [];
  /** So many at the front of `open` have closed. */
  private closed = 0;
  private isSorted = true;

  /** Periods that start up to `doubtUpToMs` may have results from before the track began. */
  constructor(
    readonly key: string,
    readonly group: string,
    readonly anchor: number,
    public doubtUpToMs: number
  ) {}

  static groupIn(saved: Stored): string {
    return (saved as SavedTrack)[0];
  }

  /** Otherwise it has only open sessions, from which it is made again. */
  get isLogged(): boolean {
    return this.newest !== undefined || this.carry !== null || this.anchors !== null;
  }

  /** All that it has is what it saves. */
  get isIdle(): boolean {
    return this.open.length === 0 && !this.isTouched;
  }

  save(): Stored {
    const { group, doubtUpToMs, oldestMs, lastEvent = null, carry, anchors, newest } = this;
    const saved: Stored[] = [group, doubtUpToMs, oldestMs, lastEvent, carry, anchors];
    if (newest) {
      saved.push(newest.start, newest.end, ...(newest.anchor === undefined ? [] : [newest.anchor]));
    }
    return this.isLogged ? saved : null;
  }

  load(saved: Stored): void {
    const [, doubtUpToMs, oldestMs, lastEvent, carry, anchors, start, end, anchor] = (saved ?? NOTHING) as SavedTrack;
    this.doubtUpToMs = doubtUpToMs;
    this.oldestMs = oldestMs;
    this.anchors = anchors;
    this.lastEvent = lastEvent === null ? undefined : BigInt(lastEvent);
    // Copies, so that they do not keep a whole row of the log in memory.
    this.carry = carry && carry.map((state) => (state instanceof Uint8Array ? Uint8Array.from(state) : state));
    this.newest =
      start === undefined || end === undefined
        ? undefined
        : { start: BigInt(start), end: BigInt(end), ...(anchor !== undefined && { anchor }) };
  }

  noteOpen(startMs: number, id: number): void {
    this.isSorted &&= startMs >= (this.open.at(-1)?.startMs ?? -Infinity);
    this.open.push({ startMs, id });
  }

  /** The earliest that it lists. It may have closed. */
  get firstOpen(): OpenSession | undefined {
    return this.sorted()[this.closed];
  }

  /** Spares a search for the session, if it is the earliest. */
  noteClosed(id: number): void {
    if (this.firstOpen?.id === id && ++this.closed === this.open.length) {
      this.open.length = this.closed = 0;
    }
  }

  forgetOpen(): void {
    [this.open, this.closed] = [[], 0];
  }

  /** The earliest open session that starts before `endMs` and is wanted. `find` gives nothing for one that has closed. */
  earliestOpen<Session>(
    find: (id: number) => Session | undefined,
    endMs = Infinity,
    isWanted: (session: Session) => boolean = () => true
  ): Session | undefined {
    const open = this.sorted();
    for (let at = this.closed; at < open.length && (open[at] as OpenSession).startMs < endMs; at++) {
      const session = find((open[at] as OpenSession).id);
      if (!session) {
        void (at === this.closed ? this.closed++ : open.splice(at--, 1));
      } else if (isWanted(session)) {
        return session;
      }
    }
    if (this.closed > 0 && this.closed === open.length) {
      this.forgetOpen();
    }
    return undefined;
  }

  /** The open sessions that start up to this time, latest first. */
  *openBack<Session>(find: (id: number) => Session | undefined, startMs: number): Generator<Session> {
    const open = this.sorted();
    let [at, end] = [this.closed, open.length];
    while (at < end) {
      const middle = (at + end) >> 1;
      [at, end] = (open[middle] as OpenSession).startMs <= startMs ? [middle + 1, end] : [at, middle];
    }
    // One that was deleted and brought back is listed twice.
    const seen = new Set<number>();
    while (--at >= this.closed) {
      const { id } = open[at] as OpenSession;
      const session = seen.has(id) ? undefined : find(id);
      seen.add(id);
      if (session) {
        yield session;
      }
    }
  }

  /** Earliest first, as they mostly open and leave. */
  private sorted(): OpenSession[] {
    if (this.closed > 0 && (!this.isSorted || 2 * this.closed > this.open.length + FEW)) {
      [this.open, this.closed] = [this.open.slice(this.closed), 0];
    }
    if (!this.isSorted) {
      this.open.sort((one, other) => one.startMs - other.startMs);
      this.isSorted = true;
    }
    return this.open;
  }
}
