import { hashOf } from '../../../state/keys';

const range = new Int32Array(2);

/**
 * The value of this rank, from 0, among different values that occur `counts` times each. It is a quickselect, and
 * reorders both lists alike. A seeded hash picks the pivots, so that no sender can choose an order that is slow.
 */
export function selectRank(values: number[], counts: number[], rank: number): number {
  for (let from = 0, to = values.length, left = rank; ;) {
    range[0] = from;
    range[1] = to;
    const chosen = from + ((hashOf(range, 0, 2) >>> 1) % (to - from));
    const pivot = values[chosen] as number;
    const pivotCount = counts[chosen] as number;
    let lesser = from;
    let lesserCount = 0;
    swap(values, counts, chosen, to - 1);
    for (let at = from; at < to - 1; at++) {
      if ((values[at] as number) < pivot) {
        lesserCount += counts[at] as number;
        swap(values, counts, at, lesser++);
      }
    }
    swap(values, counts, lesser, to - 1);
    if (left < lesserCount) {
      to = lesser;
    } else if (left >= lesserCount + pivotCount && lesser + 1 < to) {
      left -= lesserCount + pivotCount;
      from = lesser + 1;
    } else {
      return pivot;
    }
  }
}

function swap(values: number[], counts: number[], one: number, other: number): void {
  const value = values[one] as number;
  const count = counts[one] as number;
  values[one] = values[other] as number;
  counts[one] = counts[other] as number;
  values[other] = value;
  counts[other] = count;
}
