import { Holder, firstOf, lastOf } from './holder';
import { amountOf, lengthMs, valuesOf } from './measures';
import { Revisions } from './revisions';

const MINUTE_MS = 60_000;

const byFirstEvent = (one, other) => firstOf(one) - firstOf(other) || one.id - other.id;

/** The sessions that begin just before and just after a time. */
function neighboursOf(sessions, time: number) {
  return [sessions.findLast((each) => firstOf(each) <= time), sessions.find((each) => firstOf(each) > time)];
}

export class Aggregate extends Holder {
  readonly revisions = new Revisions(this);
  /** One for each time that it has taken a result which may be revised. */
  readonly inputs = [];
  private inBatch = new Set();
  private latest = 0;
  /** The order in which it first had its key's fields. Another aggregate's groups match its own only in that order. */
  private keyOrder: string[] = [];

  get groupBy() {
    return this.settings.groupBy;
  }

  get shape() {
    return [this.groupBy.toSorted(), this.settings.period, this.periodMs === Infinity];
  }

  /** With `batchEnd`, it takes the bounds of the time window before it. */
  get periodMs() {
    const { period, close } = this.settings;
    return period ? lengthMs(period) : close.batchEnd ? this.step.upstream.windowMs : Infinity;
  }

  get closesByPeriod() {
    const { batchEnd, ...others } = this.settings.close;
    const isBounded = batchEnd ? this.step.upstream.windowMs !== Infinity : this.settings.period !== undefined;
    return isBounded && Object.keys(others).length === 0;
  }

  get isRevised() {
    return this.closesByPeriod || Boolean(this.step.upstream.isRevisable);
  }

  get graceMs() {
    const { grace, period, close } = this.settings;
    return grace ? lengthMs(grace) : Math.min(30_000, lengthMs(period), lengthMs(close.idle));
  }

  private get idleMs() {
    return lengthMs(this.settings.close.idle);
  }

  private get uids() {
    return this.settings.values.map(({ uid }) => uid);
  }

  private limitOf(first: number) {
    const { maxAge, at } = this.settings.close;
    const nextAt = at ? first - (first % MINUTE_MS) + MINUTE_MS : Infinity;
    return Math.min(this.periodStart(first) + this.periodMs, first + lengthMs(maxAge), nextAt);
  }

  endOf(session) {
    return Math.min(this.limitOf(firstOf(session)), lastOf(session) + this.idleMs);
  }

  private gap(one, other) {
    return Math.max(0, firstOf(one) - lastOf(other), firstOf(other) - lastOf(one));
  }

  private endsInTime(one, other) {
    return Math.max(lastOf(one), lastOf(other)) < this.limitOf(Math.min(firstOf(one), firstOf(other)));
  }

  /** Whether the events of `part` belong in the session by time. */
  private fits(session, part) {
    const isWithin = firstOf(session) <= firstOf(part) && lastOf(part) <= lastOf(session);
    return isWithin || (this.gap(session, part) < this.idleMs && this.endsInTime(session, part));
  }

  /** A pinned session that has taken an event which did not fit is stretched, and its span no longer says what fits. */
  private byTime(key) {
    return this.sessions
      .filter((session) => session.key === key && !session.sealed && !session.stretched)
      .sort(byFirstEvent);
  }

  private sessionFor(item) {
    const key = this.keyOf(item.data);
    const event = { events: [item] };
    const fitting = this.byTime(key).filter((session) => this.fits(session, event));
    const [before, after] = neighboursOf(fitting, item.time);
    if (before && after && lastOf(after) < this.limitOf(firstOf(before))) {
      return this.merge(before, after);
    }
    if (before ?? after) {
      return before ?? after;
    }
    const pinned = this.sessions
      .filter((session) => session.key === key && session.pin !== null && !session.sealed)
      .filter((session) => this.periodStart(firstOf(session)) === this.periodStart(item.time))
      .sort(byFirstEvent);
    const [nearestPinned] = neighboursOf(pinned, item.time)
      .filter(Boolean)
      .sort((one, other) => this.gap(one, event) - this.gap(other, event));
    return nearestPinned
      ? Object.assign(nearestPinned, { stretched: true })
      : this.open(item, 'period' in this.settings);
  }

