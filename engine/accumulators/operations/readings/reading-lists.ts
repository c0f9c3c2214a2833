import { Decimal } from '../../../values/decimal';
import { compareNumbers, narrow, numberText } from '../../../values/numbers';
import { POWERS, scaleOf } from '../../../values/scaled';
import type { Numeric } from '../../../values/value';
import { RECORD_WORDS, type RecordLists } from '../../storage/record-lists';

import { LONG, type ReadingSeries } from './reading-series';

const RECORD_BYTES = 4 * RECORD_WORDS;

/** Where the parts of a reading lie in its record. A long value's units are the length of its text, which follows. */
const enum Byte {
  ms = 0,
  units = 8,
  nanos = 16,
  scale = 20,
}

/** How many records the reading at this byte takes. */
function recordsAt(view: DataView, at: number): number {
  const isLong = view.getInt32(at + Byte.scale, true) === LONG;
  return isLong ? 1 + Math.ceil(view.getFloat64(at + Byte.units, true) / RECORD_BYTES) : 1;
}

/** For each slot, readings in the order of their arrival. */
export class ReadingLists {
  constructor(readonly records: RecordLists) {}

  addScaled(slot: number, ms: number, nanos: number, units: number, scale: number, recordCount = 1): number {
    const at = 4 * this.records.extend(slot, recordCount);
    const { view } = this.records.pageOf(slot);
    view.setFloat64(at + Byte.ms, ms, true);
    // Adding 0 turns -0 into 0.
    view.setFloat64(at + Byte.units, units + 0, true);
    view.setInt32(at + Byte.nanos, nanos, true);
    view.setInt32(at + Byte.scale, scale, true);
    return at;
  }

  add(slot: number, ms: number, nanos: number, value: Numeric): void {
    const number = typeof value === 'number' ? value : narrow(value);
    const scale = typeof number === 'number' ? scaleOf(number) : -1;
    if (scale >= 0) {
      this.addScaled(slot, ms, nanos, Math.round((number as number) * (POWERS[scale] as number)), scale);
    } else {
      this.addLong(slot, ms, nanos, numberText(number));
    }
  }

  /** Adds the readings of a series from `from` up to `to`. */
  addSeries(slot: number, series: ReadingSeries, from: number, to: number): void {
    const { ms, nanos, units, scales } = series;
    for (let at = from; at < to; at++) {
      if (scales[at] === LONG) {
        this.addLong(slot, ms[at] as number, nanos[at] as number, series.textAt(at));
      } else {
        this.addScaled(slot, ms[at] as number, nanos[at] as number, units[at] as number, scales[at] as number);
      }
    }
  }

  /** Adds the slot's readings to the series. */
  load(slot: number, series: ReadingSeries): void {
    const count = this.records.sizeOf(slot);
    if (count === 0) {
      return;
    }
    const { view } = this.records.pageOf(slot);
    const start = 4 * this.records.startOf(slot);
    series.reserve(count);
    for (let at = start; at < start + RECORD_BYTES * count; at += RECORD_BYTES * recordsAt(view, at)) {
      const ms = view.getFloat64(at + Byte.ms, true);
      const nanos = view.getInt32(at + Byte.nanos, true);
      const scale = view.getInt32(at + Byte.scale, true);
      if (scale === LONG) {
        series.pushLong(ms, nanos, this.textAt(slot, at));
      } else {
        series.push(ms, nanos, view.getFloat64(at + Byte.units, true), scale);
      }
    }
  }

  /**
   * Takes a reading out. Its successor may have been added already, but a third of the same time would leave their
   * order in doubt: then, or if it is not there, this returns false.
   */
  remove(slot: number, ms: number, nanos: number, value: Numeric): boolean {
    const count = this.records.sizeOf(slot);
    if (count === 0) {
      return false;
    }
    const { view } = this.records.pageOf(slot);
    const start = 4 * this.records.startOf(slot);
    const ties: number[] = [];
    for (let at = start; at < start + RECORD_BYTES * count; at += RECORD_BYTES * recordsAt(view, at)) {
      if (view.getFloat64(at + Byte.ms, true) === ms && view.getInt32(at + Byte.nanos, true) === nanos) {
        ties.push(at);
      }
    }
    const found = ties.length > 2 ? undefined : ties.find((at) => compareNumbers(this.valueAt(slot, at), value) === 0);
    if (found !== undefined) {
      this.records.remove(slot, (found - start) / RECORD_BYTES, recordsAt(view, found));
    }
    return found !== undefined;
  }

  private addLong(slot: number, ms: number, nanos: number, text: string): void {
    const at = this.addScaled(slot, ms, nanos, text.length, LONG, 1 + Math.ceil(text.length / RECORD_BYTES));
    this.records.pageOf(slot).buffer.write(text, at + RECORD_BYTES, 'latin1');
  }

  private textAt(slot: number, at: number): string {
    const { view, buffer } = this.records.pageOf(slot);
    return buffer.toString('latin1', at + RECORD_BYTES, at + RECORD_BYTES + view.getFloat64(at + Byte.units, true));
  }

  private valueAt(slot: number, at: number): Decimal {
    const { view } = this.records.pageOf(slot);
    const scale = view.getInt32(at + Byte.scale, true);
    return scale === LONG
      ? Decimal.parse(this.textAt(slot, at))
      : new Decimal(BigInt(view.getFloat64(at + Byte.units, true)), scale);
  }
}
