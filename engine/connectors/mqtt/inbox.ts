import type { IPublishPacket, MqttClient } from 'mqtt';

import { Bell } from '../waits';

import type { InFlight, Sighting } from './in-flight';

export const MAX_MESSAGES = 1000;
const MAX_BYTES = 4 * 1024 * 1024;
const PUBACK = [0x40, 2];

/** Given this, the library goes on to the next packet and acknowledges nothing. */
const NOT_YET = new Error('Acknowledged after the commit');

export interface Received extends Sighting {
  packet: IPublishPacket;
}

/** Messages that are not yet committed. While it is full, nothing more is read from the broker. */
export class Inbox {
  readonly bell = new Bell();
  readonly messages: Received[] = [];
  private bytes = 0;
  private resume: (() => void) | undefined;

  constructor(private readonly inFlight: InFlight) {}

  get isFull(): boolean {
    return this.messages.length >= MAX_MESSAGES || this.bytes >= MAX_BYTES;
  }

  receive: MqttClient['handleMessage'] = (message, done) => {
    const next = (): void => done(message.qos === 0 ? undefined : NOT_YET);
    this.messages.push({ packet: message, ...this.inFlight.see(message) });
    this.bytes += message.payload.length;
    this.bell.ring();
    if (this.isFull) {
      this.resume = next;
    } else {
      next();
    }
  };

  /**
   * Acknowledges the oldest messages, in order. The library can only do that one by one before it reads the next,
   * which would cost a commit for each.
   */
  acknowledge(count: number, client: MqttClient): void {
    const done = this.messages.splice(0, count);
    this.bytes -= bytesOf(done);
    const packets = done.flatMap(({ flight }) =>
      flight ? [...PUBACK, flight.packetId >> 8, flight.packetId & 0xff] : []
    );
    if (packets.length > 0 && client.stream.writable) {
      client.stream.write(Buffer.from(packets));
    }
    const { resume } = this;
    this.resume = undefined;
    resume?.();
  }
}

export function bytesOf(messages: readonly Received[]): number {
  return messages.reduce((sum, { packet }) => sum + packet.payload.length, 0);
}
