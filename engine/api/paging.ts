import type { Page } from '../model/api/common';
import { Problem } from '../model/api/problem';
import { stringifyJson } from '../values/json';

const MAX_PAGE_LENGTH = 32 * 1024 * 1024;

interface PageRequest {
  limit: number;
  cursor?: string | undefined;
}

export function badCursor(): Problem {
  return new Problem(400, '"cursor" is not the "next" of a page of this list');
}

export function numberOf(cursor: string | undefined): number | undefined {
  if (cursor !== undefined && !/^\d{1,15}$/.test(cursor)) {
    throw badCursor();
  }
  return cursor === undefined ? undefined : Number(cursor);
}

/** Pages a short list by position. */
export function pageOf<Item>(items: readonly Item[], { limit, cursor }: PageRequest): Page<Item> {
  const from = numberOf(cursor) ?? 0;
  return { items: items.slice(from, from + limit), next: from + limit < items.length ? String(from + limit) : null };
}

/** Takes one page from items that may be many and large. `cursorOf` names the place after the last one taken. */
export async function takePage<Item>(
  source: AsyncIterable<Item> | Iterable<Item>,
  limit: number,
  cursorOf: (last: Item, count: number) => number
): Promise<Page<Item>> {
  const items: Item[] = [];
  let length = 0;
  for await (const item of source) {
    if (items.length >= limit || length >= MAX_PAGE_LENGTH) {
      return { items, next: String(cursorOf(items.at(-1) as Item, items.length)) };
    }
    items.push(item);
    length += stringifyJson(item).length;
  }
  return { items, next: null };
}
