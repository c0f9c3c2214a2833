import type { ResultRows } from '../../results/block/block';
import type { TimeRange } from '../../results/filter';

import type { StoredResults } from './results';
import { WholeIndex } from './whole-index';

/**
 * The first index is small, so that a short read stays quick. The next is this much larger, and no smaller than this share
 * of what the last had to search, so a long read passes over its periods only a few times however large they are.
 */
const GROWTH = 4;
const FIRST_INDEX = 1000;
const MAX_INDEX_BYTES = 128 * 1024 * 1024;
const WHOLES_AT_ONCE = 20_000;
const MAX_STRETCH = 64_000;
const LISTED_WHOLE_BYTES = 80;

export interface Choice {
  range: TimeRange;
  /** Leaves out rows whose wholes are of no interest. */
  select(found: ResultRows): Int32Array;
  /** Equal for equal ways to select. Only with it can the next page use what this one has found. */
  name?: string;
  /** Only the wholes that stand up to this number. */
  upTo?: number;
}

export interface Wholes {
  /** For each, the numbers of its parts, ascending. A result that is a whole by itself has one. */
  parts: number[][];
  /** Where each stands in release order. */
  numbers: number[];
  /** No other stands at or before this; newest first, at or after it. */
  upTo: number;
}

/**
 * The wholes that stand after a number, each where its first part was released, `limit` at a time.
 */
export async function* wholesOf(
  stored: StoredResults,
  choice: Choice,
  after = 0,
  limit = Infinity
): AsyncGenerator<Wholes> {
  const { memory } = stored.context;
  const end = choice.upTo ?? stored.end;
  for (let upTo = after; upTo < end;) {
    const index = await indexAfter(stored, choice, upTo, limit);
    const last = index.placeAfter(end);
    const { bytes } = index;
    memory.take(bytes);
    try {
      for (let place = index.placeAfter(upTo); upTo < Math.min(index.upTo, end);) {
        const wholes: Wholes = { parts: [], numbers: [], upTo };
        for (; place < last; place++) {
          const parts = index.partsAt(place, stored.end);
          if (parts && wholes.parts.length >= Math.min(limit, WHOLES_AT_ONCE)) {
            break;
          } else if (parts) {
            wholes.parts.push(parts);
            wholes.numbers.push(index.numbers[place] as number);
          }
        }
        upTo = wholes.upTo = place < last ? (index.numbers[place] as number) - 1 : Math.min(index.upTo, end);
        yield wholes;
      }
    } finally {
      memory.give(bytes);
    }
  }
}

/** The wholes that stand below a number, newest first. It goes back by stretches that grow, each of which is read forwards. */
export async function* newestWholesOf(
  stored: StoredResults,
  choice: Choice,
  before: number,
  limit: number
): AsyncGenerator<Wholes> {
  const { memory } = stored.context;
  for (let upTo = before - 1, length = FIRST_INDEX; upTo > 0; length = Math.min(GROWTH * length, MAX_STRETCH)) {
    const after = Math.max(0, upTo - length);
    const some: Wholes[] = [];
    const bytes = (upTo - after) * LISTED_WHOLE_BYTES;
    memory.take(bytes);
    try {
      for await (const wholes of wholesOf(stored, { ...choice, upTo }, after)) {
        some.push(wholes);
      }
      const [parts, numbers] = [some.flatMap((one) => one.parts), some.flatMap((one) => one.numbers)];
      do {
        const newest = { parts: parts.splice(-limit).reverse(), numbers: numbers.splice(-limit).reverse() };
        yield { ...newest, upTo: (numbers.at(-1) ?? after) + 1 };
      } while (parts.length > 0);
    } finally {
      memory.give(bytes);
    }
    upTo = after;
  }
}

async function indexAfter(
  stored: StoredResults,
  { range, select, name, upTo = stored.end }: Choice,
  after: number,
  limit: number
): Promise<WholeIndex> {
  const { stream, context } = stored;
  const { cache, memory, org } = context;
  const filterText = `${range.from} ${range.to} ${stored.revisedUpTo} ${stored.options.withWithdrawn} ${name}`;
  const isPage = name !== undefined && limit < Infinity;
  let index = isPage ? cache.index(stream, filterText, after) : undefined;
  if (index && (await index.isOutdated(stored))) {
    cache.drop(index);
    index = undefined;
  }

  let taken = 0;
  const take = (bytes: number): void => {
    memory.take(bytes);
    taken += bytes;
  };
  try {
    if (!index) {
      const before = cache.index(stream, filterText, after - 1);
      const wholes = Math.max(
        FIRST_INDEX,
        limit,
        GROWTH * (before?.numbers.length ?? 0),
        (before?.searched ?? 0) / GROWTH
      );
      // Each whole may turn out to have more parts, which take as much again.
      const bytes = Math.min(memory.room / 3, isPage ? cache.bytes / 4 : MAX_INDEX_BYTES);
      index = await WholeIndex.of(stored, range, select, { after, upTo, wholes, bytes }, take);
    }
    await index.catchUp(stored, take);
  } finally {
    memory.give(taken);
  }
  if (isPage) {
    cache.keepIndex(org, stream, filterText, index);
  }
  return index;
}
