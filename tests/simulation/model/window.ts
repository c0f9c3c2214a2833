import { Holder, firstOf } from './holder';
import { withTodaysNames } from './names';

export class Window extends Holder {
  /** The timeout that the buffers of each time window share, by its start. It never moves earlier. */
  private shared = new Map();

  get groupBy() {
    return this.settings.partitionBy;
  }

  get shape() {
    const { type, size, partitionBy, distinctBy } = this.settings;
    return [type, size, partitionBy.toSorted(), distinctBy];
  }

  get periodMs() {
    return this.settings.type === 'time' ? this.settings.size * 1000 : Infinity;
  }

  get graceMs() {
    return this.settings.grace ? super.graceMs : Math.min(30_000, this.periodMs);
  }

  get waitsOnEventTime() {
    return this.settings.type === 'time' && super.waitsOnEventTime;
  }

  endOf(session) {
    return this.settings.type === 'time' ? this.boundsOf(session)[1] : (session.delayEndsAt ?? Infinity);
  }

  private startOf(session) {
    return this.periodStart(firstOf(session));
  }

  ownTimeoutOf(session) {
    return Math.max(super.ownTimeoutOf(session), this.shared.get(this.startOf(session)) ?? -Infinity);
  }

  private share(session) {
    if (this.settings.type === 'time' && session.pin === null) {
      this.shared.set(this.startOf(session), this.ownTimeoutOf(session));
    }
  }

  take(item) {
    const { type, size, delaySize, distinctBy } = this.settings;
    const session = this.takerFor(this.keyOf(item.data), item.time) ?? this.open(item, type === 'time');
    if (distinctBy && (item.data.u ?? null) !== null && session.events.some(({ data }) => data.u === item.data.u)) {
      return 'duplicate';
    }
    this.add(session, item);
    this.share(session);
    if (type === 'count' && session.events.length === size) {
      this.release(session, 'count');
    } else if (type === 'countWithDelay' && session.events.length === size) {
      Object.assign(session, { sealed: true, delayEndsAt: this.world.nowMs + delaySize * 1000 });
    }
    return 'held';
  }

  remove(session) {
    super.remove(session);
    if (!this.sessions.some((other) => this.startOf(other) === this.startOf(session))) {
      this.shared.delete(this.startOf(session));
    }
  }

  expire(session) {
    this.release(session, session.delayEndsAt ? 'count' : 'timeout');
  }

  release(session, reason: string) {
    this.close(session, 'released');
    const items = session.events.map((item) => withTodaysNames(item, this.step.upstream));
    if (this.step.isLast) {
      return this.emitResult(session, { events: items.map(({ data }) => data) }, reason);
    }
    items.forEach(({ data, time, lateFrom, names, claims, only }) =>
      this.step.emit({ data, time, lateFrom, names, claims, only })
    );
    this.step.endBatchDownstream();
  }

  bringBack(session) {
    super.bringBack(session);
    this.share(session);
  }

  edited() {
    this.shared.clear();
    this.sessions.forEach((session) => this.share(session));
  }

  restarted() {
    super.restarted();
    this.edited();
  }

  contentsOf({ delayEndsAt }) {
    const { type, size, distinctBy } = this.settings;
    return {
      buffer: { size: type === 'time' ? null : size, distinct: Boolean(distinctBy), full: Boolean(delayEndsAt) },
    };
  }
}
