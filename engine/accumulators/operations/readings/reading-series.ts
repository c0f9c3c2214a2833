import { withRoom } from '../../../state/growth';
import { Decimal } from '../../../values/decimal';

/** The scale of a value that is too long to be scaled. It is kept as its text. */
export const LONG = 255;

/** Longer arrays are not kept for the next use. */
const KEPT_LENGTH = 1 << 14;

/** The readings of one state, while they are worked on. A value is `units / 10^scale`, or is in `texts`. */
export class ReadingSeries {
  length = 0;
  ms = new Float64Array(0);
  nanos = new Int32Array(0);
  /** For a long value, its place in `texts`. */
  units = new Float64Array(0);
  scales = new Int32Array(0);
  private texts: string[] = [];

  clear(): void {
    this.length = 0;
    this.texts = this.texts.length > 0 ? [] : this.texts;
    if (this.ms.length > KEPT_LENGTH) {
      [this.ms, this.units] = [new Float64Array(0), new Float64Array(0)];
      [this.nanos, this.scales] = [new Int32Array(0), new Int32Array(0)];
    }
  }

  /** Makes room for so many more. */
  reserve(count: number): void {
    const length = this.length + count;
    if (length > this.ms.length) {
      [this.ms, this.units] = [withRoom(this.ms, length), withRoom(this.units, length)];
      [this.nanos, this.scales] = [withRoom(this.nanos, length), withRoom(this.scales, length)];
    }
  }

  push(ms: number, nanos: number, units: number, scale: number): void {
    const at = this.length++;
    this.ms[at] = ms;
    this.nanos[at] = nanos;
    this.units[at] = units;
    this.scales[at] = scale;
  }

  pushLong(ms: number, nanos: number, text: string): void {
    this.push(ms, nanos, this.texts.push(text) - 1, LONG);
  }

  /** Only for a long value. */
  textAt(at: number): string {
    return this.texts[this.units[at] as number] as string;
  }

  decimalAt(at: number): Decimal {
    const scale = this.scales[at] as number;
    return scale === LONG ? Decimal.parse(this.textAt(at)) : new Decimal(BigInt(this.units[at] as number), scale);
  }

  /** Negative if the one is earlier. */
  compare(one: number, other: number): number {
    const { ms, nanos } = this;
    return (ms[one] as number) - (ms[other] as number) || (nanos[one] as number) - (nanos[other] as number);
  }

  /** The place of the latest, and of several the last; -1 if there is none. */
  latest(): number {
    let latest = this.length - 1;
    for (let at = latest - 1; at >= 0; at--) {
      latest = this.compare(at, latest) > 0 ? at : latest;
    }
    return latest;
  }

  /** By time, and equal times stay in their order. Returns where each has come from, unless none has moved. */
  sort(): number[] | undefined {
    let sorted = 1;
    while (sorted < this.length && this.compare(sorted - 1, sorted) <= 0) {
      sorted++;
    }
    if (sorted >= this.length) {
      return undefined;
    }
    const order: number[] = [];
    for (let at = 0; at < this.length; at++) {
      order.push(at);
    }
    order.sort((one, other) => this.compare(one, other));
    const moved = new Float64Array(this.length);
    for (const column of [this.ms, this.nanos, this.units, this.scales]) {
      for (let at = 0; at < order.length; at++) {
        moved[at] = column[order[at] as number] as number;
      }
      column.set(moved);
    }
    return order;
  }
}
