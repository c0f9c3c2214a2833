import { type Column, Kind } from '../../batch/column';
import { divide, multiply, negate } from '../../values/arithmetic';
import type { Stored } from '../../values/stored';
import type { Numeric, Value } from '../../values/value';
import { type Weighted, weightedReader } from '../inputs/numbers';
import type { Accumulator, Operation } from '../operation';
import { ProductTotal } from '../storage/product-total';
import { Total } from '../storage/total';

/** Saved as the total of the weighted values, and the total of the weights. */
class WeightedAverage implements Accumulator<Weighted<Numeric>, Weighted<Column>> {
  constructor(
    private readonly products: ProductTotal,
    private readonly weights: Total
  ) {}

  update(columns: Weighted<Column>, rows: Int32Array, slots: Int32Array, from: number, to: number): void {
    const [values, weights] = columns;
    for (let at = from; at < to; at++) {
      const row = rows[at] as number;
      const slot = slots[at] as number;
      if (values.kinds[row] === Kind.number && weights.kinds[row] === Kind.number) {
        const scale = (values.scales[row] as number) + (weights.scales[row] as number);
        this.products.addScaled(slot, values.units[row] as number, weights.units[row] as number, scale);
      } else {
        this.products.add(slot, values.value(row) as Numeric, weights.value(row) as Numeric);
      }
    }
    this.weights.update(weights, rows, slots, from, to);
  }

  add(slot: number, [value, weight]: Weighted<Numeric>): void {
    this.products.add(slot, value, weight);
    this.weights.add(slot, weight);
  }

  retract(slot: number, [value, weight]: Weighted<Numeric>): boolean {
    this.add(slot, [value, negate(weight)]);
    return true;
  }

  merge(slot: number, other: this, otherSlot: number): void {
    this.products.merge(slot, other.products, otherSlot);
    this.weights.merge(slot, other.weights, otherSlot);
  }

  save(slot: number, into: Stored[]): void {
    this.products.save(slot, into);
    this.weights.save(slot, into);
  }

  mergeSaved(slot: number, saved: readonly Stored[], at: number): void {
    this.products.mergeSaved(slot, saved, at);
    this.weights.mergeSaved(slot, saved, at + 2);
  }

  result(slot: number): Value {
    return divide(this.products.valueOf(slot), this.weights.valueOf(slot));
  }
}

export const weightedAvg: Operation<Weighted<Numeric>, Weighted<Column>> = {
  savedLength: 4,
  reader: weightedReader,
  create: (cells) => new WeightedAverage(new ProductTotal(cells, multiply), new Total(cells)),
};
