import { setImmediate as nextTurn } from 'node:timers/promises';

import { combineResults, wholeOf } from '../../results/combine';
import { renamedResult } from '../../results/renaming';
import type { StreamResult } from '../../results/result';
import { type LoadedResult, jsonOf } from '../../results/storage';
import type { Stream } from '../../streams/stream';
import { nanosToMs } from '../../time/instant';
import { fieldReader } from '../../values/fields';
import { canonicalJson } from '../../values/grouping';
import type { Fields } from '../../values/value';
import type { BlockQuery, Store } from '../../store/store';

import type { Hosted } from '../../partition/hosted';
import { readLedger, resultsLedger } from '../../partition/ledgers';
import { type ResultBlockContent, unpackResults } from './result-block';

const RESULTS_PER_TURN = 10_000;
const MAX_PAGE_LENGTH = 32 * 1024 * 1024;

export interface ResultBlock {
  /** Results are numbered from 1, in release order. */
  first: number;
  results: LoadedResult[];
}

export interface ResultFilter {
  /** In nanoseconds: [from, to). */
  from?: bigint | undefined;
  to?: bigint | undefined;
  group?: Fields | undefined;
}

export interface ResultPage {
  results: StreamResult[];
  /** The number of the last result that was looked at. */
  cursor: number;
}

/** The stored results of one stream, up to the last that was released when this was made. */
export class StoredResults {
  readonly end: number;
  private readonly stream: Stream;

  constructor(
    private readonly store: Store,
    private readonly hosted: Hosted,
    streamName: string
  ) {
    this.stream = hosted.solution.stream(streamName);
    this.end = hosted.ledgerEnd(resultsLedger(this.stream));
  }

  /** Whole blocks, so some results may lie outside the query. It lets other work in between them. */
  async *blocks(query: BlockQuery = {}): AsyncGenerator<ResultBlock> {
    const { renamedValues } = this.stream.output;
    let sinceTurn = 0;
    const bounded = { before: this.end + 1, ...query };
    for await (const { first, count, content } of readLedger<ResultBlockContent>(
      this.store,
      this.hosted,
      resultsLedger(this.stream),
      bounded
    )) {
      const stored = unpackResults(content);
      const results = renamedValues.isEmpty ? stored : stored.map((result) => renamedResult(result, renamedValues));
      yield { first, results };
      if ((sinceTurn += count + 10) >= RESULTS_PER_TURN) {
        sinceTurn = 0;
        await nextTurn();
      }
    }
  }

  async page(filter: ResultFilter, after: number, limit: number): Promise<ResultPage> {
    const inGroup = groupTest(filter);
    const results: StreamResult[] = [];
    let length = 0;
    const stoppedAt = await this.scan(filter, after, (result) => {
      if (inGroup(result)) {
        results.push(result);
        length += jsonOf(result).length;
      }
      return results.length >= limit || length >= MAX_PAGE_LENGTH;
    });
    return { results, cursor: stoppedAt ?? Math.max(after, this.end) };
  }

  /** Each whole stands where its first part was released. */
  async combinedPage(filter: ResultFilter, after: number, limit: number): Promise<ResultPage> {
    const inGroup = groupTest(filter);
    const page: ResultPage = { results: [], cursor: after };
    while (page.results.length === 0 && page.cursor < this.end) {
      const wholes = new Map<string | number, StreamResult[]>();
      let length = 0;
      const stoppedAt = await this.scan(filter, page.cursor, (result, number) => {
        if (inGroup(result) || !isDecidedByParts(result, filter)) {
          wholes.set(wholeOf(result) ?? number, [result]);
          length += jsonOf(result).length;
        }
        return wholes.size >= limit || length >= MAX_PAGE_LENGTH;
      });
      await this.gatherParts(wholes, page.cursor);
      page.results = [...wholes.values()].map(combineResults).filter(inGroup);
      page.cursor = stoppedAt ?? this.end;
    }
    return page;
  }

  /** Fills in all parts of the wholes, and removes those that began at or before `after`. */
  private async gatherParts(wholes: Map<string | number, StreamResult[]>, after: number): Promise<void> {
    const samples = [...wholes.values()].flat().filter(({ part }) => part);
    const keys = new Set(samples.map(({ part }) => part?.key));
    const times = new Set(samples.map(({ time }) => time));
    const sorted = [...times].sort((one, other) => Number(one - other));
    const [from, last] = [sorted[0], sorted.at(-1)];
    if (from === undefined || last === undefined) {
      return;
    }
    wholes.forEach((parts, whole) => typeof whole === 'string' && parts.splice(0));
    await this.scan({ from, to: last + 1n }, 0, (result, number) => {
      const whole = keys.has(result.part?.key) && times.has(result.time) ? wholeOf(result) : undefined;
      if (whole !== undefined && number <= after) {
        wholes.delete(whole);
      } else if (whole !== undefined) {
        wholes.get(whole)?.push(result);
      }
      return false;
    });
    // Retention may have dropped a whole since it was first seen.
    wholes.forEach((parts, whole) => parts.length === 0 && wholes.delete(whole));
  }

  /** Visits results in release order until `visit` returns true, and returns that result's number. */
  private async scan(
    { from, to }: ResultFilter,
    after: number,
    visit: (result: LoadedResult, number: number) => boolean
  ): Promise<number | undefined> {
    const [fromMs, toMs] = [from, to].map((time) => (time === undefined ? undefined : nanosToMs(time)));
    for await (const { first, results } of this.blocks({ after, fromMs, toMs })) {
      for (const [offset, result] of results.entries()) {
        const isInRange = (from === undefined || result.time >= from) && (to === undefined || result.time < to);
        if (first + offset > after && isInRange && visit(result, first + offset)) {
          return first + offset;
        }
      }
    }
    return undefined;
  }
}

function groupTest({ group = {} }: ResultFilter): (result: StreamResult) => boolean {
  const wanted = Object.entries(group).map(([field, value]) => ({
    read: fieldReader(field),
    text: canonicalJson(value),
  }));
  return (result) => wanted.every(({ read, text }) => canonicalJson(read(result.data)) === text);
}

/** Whether a part passes the filter exactly if its whole does. */
function isDecidedByParts({ part }: StreamResult, { group = {} }: ResultFilter): boolean {
  return !part || Object.keys(group).every((field) => part.recipe.groupBy.includes(field));
}
