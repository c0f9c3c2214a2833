import type { MqttConnection } from './connection';
import type { Inbox } from './inbox';
import type { Pings } from './pings';

const LOOK_EVERY_MS = 1000;
const SETTLE_MS = 200;

/**
 * Tells when a session's queue has been read, which MQTT does not say. A broker with a queue keeps as many messages
 * unacknowledged as it may. So now and then the acknowledgements wait for a round trip: if fewer have come by then
 * than at another time, or none, the broker has no more.
 */
export class Backlog {
  isRead: boolean;
  private most = 0;
  private nextLookMs = 0;

  constructor(
    private readonly connection: MqttConnection,
    private readonly inbox: Inbox,
    private readonly pings: Pings
  ) {
    this.isRead = !connection.welcome.sessionPresent;
  }

  /** The engine has taken no input, so a queue may have formed again. */
  reopen(): void {
    this.isRead = false;
    this.nextLookMs = performance.now() + LOOK_EVERY_MS;
  }

  /** Once `isRead` is set, the inbox holds the last of the queue. */
  async look(): Promise<void> {
    const { inbox } = this;
    if (this.isRead) {
      return;
    }
    // Acknowledging empties the inbox for a moment, which is no reason to stop and look.
    const isDue = performance.now() >= this.nextLookMs;
    const goesOn = (): boolean => !isDue && inbox.messages.length > 0;
    await this.settleUnless(() => goesOn() || inbox.isFull);
    if (goesOn()) {
      return;
    }
    await this.roundTrip();
    const { length } = inbox.messages;
    this.isRead = !inbox.isFull && (length === 0 || length < this.most);
    this.most = Math.max(this.most, length);
    this.nextLookMs = performance.now() + LOOK_EVERY_MS;
  }

  private async settleUnless(isNeedless: () => boolean): Promise<void> {
    const { bell } = this.inbox;
    let isSettled = false;
    const timer = setTimeout(() => {
      isSettled = true;
      bell.ring();
    }, SETTLE_MS);
    try {
      while (!isSettled && !isNeedless()) {
        await bell.wait(this.connection.signal);
      }
    } finally {
      clearTimeout(timer);
    }
  }

  /** A full inbox ends it too, since the answer is then stuck behind messages. */
  private async roundTrip(): Promise<void> {
    const { signal } = this.connection;
    signal.throwIfAborted();
    let isAnswered = false;
    this.pings.send(() => {
      isAnswered = true;
      this.inbox.bell.ring();
    });
    while (!isAnswered && !this.inbox.isFull) {
      await this.inbox.bell.wait(signal);
    }
  }
}
