import { ByteWriter } from '../../batch/byte-writer';
import type { ResultRows } from '../../results/block/block';
import { LINE_FEED } from '../../results/block/layout';
import type { ResultFilter } from '../../results/filter';
import type { ResultSearch } from '../../results/search';
import { jsonOf } from '../../results/storage';
import { stringifyJson } from '../../values/json';

import { GroupFilter } from './group-filter';
import { joined } from './joined';
import type { StoredResults } from './results';
import { type Choice, newestWholesOf, wholesOf } from './wholes';

/** A page ends with the piece that takes it past this. */
export const MAX_PAGE_BYTES = 32 * 1024 * 1024;
const PIECE_BYTES = 512 * 1024;

export interface ResultSelection extends ResultFilter {
  /** The current revisions; those with the parts of each period joined; or every revision. */
  shows: 'current' | 'combined' | 'revisions';
  search?: ResultSearch | undefined;
}

export interface PageRequest {
  /** The number that was looked at last. Newest first, the page goes on below it. */
  after: number;
  newestFirst?: boolean;
  limit: number;
  /** The last number when the first page was read. Above it, a list of current results has every revision. */
  listedUpTo: number;
}

const ALL: PageRequest = { after: 0, limit: Infinity, listedUpTo: Infinity };

/** Some results in the order of their list. */
export interface Lines {
  /** The JSON of each, and a line feed. */
  bytes: Buffer;
  /** The number of the last result that was looked at. */
  cursor: number;
}

/** The selected results, in pieces of about a block. Without a page, all of them. */
export async function* linesOf(
  stored: StoredResults,
  selection: ResultSelection,
  page?: PageRequest
): AsyncGenerator<Lines> {
  let bytes = 0;
  for await (const lines of (selection.shows === 'combined' ? wholeLines : partLines)(stored, selection, page ?? ALL)) {
    yield lines;
    if (page && (bytes += lines.bytes.length) >= MAX_PAGE_BYTES) {
      return;
    }
  }
}

async function* partLines(stored: StoredResults, selection: ResultSelection, page: PageRequest): AsyncGenerator<Lines> {
  const group = new GroupFilter(selection.group, selection.search);
  const { after, limit, newestFirst } = page;
  let left = limit;
  for await (const found of rowsOf(stored, selection, page)) {
    const { block } = found;
    const passing = group.passing(found);
    const rows = (newestFirst ? passing.toReversed() : passing).subarray(0, left);
    if (rows.length > 0) {
      yield { bytes: bytesOf({ block, rows }), cursor: block.first + (rows.at(-1) as number) };
    }
    if ((left -= rows.length) === 0) {
      return;
    }
  }
  yield { bytes: Buffer.alloc(0), cursor: newestFirst ? 1 : Math.max(after, stored.end) };
}

async function* rowsOf(
  stored: StoredResults,
  selection: ResultSelection,
  { after, listedUpTo, newestFirst }: PageRequest
): AsyncGenerator<ResultRows> {
  if (newestFirst) {
    return yield* stored[selection.shows === 'current' ? 'scan' : 'scanRevisions'](selection, 0, after - 1, true);
  }
  const currentUpTo = selection.shows === 'current' ? Math.min(listedUpTo, stored.end) : 0;
  if (after < currentUpTo) {
    yield* stored.scan(selection, after, currentUpTo);
  }
  if (currentUpTo < stored.end) {
    yield* stored.scanRevisions(selection, Math.max(after, currentUpTo));
  }
}

function bytesOf({ block, rows }: ResultRows): Buffer {
  const [first, last] = [rows[0] as number, rows.at(-1) as number];
  if (block.isCurrent && last - first + 1 === rows.length) {
    return rows.length === block.length
      ? block.lines
      : block.lines.subarray(block.startOf(first), block.startOf(last + 1));
  }
  const out = new ByteWriter();
  for (const row of rows) {
    if (block.isCurrent) {
      out.copy(block.lines, block.startOf(row), block.startOf(row + 1));
    } else {
      out.text(`${block.json(row)}\n`);
    }
  }
  return out.written;
}

async function* wholeLines(
  stored: StoredResults,
  selection: ResultSelection,
  page: PageRequest
): AsyncGenerator<Lines> {
  const group = new GroupFilter(selection.group, selection.search);
  const { after, limit, newestFirst } = page;
  const choice: Choice = { range: selection, select: (found) => group.candidates(found) };
  const name = stringifyJson([selection.group ?? {}, selection.search?.text ?? '']);
  const found = newestFirst
    ? newestWholesOf(stored, choice, after, limit)
    : wholesOf(stored, { ...choice, name }, after, limit);
  const step = newestFirst ? -1 : 1;
  let left = limit;
  for await (const { parts, numbers, upTo } of found) {
    let out = new ByteWriter();
    let place = 0;
    for await (const results of joined(stored, parts)) {
      for (const unlike of results) {
        const passing = unlike.filter((result) => group.passes(result));
        // No cursor lies between them, so they share a page.
        if (passing.length > left && left < limit) {
          yield { bytes: out.written, cursor: (numbers[place] as number) - step };
          return;
        }
        for (const result of newestFirst ? passing.reverse() : passing) {
          out.text(jsonOf(result));
          out.byte(LINE_FEED);
        }
        left = Math.max(0, left - passing.length);
        place++;
        if (left === 0 || out.length >= PIECE_BYTES) {
          yield { bytes: out.written, cursor: (numbers[place] ?? upTo + step) - step };
          out = new ByteWriter();
        }
        if (left === 0) {
          return;
        }
      }
    }
    yield { bytes: out.written, cursor: upTo };
  }
}
