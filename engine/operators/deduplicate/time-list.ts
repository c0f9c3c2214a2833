import { nanosBetween } from '../../batch/times';

/** A time takes three numbers: its milliseconds, its nanoseconds, and when it was last seen. */
const STRIDE = 3;

/** Up to so many times, none is left out. */
const SHORT = 128;

/** Beyond that, a time may go if its neighbours are nearer to each other than this share of `within`. */
const FINEST_SHARE = 1 / 8;

/** Measured, with room for its list to grow. */
const BYTES_PER_TIME = 32;

export interface Spacing {
  /** Events that are nearer than this are copies. */
  readonly withinMs: number;
  /** How long a time is remembered at least. */
  readonly lifeMs: number;
}

/** Towards later times, or towards earlier ones. */
type Direction = 1 | -1;

/**
 * The event times of one id. As many of its events pass as can be chosen with no two nearer than `within`. Each event
 * raises that number by one or leaves it, so the number that pass is the same in any order of arrival.
 *
 * Going along the times from either end, the **anchors** are the first, and each next one that is `within` past the
 * anchor before. An event raises the number just if it is that far from the nearest anchor on each side.
 */
export class TimeList {
  private values: number[];
  /** Where the times begin in `values`. The room before them is for times that come newest first. */
  private head = 0;
  /** Of a long one, some anchors that have been found, from each end. Each is its distance from that end. */
  private known: { rising: number[]; falling: number[]; withinMs: number; prunesAt: number } | undefined;

  constructor(
    ms: number,
    nanos: number,
    public seenMs: number
  ) {
    this.values = [ms, nanos, seenMs];
  }

  get length(): number {
    return (this.values.length - this.head) / STRIDE;
  }

  get bytes(): number {
    return (BYTES_PER_TIME * this.values.length) / STRIDE;
  }

  forEach(visit: (ms: number, nanos: number) => void): void {
    for (let at = this.head; at < this.values.length; at += STRIDE) {
      visit(this.values[at] as number, this.values[at + 1] as number);
    }
  }

  hasNear(ms: number, nanos: number, withinMs: number): boolean {
    const place = this.placeOf(ms, nanos);
    return this.isNear(place - 1, ms, nanos, withinMs) || this.isNear(place, ms, nanos, withinMs);
  }

  /** Returns whether an event with this time is a copy. */
  add(ms: number, nanos: number, nowMs: number, { withinMs, lifeMs }: Spacing): boolean {
    this.seenMs = Math.max(this.seenMs, nowMs);
    if (this.length >= (this.known?.prunesAt ?? SHORT) || (this.known && this.known.withinMs !== withinMs)) {
      this.prune(nowMs - lifeMs, withinMs);
      this.known = { rising: [], falling: [], withinMs, prunesAt: Math.max(SHORT, 2 * this.length) };
    }
    const place = this.placeOf(ms, nanos);
    if (place < this.length && this.nanosTo(place, ms, nanos) === 0) {
      this.values[this.offsetOf(place) + 2] = this.seenMs;
      return true;
    }
    const before = this.nearAnchor(place - 1, 1, ms, nanos, withinMs);
    const after = this.nearAnchor(place, -1, ms, nanos, withinMs);
    const spare = this.known && [this.spare(place - 1, 1, before, ms, nanos), this.spare(place, -1, after, ms, nanos)];
    const replaced = spare?.[0] ?? spare?.[1];
    if (!this.known) {
      this.values = this.values.toSpliced(this.offsetOf(place), 0, ms, nanos, this.seenMs);
    } else if (replaced === undefined && place < SHORT) {
      this.insertNearHead(place, [ms, nanos, this.seenMs]);
    } else {
      this.values.splice(this.offsetOf(replaced ?? place), replaced === undefined ? 0 : STRIDE, ms, nanos, this.seenMs);
    }
    return before !== undefined || after !== undefined;
  }

  private offsetOf(place: number): number {
    return this.head + STRIDE * place;
  }

