type Numbers = Int32Array | Float64Array;

/** The array itself if it is long enough, and otherwise a longer copy. What is not yet written takes no memory. */
export function withRoom<Kind extends Numbers>(array: Kind, length: number): Kind {
  if (length <= array.length) {
    return array;
  }
  const longer = new (array.constructor as new (length: number) => Kind)(Math.max(length, 2 * array.length));
  longer.set(array);
  return longer;
}
