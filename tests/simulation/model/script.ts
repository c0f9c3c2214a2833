import { Holder, lastOf } from './holder';
import { amountOf, exactSum } from './measures';

/** Does by hand what the script in `definitions.ts` does. */
export class Script extends Holder {
  get groupBy() {
    return this.settings.groupBy;
  }

  get shape() {
    return this.groupBy.toSorted();
  }

  endOf({ timeout = Infinity }) {
    return timeout;
  }

  ownTimeoutOf(session) {
    return this.endOf(session);
  }

  private dataOf({ events }) {
    return { v: exactSum(events.map(({ data }) => data.v ?? 0)) };
  }

  take(item) {
    amountOf(item.data);
    const session = this.takerFor(this.keyOf(item.data), item.time) ?? this.open(item, false);
    this.add(session, item);
    if (item.data.u === 'z') {
      this.close(session, 'deleted');
    } else if (session.events.length >= 4) {
      this.release(session, 'script', item.time);
    } else if (item.data.u === 'y') {
      session.pushed = (session.pushed ?? 0) + 1;
      this.emitResult(session, this.dataOf(session), 'script', {
        id: `${session.id}-${session.pushed}`,
        time: item.time,
      });
    } else {
      session.timeout = this.world.nowMs + 15_000;
    }
    return 'held';
  }

  expire(session) {
    if (session.events.length === 3) {
      Object.assign(session, { timeout: Infinity, pin: null, failed: true });
    } else {
      this.release(session, 'timeout');
    }
  }

  release(session, reason: string, time = lastOf(session)) {
    this.close(session, 'released');
    const error = reason !== 'script' && session.events.length === 3 && 'stuck';
    this.emitResult(session, this.dataOf(session), reason, { time, error });
  }

  contentsOf(session) {
    return { script: { data: this.dataOf(session), error: session.failed ? 'stuck' : null } };
  }
}
