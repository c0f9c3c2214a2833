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

/** How far one group has come through its periods. */
export class Track implements Trail {
  /** The newest period that has been released. `lastEvent` and `carry` are as of its end. */
  newest: Interval | undefined = undefined;
  /** The start of the oldest. */
  oldestMs = Infinity;
  lastEvent: bigint | undefined = undefined;
  carry: readonly Stored[] | null = null;
  /** Some of its periods wait to be worked out from the archive, so `carry` may be out of date. */
  isTouched = false;
  private open: OpenSession[] = [];
  private isSorted = true;

  /** Periods that start up to `doubtUpToMs` may have results from before the track began. */
  constructor(
    readonly key: string,
    readonly group: string,
    public doubtUpToMs: number
  ) {}

  noteOpen(startMs: number, id: number): void {
    this.isSorted &&= startMs <= (this.open.at(-1)?.startMs ?? Infinity);
    this.open.push({ startMs, id });
  }

  forgetOpen(): void {
    this.open = [];
  }

  /** The earliest open session that starts before `endMs` and is wanted. `find` gives nothing for one that has closed. */
  earliestOpen<Session>(
    find: (id: number) => Session | undefined,
    endMs = Infinity,
    isWanted: (session: Session) => boolean = () => true
  ): Session | undefined {
    const { open } = this;
    if (!this.isSorted) {
      // Newest first, since the earliest leave first.
      open.sort((one, other) => other.startMs - one.startMs);
      this.isSorted = true;
    }
    for (let at = open.length - 1; at >= 0 && (open[at] as OpenSession).startMs < endMs; at--) {
      const session = find((open[at] as OpenSession).id);
      if (!session) {
        void (at === open.length - 1 ? open.pop() : open.splice(at, 1));
      } else if (isWanted(session)) {
        return session;
      }
    }
    return undefined;
  }
}
