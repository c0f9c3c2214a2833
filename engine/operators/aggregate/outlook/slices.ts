import type { Loading } from '../../../state/loading';

/** About as many plain sessions or steps as one slice works out. */
const SLICE_COST = 512;

/**
 * Cuts work into slices. Each takes items only once it runs, until they have cost enough: `take` gives one's cost. The
 * work goes on with `finish`, which may read the store.
 */
export function* inSlices<Item, Result>(
  items: Iterable<Item>,
  begin: () => { take(item: Item): number; finish(): Loading<Result> }
): Generator<Loading<Result>> {
  const rest = items[Symbol.iterator]();
  let isDone = false;
  function* slice(): Loading<Result> {
    const { take, finish } = begin();
    for (let cost = 0; cost < SLICE_COST && !isDone;) {
      const next = rest.next();
      isDone = next.done === true;
      cost += next.done ? 0 : take(next.value);
    }
    return yield* finish();
  }
  while (!isDone) {
    yield slice();
  }
}

/** The same for work that reads nothing. `take` adds to what its slice gives. */
export function gatherInSlices<Item, Result>(
  items: Iterable<Item>,
  empty: () => Result,
  take: (item: Item, into: Result) => number
): Iterable<Loading<Result>> {
  return inSlices(items, () => {
    const result = empty();
    return {
      take: (item) => take(item, result),
      *finish() {
        return result;
      },
    };
  });
}
