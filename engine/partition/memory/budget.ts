import { Problem } from '../../model/api/problem';
import type { Settings } from '../../model/settings';

import { HEAP_BYTES, MIB, memoryBytesOf } from './limits';

/** Input stops when state takes this share of the limit. */
const INPUT_SHARE = 0.85;

/** Up to here, sessions that are released may still open others downstream. */
const RELEASE_SHARE = 0.92;

/** Work has this share of the limit even if state takes more, so that an operator can always look and flush. */
const LEAST_WORK_SHARE = 0.1;

/** Work mostly makes objects, so it has to fit V8's heap as well. */
const MOST_WORK_BYTES = HEAP_BYTES / 2;

/**
 * An organisation takes at most this share of what the others leave, so there is always some for the next one, and
 * nothing has to be set aside for those that never come.
 */
const OWN_STATE_SHARE = 15 / 16;
const OWN_WORK_SHARE = 3 / 4;

/** Memory that one piece of work has taken. */
export interface Reservation {
  /** Takes more, before it is used. Throws a Problem if there is no room, and then keeps what it had. */
  grow(bytes: number): void;
  /** Gives back that much, or all of it. */
  release(bytes?: number): void;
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

  /** Of the whole process, if no organisation is given. */
  usedBytes(org?: number): number {
    return org === undefined ? this.state.total + this.work.total : this.state.of(org) + this.work.of(org);
  }

  /** The organisation's state has grown by this much, or shrunk. */
  countState(org: number, bytes: number): void {
    this.state.add(org, bytes);
  }

  /** How much input may still add to the organisation's state. */
  roomForInput(org: number): number {
    return this.state.roomFor(org, this.limitBytes * INPUT_SHARE, OWN_STATE_SHARE);
  }

  /** How much timeouts, flushes and a request that has been let in may still add to it. */
  roomForReleases(org: number): number {
    return this.state.roomFor(org, this.limitBytes * RELEASE_SHARE, OWN_STATE_SHARE);
  }

  roomForWork(org: number): number {
    return this.work.roomFor(org, this.workCapacity(this.state.total), OWN_WORK_SHARE);
  }

  /** `purpose` begins a sentence, as "This export" does. The caller must release what it gets. */
  reserve(org: number, purpose: string, bytes = 0): Reservation {
    let held = 0;
    const reservation: Reservation = {
      grow: (more) => {
        if (more > 0 && more > this.roomForWork(org)) {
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

  private workCapacity(stateBytes: number): number {
    return Math.min(MOST_WORK_BYTES, Math.max(this.limitBytes - stateBytes, this.limitBytes * LEAST_WORK_SHARE));
  }

  /** It is worth trying again only if the work would fit an empty engine. */
  private refusal(purpose: string, bytes: number): Problem {
    const need = `${purpose} needs ${Math.ceil(bytes / MIB)} MiB of memory or more`;
    return bytes > this.workCapacity(0) * OWN_WORK_SHARE
      ? new Problem(413, `${need}, which is more than the engine has for it. Make it smaller, or raise MEMORY_MB.`)
      : new Problem(503, `${need}, and the engine has no room for that just now. Try again.`);
  }
}
