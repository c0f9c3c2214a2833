import { type Column, Kind } from '../../batch/column';
import { divide, multiply, negate } from '../../values/arithmetic';
import { Decimal } from '../../values/decimal';
import { toDouble } from '../../values/numbers';
import type { Stored } from '../../values/stored';
import type { Numeric, Value } from '../../values/value';
import { numberReader } from '../inputs/numbers';
import type { Accumulator, Operation } from '../operation';
import type { Cells } from '../storage/cells';
import { Counter } from '../storage/counter';
import { ProductTotal } from '../storage/product-total';
import { savedNumber } from '../storage/saved';
import { doubleOf, Total } from '../storage/total';

const exactProduct = (a: Numeric, b: Numeric): Decimal => Decimal.of(a).times(Decimal.of(b));

/** Saved as the count, the total, and the total of the squares. */
class Spread implements Accumulator<Numeric, Column> {
  private readonly count: Counter;
  private readonly total: Total;
  private readonly squares: ProductTotal;

  constructor(
    cells: Cells,
    private readonly lostDegrees: number,
    private readonly finish: (variance: Numeric) => Value
  ) {
    this.count = new Counter(cells);
    this.total = new Total(cells);
    this.squares = new ProductTotal(cells, exactProduct);
  }

  update(values: Column, rows: Int32Array, slots: Int32Array, from: number, to: number): void {
    const { kinds, units, scales } = values;
    this.count.update(slots, from, to);
    this.total.update(values, rows, slots, from, to);
    for (let at = from; at < to; at++) {
      const row = rows[at] as number;
      const slot = slots[at] as number;
      if (kinds[row] === Kind.number) {
        this.squares.addScaled(slot, units[row] as number, units[row] as number, 2 * (scales[row] as number));
      } else {
        this.squares.add(slot, values.value(row) as Numeric, values.value(row) as Numeric);
      }
    }
  }

  add(slot: number, value: Numeric): void {
    this.count.add(slot, 1);
    this.total.add(slot, value);
    this.squares.add(slot, value, value);
  }

  retract(slot: number, value: Numeric): boolean {
    this.count.add(slot, -1);
    this.total.add(slot, negate(value));
    this.squares.add(slot, value, negate(value));
    return true;
  }

  merge(slot: number, other: this, otherSlot: number): void {
    this.count.add(slot, other.count.of(otherSlot));
    this.total.merge(slot, other.total, otherSlot);
    this.squares.merge(slot, other.squares, otherSlot);
  }

  save(slot: number, into: Stored[]): void {
    into.push(this.count.of(slot));
    this.total.save(slot, into);
    this.squares.save(slot, into);
  }

  mergeSaved(slot: number, saved: readonly Stored[], at: number): void {
    this.count.add(slot, savedNumber(saved[at]));
    this.total.mergeSaved(slot, saved, at + 1);
    this.squares.mergeSaved(slot, saved, at + 3);
  }

  /** The sums are exact, so the textbook formula loses nothing to cancellation. */
  result(slot: number): Value {
    const count = this.count.of(slot);
    const variance = divide(this.deviationsOf(slot, count), multiply(count, count - this.lostDegrees));
    return variance === null ? null : this.finish(variance);
  }

  /** The count times the squares, less the square of the total. */
  private deviationsOf(slot: number, count: number): Numeric {
    const scale = this.squares.scaleOf(slot);
    const scaledSquares = count * this.squares.unitsOf(slot);
    if (Number.isSafeInteger(scaledSquares) && scale === 2 * this.total.scaleOf(slot)) {
      // The square of the total is never the greater, so it is exact too.
      const units = this.total.unitsOf(slot);
      const deviations = doubleOf(scaledSquares - units * units, scale);
      if (deviations !== undefined) {
        return deviations;
      }
    }
    const total = this.total.decimalOf(slot);
    return this.squares.decimalOf(slot).times(Decimal.of(count)).minus(total.times(total));
  }
}

/** The root of a variance may fit a double although the variance does not. */
function squareRoot(variance: Numeric): Numeric {
  const root = Math.sqrt(toDouble(variance));
  return Number.isFinite(root) ? root : multiply(squareRoot(multiply(variance, 1e-200)), 1e100);
}

function spread(lostDegrees: number, finish: (variance: Numeric) => Value): Operation<Numeric, Column> {
  return { savedLength: 5, reader: numberReader, create: (cells) => new Spread(cells, lostDegrees, finish) };
}

export const variance = spread(1, (value) => value);
export const variancePop = spread(0, (value) => value);
export const stddev = spread(1, squareRoot);
export const stddevPop = spread(0, squareRoot);
