/** The index of the first of some ascending numbers that is above a bound, or their length if none is. */
export function firstAbove(ascending: ArrayLike<number>, bound: number): number {
  let low = 0;
  for (let high = ascending.length; low < high;) {
    const middle = (low + high) >>> 1;
    if ((ascending[middle] as number) > bound) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/** Finds a text in any letter case, several times faster than lowering the case of what is searched. */
export function containing(text: string): RegExp {
  return new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i');
}
