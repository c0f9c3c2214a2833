import type { MqttClient } from 'mqtt';

import { SECOND_MS } from '../../model/duration';

const KEEP_ALIVE_EVERY_MS = 10 * SECOND_MS;

/** A broker reads packets in order, so its answer to a ping says that it has all that was sent before. */
export class Pings {
  /** One for each ping that has no answer yet. The library sends its own too. */
  private readonly waiting: Array<(() => void) | undefined> = [];
  private sentAtMs = performance.now();

  constructor(private readonly client: MqttClient) {
    client.on('packetsend', ({ cmd }) => cmd === 'pingreq' && this.waiting.push(undefined));
    client.on('packetreceive', ({ cmd }) => cmd === 'pingresp' && this.waiting.shift()?.());
  }

  /** Nothing is called if the connection is lost. */
  send(onAnswer?: () => void): void {
    const place = this.waiting.length;
    this.sentAtMs = performance.now();
    if (this.client.connected) {
      this.client.sendPing();
      this.waiting[place] = onAnswer;
    }
  }

  /** While nothing is read from the broker no answer is either, which the library would take for a dead connection. */
  keepAliveUnread(): void {
    if (performance.now() - this.sentAtMs > KEEP_ALIVE_EVERY_MS) {
      this.send();
      this.client.reschedulePing(true);
    }
  }
}
