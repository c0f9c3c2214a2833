import { createHash } from 'node:crypto';

import type { IPublishPacket } from 'mqtt';

import type { Move } from '../connector';

/** One message of QoS 1, however often it is sent. */
export interface Flight {
  packetId: number;
  digest: string;
  isCommitted: boolean;
}

export interface Sighting {
  /** None for QoS 0. */
  flight: Flight | undefined;
  isCopy: boolean;
}

type Saved = Array<[packetId: number, digest: string]>;

function digestOf({ topic, payload }: IPublishPacket): string {
  return createHash('sha1').update(`${topic}\0`).update(payload).digest('base64').slice(0, 8);
}

/**
 * The messages that the broker may send again, since it is not known to have their acknowledgements. They are stored in
 * the commit that counts them. A copy has the DUP flag and the packet id of its original [MQTT-3.3.1-1, MQTT-4.4.0-1].
 * An acknowledged packet id is free for another message, so each is forgotten as soon as it cannot come again.
 */
export class InFlight {
  private readonly flights = new Map<number, Flight>();
  /** Those of earlier connections that have not come again. */
  private readonly awaited = new Set<Flight>();

  /** `stored` is the stream's position under `key`. */
  constructor(
    private readonly key: string,
    private stored: string | undefined
  ) {
    for (const [packetId, digest] of JSON.parse(stored ?? '[]') as Saved) {
      const flight = { packetId, digest, isCommitted: true };
      this.flights.set(packetId, flight);
      this.awaited.add(flight);
    }
  }

  /** To be told of each message as it arrives. */
  see(message: IPublishPacket): Sighting {
    const { qos, dup, messageId: packetId = 0 } = message;
    if (qos !== 1) {
      return { flight: undefined, isCopy: false };
    }
    if (!dup) {
      // A broker sends what was unacknowledged before anything new.
      this.expectNoMore();
    }
    const digest = digestOf(message);
    const known = this.flights.get(packetId);
    if (dup && known?.digest === digest) {
      this.awaited.delete(known);
      return { flight: known, isCopy: true };
    }
    const flight = { packetId, digest, isCommitted: false };
    this.flights.set(packetId, flight);
    return { flight, isCopy: false };
  }

  /** No more messages of earlier connections will come again. */
  expectNoMore(): void {
    this.forget(this.awaited);
    this.awaited.clear();
  }

  forget(flights: Iterable<Flight>): void {
    for (const flight of flights) {
      if (this.flights.get(flight.packetId) === flight) {
        this.flights.delete(flight.packetId);
      }
    }
  }

  /** Has `commit` store what is known, with these flights as committed. It is given no move if nothing has changed. */
  async save(taken: readonly Flight[], commit: (moves: Move[]) => Promise<boolean>): Promise<boolean> {
    const isTaken = new Set(taken);
    const saved: Saved = [...this.flights.values()]
      .filter((flight) => flight.isCommitted || isTaken.has(flight))
      .map(({ packetId, digest }) => [packetId, digest]);
    const { key, stored: from } = this;
    const to = JSON.stringify(saved);
    const moves = to === (from ?? '[]') ? [] : [{ key, from, to }];
    if (!(await commit(moves))) {
      return false;
    }
    this.stored = moves[0]?.to ?? from;
    taken.forEach((flight) => (flight.isCommitted = true));
    return true;
  }
}
