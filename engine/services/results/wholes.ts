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

export interface Choice {
  range: TimeRange;
  /** Leaves out rows whose wholes are of no interest. */
  select(found: ResultRows): Int32Array;
  /** Equal for equal ways to select. Only with it can the next page use what this one has found. */
  name?: string;
}

export interface Wholes {
  /** For each, the numbers of its parts, ascending. A result that is a whole by itself has one. */
  parts: number[][];
  /** Where each stands in release order. */
  numbers: number[];
  /** No other stands at or before this. */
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
  for (let upTo = after; upTo < stored.end;) {
    const index = await indexAfter(stored, choice, upTo, limit);
    const last = index.placeAfter(stored.end);
    const { bytes } = index;
    memory.take(bytes);
    try {
      for (let place = index.placeAfter(upTo); upTo < Math.min(index.upTo, stored.end);) {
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
        upTo = wholes.upTo = place < last ? (index.numbers[place] as number) - 1 : Math.min(index.upTo, stored.end);
        yield wholes;
      }
    } finally {
      memory.give(bytes);
    }
  }
}

async function indexAfter(
  stored: StoredResults,
  { range, select, name }: Choice,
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
      index = await WholeIndex.of(stored, range, select, { after, wholes, bytes }, take);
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
