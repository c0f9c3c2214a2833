import { Problem } from '../../model/api/problem';
import type { Settings } from '../../model/settings';

import { HEAP_BYTES, MIB, memoryBytesOf } from './limits';

/** The state of all organisations may take this share of the limit. */
const STATE_SHARE = 0.92;

/** Each organisation may have this share of the limit whatever the others have. */
const LEAST_STATE_SHARE = 0.01;

const SLACK_SHARE = 0.01;

/** Work has this share of the limit even if state takes more, so that an operator can always look and flush. */
const LEAST_WORK_SHARE = 0.1;

/** Work mostly makes objects, so it has to fit V8's heap as well. */
const MOST_WORK_BYTES = HEAP_BYTES / 2;

/**
 * An organisation takes at most this share of what the others leave, so there is always some for the next one, and
 * nothing has to be set aside for those that never come.
 */
const OWN_SHARES = { input: 0.88, growth: 0.95, work: 0.75 };

/** Memory that one piece of work has taken. */
export interface Reservation {
  /** Takes more, before it is used. Throws a Problem if there is no room, and then keeps what it had. */
  grow(bytes: number): void;
  /** Gives back that much, or all of it. */
  release(bytes?: number): void;
  /** Gives back all of it, and refuses to grow again: for work that may outlive whoever cleans up after it. */
  close(): void;
}

class Accounts {
  total = 0;
  private readonly byOrg = new Map<number, number>();

  of(org: number): number {
    return this.byOrg.get(org) ?? 0;
  }

  add(org: number, bytes: number): void {
    this.total += bytes;
    this.byOrg.set(org, this.of(org) + bytes);
  }

  /** How much more the organisation may take of `capacity`. */
  roomFor(org: number, capacity: number, ownShare: number): number {
    const own = this.of(org);
    return (capacity - (this.total - own)) * ownShare - own;
  }
}

/** Counts the memory of one process, by organisation: the state that stays, and what work takes for a while. */
export class MemoryBudget {
  readonly limitBytes: number;
  private readonly state = new Accounts();
  private readonly work = new Accounts();

  constructor(settings: Pick<Settings, 'memoryMb'>) {
    this.limitBytes = memoryBytesOf(settings);
  }

  /** Growth by less than this is no reason to stop work that has begun. */
  get slackBytes(): number {
    return Math.min(this.limitBytes, HEAP_BYTES) * SLACK_SHARE;
  }

  /** Of the whole process, if no organisation is given. */
  usedBytes(org?: number): number {
    return org === undefined ? this.state.total + this.work.total : this.state.of(org) + this.work.of(org);
  }

  /** The organisation's state has grown by this much, or shrunk. */
  countState(org: number, bytes: number): void {
    this.state.add(org, bytes);
  }

  /** While this is above 0, the organisation's input is let in. */
  roomForInput(org: number): number {
    return this.roomForState(org, OWN_SHARES.input);
  }

  /** How much a request that has been let in, timeouts and flushes may still add to the organisation's state. */
  roomForGrowth(org: number): number {
    return this.roomForState(org, OWN_SHARES.growth);
  }

  roomForWork(org: number): number {
    return this.work.roomFor(org, this.workCapacity(this.state.total), OWN_SHARES.work);
  }

  /** `purpose` begins a sentence, as "This export" does. The caller must release what it gets. */
  reserve(org: number, purpose: string, bytes = 0): Reservation {
    let held = 0;
    let isClosed = false;
    const reservation: Reservation = {
      grow: (more) => {
        if (isClosed || (more > 0 && more > this.roomForWork(org))) {
          throw this.refusal(purpose, held + more);
        }
        held += more;
        this.work.add(org, more);
      },
      release: (less = held) => {
        const freed = Math.min(less, held);
        held -= freed;
        this.work.add(org, -freed);
      },
      close: () => {
        isClosed = true;
        reservation.release();
      },
    };
    reservation.grow(bytes);
    return reservation;
  }

  /** Runs work with a reservation that starts empty, and releases it however the work ends. */
  async within<Result>(
    org: number,
    purpose: string,
    work: (reservation: Reservation) => Result | Promise<Result>
  ): Promise<Result> {
    const reservation = this.reserve(org, purpose);
    try {
      return await work(reservation);
    } finally {
      reservation.release();
    }
  }

  private roomForState(org: number, ownShare: number): number {
    const { limitBytes, state } = this;
    const assured = limitBytes * LEAST_STATE_SHARE * ownShare - state.of(org);
    return Math.max(assured, state.roomFor(org, limitBytes * STATE_SHARE, ownShare));
  }

  private workCapacity(stateBytes: number): number {
    return Math.min(MOST_WORK_BYTES, Math.max(this.limitBytes - stateBytes, this.limitBytes * LEAST_WORK_SHARE));
  }

  /** It is worth trying again only if the work would fit an empty engine. */
  private refusal(purpose: string, bytes: number): Problem {
    const need = `${purpose} needs ${Math.ceil(bytes / MIB)} MiB of memory or more`;
    return bytes > this.workCapacity(0) * OWN_SHARES.work
      ? new Problem(413, `${need}, which is more than the engine has for it. Make it smaller, or raise MEMORY_MB.`)
      : new Problem(503, `${need}, and the engine has no room for that just now. Try again.`);
  }
}
