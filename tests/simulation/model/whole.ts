import { isDeepStrictEqual } from 'node:util';

import { firstOf, lastOf } from './holder';
import { iso, keyEndOf, valuesOf } from './measures';

/** A result that may be revised: all the events that it rests on, and what it has met on its way. */
export class Whole {
  revision = 0;
  events = [];
  /** The values of its last revision. */
  values = [];
  /** The functions that it met, by the stream or the function with a memory that they follow. Null: today's, next time. */
  readonly pins = new Map();
  /** The row that each lookup found. */
  readonly rows = new Map();
  /** What each aggregator and each stream's end got last. */
  readonly sent = new Map();
  /** Its last revision among the rejected events. */
  waiting = [];
  readonly group: string;
  readonly period: number[] | undefined;
  readonly takesLateEvents: boolean;
  key: string;
  private last;

  constructor(
    readonly aggregate,
    session
  ) {
    this.group = session.key;
    this.period = aggregate.periodMs === Infinity ? undefined : aggregate.boundsOf(session);
    this.takesLateEvents = aggregate.closesByPeriod;
  }

  /** Its events, as counting for today's values. One that was removed and has come back is known by its name. */
  get currentEvents() {
    const { values } = this.aggregate.settings;
    const formerUidOf = ({ uid, name }) =>
      this.values.find((each) => each.name === name && values.every((value) => value.uid !== each.uid))?.uid ?? uid;
    return this.events.map((event) => ({
      ...event,
      countsFor: values
        .filter((value) => [value.uid, formerUidOf(value)].some((uid) => event.countsFor.includes(uid)))
        .map(({ uid }) => uid),
    }));
  }

  /** It meets today's functions and tables meanwhile, and keeps those in the stream and its branches. */
  unpinned(stream, work: () => void) {
    const isElsewhere = ([place, met]) => met && !(place.stream ?? place).line.includes(stream);
    const [pins, rows] = [this.pins, this.rows].map((all) => [...all].filter(isElsewhere));
    this.pins.forEach((_, place) => this.pins.set(place, null));
    this.rows.clear();
    work();
    pins.forEach(([place, pin]) => this.pins.set(place, pin));
    rows.forEach(([place, row]) => this.rows.set(place, row));
  }

  /** Gives its next revision, which has no `data` if nothing is left; or undefined if nothing has changed. */
  revise(events, { id, reason, late = false }) {
    const { step, settings } = this.aggregate;
    const { values } = settings;
    const before = this.last;
    const [first, last] = events.length > 0 ? [firstOf({ events }), lastOf({ events })] : before.extent;
    const fields = { ...JSON.parse(this.group), ...valuesOf(values, events) };
    const state = stateOf(values, events);
    if (isDeepStrictEqual([state, [first, last]], [before?.state, before?.extent])) {
      return undefined;
    }
    this.waiting.splice(0).forEach((rejected) => rejected.giveWay());
    const [start, end] = this.period ?? [first, last];
    this.key ??= id + keyEndOf(start);
    Object.assign(this, {
      events,
      values,
      revision: this.revision + 1,
      last: { fields, state, extent: [first, last] },
    });
    const meta = {
      id: String(id),
      key: this.key,
      revision: this.revision,
      stream: step.stream.name,
      function: step.name,
      reason,
      count: events.length,
      start: iso(start),
      end: iso(end),
      firstEventAt: iso(first),
      lastEventAt: iso(last),
      ...(late && { late }),
      ...(before && { previous: before.fields }),
    };
    return {
      data: events.length > 0 ? { ...fields, meta } : undefined,
      time: start,
      lateFrom: end,
      names: { maker: step, values },
      part: this.aggregate.partOf(this.group, start),
      whole: this,
      revision: { number: this.revision, meta, reached: new Set() },
    };
  }
}

/** All that tells one revision from the next, which is more than its values show. */
function stateOf(values, events) {
  const shown = valuesOf(values, events);
  const times = events.flatMap(({ data, order }) => ((data.v ?? null) === null ? [] : order));
  const hidden = {
    distinct: () => [...new Set(events.flatMap(({ data }) => data.u ?? []))].sort(),
    first: () => Math.min(...times),
    last: () => Math.max(...times),
  };
  return [events.length, values.map(({ name, op }) => shown[name] !== null && [shown[name], hidden[op]?.()])];
}
