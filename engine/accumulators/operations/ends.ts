import { type Column, Kind } from '../../batch/column';
import { joinTime, Times } from '../../batch/times';
import { isFields } from '../../values/fields';
import { detach, groupValue, scalarText } from '../../values/grouping';
import { parseJson, stringifyJson } from '../../values/json';
import { compareValues } from '../../values/numbers';
import { POWERS } from '../../values/scaled';
import type { Stored } from '../../values/stored';
import type { Value } from '../../values/value';
import type { ArrivalClock } from '../arrival-clock';
import { valueReader } from '../inputs/presence';
import type { Accumulator, Operation, Ordering } from '../operation';
import type { BoxCodec, Boxes } from '../storage/boxes';
import type { Cells } from '../storage/cells';

/** A scalar, or else JSON in a list of one: text alone cannot hold an object or half a surrogate pair. */
type Held = number | boolean | string | readonly [json: string];

const HELD_BOX: BoxCodec<Held> = {
  save: (held) => held,
  load: (stored) => stored as Held,
  bytesOf: (held) => (typeof held === 'object' ? 80 + 2 * held[0].length : 24 + 2 * String(held).length),
};

function hold(value: Value): Held {
  if (typeof value === 'number' || typeof value === 'boolean') {
    return value;
  }
  const isPlain = typeof value === 'string' ? value.isWellFormed() : !Array.isArray(value) && !isFields(value);
  return isPlain ? detach(String(value)) : [detach(stringifyJson(value))];
}

/** Scalars are shown as groups are, so that CSV and JSON give the same result. */
function shown(held: Held): Value {
  if (typeof held === 'number' && Math.abs(held) <= Number.MAX_SAFE_INTEGER) {
    return held || 0;
  }
  return typeof held === 'object' ? parseJson(held[0]) : groupValue(scalarText(held));
}

/** Splits one time. */
const split = new Times(1);

/** Its cells are a time's milliseconds, or NaN, its nanoseconds, and the value unless that is boxed. Saved as both. */
class End implements Accumulator<Value, Column> {
  private readonly at: number;
  private readonly boxes: Boxes<Held>;

  constructor(
    private readonly cells: Cells,
    private readonly direction: number,
    private readonly ordering: Ordering
  ) {
    this.at = cells.claim(NaN, 0, 0);
    this.boxes = cells.claimBoxes(HELD_BOX);
  }

  update(values: Column, rows: Int32Array, slots: Int32Array, from: number, to: number, times: Times): void {
    const tieLead = this.ordering.tiesByValue ? 0 : this.direction;
    for (let at = from; at < to; at++) {
      const row = rows[at] as number;
      const slot = slots[at] as number;
      const ms = times.ms[row] as number;
      const nanos = times.nanos[row] as number;
      const lead = this.leadOf(slot, ms, nanos) || tieLead;
      if (lead > 0 && values.kinds[row] === Kind.number) {
        this.boxes.delete(slot);
        this.put(slot, ms, nanos, (values.units[row] as number) / (POWERS[values.scales[row] as number] as number));
      } else if (lead >= 0) {
        this.offer(slot, ms, nanos, hold(values.value(row) as Value));
      }
    }
  }

  add(slot: number, value: Value, time: bigint): void {
    split.set(0, time);
    this.offer(slot, split.ms[0] as number, split.nanos[0] as number, hold(value));
  }

  retract(slot: number, _value: Value, time: bigint): boolean {
    split.set(0, time);
    return this.leadOf(slot, split.ms[0] as number, split.nanos[0] as number) !== 0;
  }

  merge(slot: number, other: this, otherSlot: number): void {
    if (!other.isEmpty(otherSlot)) {
      this.offer(slot, other.cell(otherSlot, 0), other.cell(otherSlot, 1), other.heldIn(otherSlot));
    }
  }

  save(slot: number, into: Stored[]): void {
    if (this.isEmpty(slot)) {
      into.push(null, null);
    } else {
      into.push(joinTime(this.cell(slot, 0), this.cell(slot, 1)), this.heldIn(slot));
    }
  }

  mergeSaved(slot: number, saved: readonly Stored[], at: number): void {
    if (saved[at] !== null) {
      split.set(0, BigInt(saved[at] as bigint));
      this.offer(slot, split.ms[0] as number, split.nanos[0] as number, saved[at + 1] as Held);
    }
  }

  result(slot: number): Value {
    return this.isEmpty(slot) ? null : shown(this.heldIn(slot));
  }

  followArrivals(slots: Int32Array, arrivals: ArrivalClock): void {
    slots.forEach((slot) => arrivals.follow(this.cell(slot, 0), this.cell(slot, 1)));
  }

  private cell(slot: number, offset: number): number {
    return this.cells.numbers[slot * this.cells.width + this.at + offset] as number;
  }

  private isEmpty(slot: number): boolean {
    return Number.isNaN(this.cell(slot, 0));
  }

  private heldIn(slot: number): Held {
    return this.boxes.get(slot) ?? this.cell(slot, 2);
  }

  /** Positive if a value of this time replaces the slot's, and 0 if the times are equal. */
  private leadOf(slot: number, ms: number, nanos: number): number {
    return this.isEmpty(slot) ? 1 : (ms - this.cell(slot, 0) || nanos - this.cell(slot, 1)) * this.direction;
  }

  private offer(slot: number, ms: number, nanos: number, held: Held): void {
    const { arrivals, tiesByValue } = this.ordering;
    const lead =
      this.leadOf(slot, ms, nanos) || (tiesByValue ? compareValues(held, this.heldIn(slot)) : 1) * this.direction;
    arrivals?.follow(ms, nanos);
    if (lead > 0 && typeof held === 'number') {
      this.boxes.delete(slot);
      this.put(slot, ms, nanos, held);
    } else if (lead > 0) {
      this.boxes.set(slot, held);
      this.put(slot, ms, nanos, 0);
    }
  }

  private put(slot: number, ms: number, nanos: number, value: number): void {
    const { numbers, width } = this.cells;
    const at = slot * width + this.at;
    numbers[at] = ms;
    numbers[at + 1] = nanos;
    numbers[at + 2] = value;
  }
}

function end(direction: number): Operation<Value, Column> {
  return {
    savedLength: 2,
    reader: valueReader,
    create: (cells, _definition, ordering) => new End(cells, direction, ordering),
  };
}

export const first = end(-1);
export const last = end(1);