  /** It moves the few times before the place, and not the many after it. */
  private insertNearHead(place: number, time: readonly number[]): void {
    if (this.head === 0) {
      this.head = STRIDE * Math.ceil((this.length + 1) / 4);
      this.values = Array.from({ length: this.head }, () => NaN).concat(this.values);
    }
    this.values.copyWithin(this.head - STRIDE, this.head, this.offsetOf(place));
    this.head -= STRIDE;
    time.forEach((number, at) => (this.values[this.offsetOf(place) + at] = number));
  }

  /** The anchor, going in a direction, that is the last up to a neighbour of a new time. Undefined unless it is near that. */
  private nearAnchor(
    neighbour: number,
    direction: Direction,
    ms: number,
    nanos: number,
    withinMs: number
  ): number | undefined {
    const known = (direction > 0 ? this.known?.rising : this.known?.falling) ?? [];
    const fromEnd = (place: number): number => (direction > 0 ? place : this.length - 1 - place);
    // The new time may change those that lie beyond it.
    while (known.length > 0 && (known.at(-1) as number) > fromEnd(neighbour)) {
      known.pop();
    }
    if (!this.isNear(neighbour, ms, nanos, withinMs)) {
      return undefined;
    }
    const lastKnown = known.length > 0 ? fromEnd(known.at(-1) as number) : undefined;
    let anchor = neighbour;
    while (anchor !== lastKnown && this.areNear(anchor - direction, anchor, withinMs)) {
      anchor -= direction;
    }
    if (anchor !== lastKnown) {
      known.push(fromEnd(anchor));
    }
    for (let place = anchor; place !== neighbour;) {
      place += direction;
      if (!this.areNear(anchor, place, withinMs)) {
        anchor = place;
        known.push(fromEnd(anchor));
      }
    }
    return this.isNear(anchor, ms, nanos, withinMs) ? anchor : undefined;
  }

  /** A neighbour that a new time can take the place of, since it is no anchor and the one beyond it is very near. */
  private spare(
    neighbour: number,
    direction: Direction,
    anchor: number | undefined,
    ms: number,
    nanos: number
  ): number | undefined {
    const finestMs = FINEST_SHARE * (this.known?.withinMs ?? 0);
    const isSpare = anchor !== undefined && anchor !== neighbour;
    return isSpare && this.isNear(neighbour - direction, ms, nanos, finestMs) ? neighbour : undefined;
  }

  /** Forgets each anchor together with the times up to the next, if none has been seen since. The other anchors stay such. */
  private prune(limitMs: number, withinMs: number): void {
    const { values, length } = this;
    const kept: number[] = [];
    for (let from = 0, to = 0; from < length; from = to) {
      let seenMs = -Infinity;
      for (; this.areNear(to, from, withinMs); to++) {
        seenMs = Math.max(seenMs, values[this.offsetOf(to) + 2] as number);
      }
      for (let at = this.offsetOf(from); seenMs > limitMs && at < this.offsetOf(to); at++) {
        kept.push(values[at] as number);
      }
    }
    this.values = kept;
    this.head = 0;
  }

  /** Of the first time that is not earlier. */
  private placeOf(ms: number, nanos: number): number {
    let [low, high] = [0, this.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.nanosTo(middle, ms, nanos) > 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private nanosTo(place: number, ms: number, nanos: number): number {
    const at = this.offsetOf(place);
    return nanosBetween(this.values[at] as number, this.values[at + 1] as number, ms, nanos);
  }

  /** False for a place beyond either end. */
  private isNear(place: number, ms: number, nanos: number, withinMs: number): boolean {
    const { values } = this;
    const at = this.offsetOf(place);
    return (
      place >= 0 && at < values.length && areWithin(values[at] as number, values[at + 1] as number, ms, nanos, withinMs)
    );
  }

  private areNear(place: number, other: number, withinMs: number): boolean {
    const at = this.offsetOf(other);
    return this.isNear(place, this.values[at] as number, this.values[at + 1] as number, withinMs);
  }
}

/** Whether two times are less than so much apart. */
export function areWithin(ms: number, nanos: number, otherMs: number, otherNanos: number, withinMs: number): boolean {
  const apartMs = Math.abs(ms - otherMs);
  return apartMs < withinMs || (apartMs === withinMs && (ms < otherMs ? otherNanos < nanos : nanos < otherNanos));
}