  private merge(one, other) {
    const [older, newer] = one.id < other.id ? [one, other] : [other, one];
    this.remove(newer);
    older.events.push(...newer.events);
    older.arrivals.push(...newer.arrivals);
    older.backfill = this.isHeld(newer) ? newer.backfill : older.backfill;
    older.pin = newer.pin === null ? older.pin : Math.max(older.pin, newer.pin);
    return older;
  }

  private isFull({ events }) {
    return events.length >= (this.settings.close.count ?? Infinity);
  }

  take(item) {
    if (item.replaces) {
      // A withdrawal is no input.
      this.step.counts.in -= item.data.meta.withdrawn ? 1 : 0;
      this.revisions.replace(item);
      return 'held';
    }
    amountOf(item.data);
    const { when, batchEnd } = this.settings.close;
    const session = this.sessionFor(item);
    // On arrival time, `first` and `last` follow the order of arrival.
    const order = this.waitsOnEventTime ? item.time : (this.latest = Math.max(item.time, this.latest + 1 / 1024));
    const input = item.revision && { whole: item.whole, hasLeft: false };
    this.inputs.push(...(input ? [input] : []));
    this.add(session, item, { countsFor: this.uids, order, input });
    if (this.isFull(session)) {
      this.release(session, 'count');
    } else if (when && this.contentsOf(session).values.v >= 15) {
      this.release(session, 'condition');
    } else if (batchEnd) {
      this.inBatch.add(session);
    }
    return 'held';
  }

  endBatch() {
    const ended = [...this.inBatch].filter((session) => this.sessions.includes(session));
    this.inBatch.clear();
    ended.forEach((session) => this.release(session, 'batchEnd'));
  }

  release(session, reason: string) {
    this.close(session, 'released');
    const { values } = this.settings;
    if (session.events.some(({ countsFor }) => this.uids.some((uid) => !countsFor.includes(uid)))) {
      this.world.note('an added value is null');
    }
    if (this.isRevised) {
      return this.revisions.release(session, reason);
    }
    const [names, part] = [{ maker: this.step, values }, this.partOf(session.key, this.boundsOf(session)[0])];
    this.emitResult(session, valuesOf(values, session.events), reason, { names, part });
  }

  /** Only what is kept of a period, or for a topology's coarser leaves, can be combined later. */
  partOf(group: string, start: number) {
    const isPeriod = this.periodMs !== Infinity;
    const canCombine = isPeriod || this.world.topologies.some((topology) => topology.isCoarserThan(this.step));
    return canCombine && { group, of: isPeriod ? start : this.keyOrder.join(), isPeriod, doublings: 0 };
  }

  /** A revision has changed an open session's inputs. */
  rewrite(session, events) {
    session.events = events;
    if (events.length === 0) {
      this.remove(session);
    }
  }

  /** It joins the sessions that opened in its place. If it overlaps one that it cannot join, it takes no more events. */
  bringBack(session) {
    this.reinsert(session);
    this.follow(session);
    let whole = session;
    const others = () => this.byTime(whole.key).filter((other) => other !== whole);
    if (!session.sealed && !session.stretched) {
      for (let other; (other = others().find((each) => this.fits(each, whole)));) {
        whole = this.merge(whole, other);
      }
      whole.sealed = others().some((other) => this.gap(other, whole) === 0);
    }
    if (this.isRevised) {
      this.revisions.bringBack(whole);
    }
    if (this.isFull(whole)) {
      this.release(whole, 'count');
    }
  }

  edited() {
    this.keyOrder = String(this.keyOrder.toSorted()) === String(this.groupBy.toSorted()) ? this.keyOrder : this.groupBy;
    this.followOpenSessions();
  }

  restarted() {
    super.restarted();
    this.followOpenSessions();
  }

  /** After a start or an edit, arrivals follow those in open sessions. Against any others, the clock decides. */
  private followOpenSessions() {
    this.latest = 0;
    this.sessions.forEach((session) => this.follow(session));
  }

  private follow({ events }) {
    const orders = events.flatMap(({ data, order }) => (amountOf(data) === null ? [] : order));
    this.latest = Math.max(this.latest, ...orders);
  }

  contentsOf({ events }) {
    return { values: valuesOf(this.settings.values, events) };
  }
}
