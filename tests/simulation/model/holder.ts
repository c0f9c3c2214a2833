import { iso, keyEndOf, keyOf, lengthMs } from './measures';

export const firstOf = ({ events }) => Math.min(...events.map(({ time }) => time));
export const lastOf = ({ events }) => Math.max(...events.map(({ time }) => time));

/** What the three aggregators share. A session is a list of its events, and everything is found by looking at them all. */
export abstract class Holder {
  sessions = [];
  lastId = 0;
  restartHoldUntilMs = -Infinity;

  /** `step` has the current settings, the counts, and the way downstream. */
  constructor(protected readonly step) {}

  abstract get groupBy(): string[];
  /** What an edit may not change while sessions are open. */
  abstract get shape(): unknown;
  abstract take(item): string;
  abstract release(session, reason: string): void;
  abstract endOf(session): number;

  get settings() {
    return this.step.settings;
  }

  get world() {
    return this.step.world;
  }

  get periodMs() {
    return Infinity;
  }

  get graceMs() {
    const { grace } = this.settings;
    return grace ? lengthMs(grace) : 30_000;
  }

  get waitsOnEventTime() {
    return this.step.upstream.onEventTime;
  }

  keyOf(data) {
    return keyOf(this.groupBy, data);
  }

  groupOf({ key }) {
    return JSON.parse(key);
  }

  periodStart(time: number) {
    return this.periodMs === Infinity ? 0 : time - (time % this.periodMs);
  }

  boundsOf(session) {
    const start = this.periodStart(firstOf(session));
    return this.periodMs === Infinity ? [firstOf(session), lastOf(session)] : [start, start + this.periodMs];
  }

  open(item, canBeLate: boolean) {
    const { nowMs, backfill } = this.world;
    const late = canBeLate && !backfill && nowMs > this.periodStart(item.time) + this.periodMs + this.graceMs;
    const session = { id: ++this.lastId, key: this.keyOf(item.data), events: [], createdAt: nowMs, pin: null, late };
    // A revision may change the events, or take some away. They have arrived all the same.
    session.arrivals = [];
    this.sessions.push(session);
    return session;
  }

  add(session, item, extra = {}) {
    session.events.push({ ...item, ...extra, arrival: this.world.nowMs });
    session.arrivals.push(session.events.at(-1));
    session.backfill = this.world.backfill ?? session.backfill;
  }

  remove(session) {
    this.sessions = this.sessions.filter((other) => other !== session);
  }

  close(session, fate: 'released' | 'deleted') {
    this.remove(session);
    this.step.counts[fate] += session.events.length;
  }

  /** Undoes a deletion. A session whose group has opened another takes no more events. */
  bringBack(session) {
    session.sealed ||= this.takerFor(session.key, firstOf(session)) !== undefined;
    this.reinsert(session);
  }

  reinsert(session) {
    this.sessions = [...this.sessions, session].sort((one, other) => one.id - other.id);
    this.step.counts.deleted -= session.events.length;
  }

  takerFor(key, time: number) {
    return this.sessions.find(
      (session) =>
        session.key === key && !session.sealed && this.periodStart(firstOf(session)) === this.periodStart(time)
    );
  }

  isHeld(session) {
    return session.pin === null && this.world.backfills.has(session.backfill);
  }

  ownTimeoutOf(session) {
    const end = this.endOf(session);
    if (!this.waitsOnEventTime) {
      return end;
    }
    const lag = Math.max(0, ...session.arrivals.map(({ arrival, lateFrom, time }) => arrival - (lateFrom ?? time)));
    const lastArrival = Math.max(...session.arrivals.map(({ arrival }) => arrival));
    const maxWait = lengthMs(this.settings.maxWait ?? '60m');
    return Math.max(Math.min(end + lag, Math.max(end, lastArrival) + maxWait), lastArrival) + this.graceMs;
  }

  timeoutOf(session) {
    return session.pin ?? this.ownTimeoutOf(session);
  }

  /** In the order in which they leave. */
  get due() {
    const { nowMs } = this.world;
    return this.sessions
      .filter((session) => !this.isHeld(session) && Math.max(this.timeoutOf(session), this.restartHoldUntilMs) <= nowMs)
      .sort((one, other) => this.timeoutOf(one) - this.timeoutOf(other) || one.id - other.id);
  }

  expire(session) {
    this.release(session, 'timeout');
  }

  endBatch() {}

  edited() {}

  private get restartHoldEndMs() {
    return this.waitsOnEventTime ? this.world.nowMs + Math.max(30_000, this.graceMs) : -Infinity;
  }

  restarted() {
    this.restartHoldUntilMs = this.restartHoldEndMs;
  }

  /** A start under a clock that was more than a day ahead holds nothing for that long. */
  correctHold() {
    const endMs = Math.max(this.world.nowMs, this.restartHoldEndMs);
    if (this.restartHoldUntilMs > endMs + lengthMs('1d')) {
      this.restartHoldUntilMs = endMs;
    }
  }

  emitResult(session, fields, reason: string, { id = String(session.id), time, error, ...marks } = {}) {
    const [start, end] = time === undefined ? this.boundsOf(session) : [time, time];
    const meta = {
      ...this.spanOf(session),
      start: iso(start),
      end: iso(end),
      id,
      key: id + keyEndOf(start),
      revision: 1,
      stream: this.step.stream.name,
      function: this.step.name,
      reason,
      ...(session.late && { late: true }),
      ...(error && { error }),
    };
    this.step.emit({ data: { ...this.groupOf(session), ...fields, meta }, time: start, lateFrom: end, ...marks });
  }

  spanOf(session) {
    const [start, end] = this.boundsOf(session).map(iso);
    const [firstEventAt, lastEventAt] = [firstOf(session), lastOf(session)].map(iso);
    return { count: session.events.length, start, end, firstEventAt, lastEventAt };
  }

  contentsOf(_session) {
    return {};
  }

  /** As the API shows it. */
  viewOf(session) {
    const held = this.isHeld(session) && this.endOf(session) <= this.world.nowMs;
    return {
      id: String(session.id),
      group: this.groupOf(session),
      values: {},
      ...this.contentsOf(session),
      ...this.spanOf(session),
      createdAt: iso(session.createdAt),
      updatedAt: iso(Math.max(...session.arrivals.map(({ arrival }) => arrival))),
      timeoutAt: held ? null : iso(Math.max(this.timeoutOf(session), this.restartHoldUntilMs)),
      pinned: session.pin !== null,
      held,
      late: session.late,
    };
  }
}
