import { equal } from 'node:assert/strict';

import type { ResultQuery } from '../../engine/model/api/results';
import { BATCH_SIZE, keyOf } from '../harness/events';
import { options } from '../harness/options';
import { type Row, type Suite, figure, medianMs } from '../harness/report';
import { Served } from '../harness/served';

import { DEFINITION, release } from './paging';
import { whileReading } from './probe';

const RESULTS = 1_000_000;
const PAGE_SIZE = 50;
const RUNS = 3;

/** The oldest result is the worst to find, newest first. */
const READS: Array<[name: string, query: ResultQuery, found: number]> = [
  ['Newest', {}, PAGE_SIZE],
  ['Search that all match', { search: 'DEVICE' }, PAGE_SIZE],
  ['Search for the oldest', { search: keyOf(0) }, 1],
  ['Search for a key that none has', { search: 'gone-1_a' }, 0],
  ['Newest, combined', { combine: 'true' }, PAGE_SIZE],
  ['Search for the oldest, combined', { search: keyOf(0), combine: 'true' }, 1],
];

/** Times the Results tab's first page on a small and a large store, and other requests meanwhile. */
export const searchSuite: Suite = async (folder) => {
  const rows = READS.map(([name]): Row => ({ Read: name }));
  for (const results of [BATCH_SIZE, options.events ?? RESULTS]) {
    await Served.with(folder, DEFINITION, async (served) => {
      await release(served, results, (index) => index);
      for (const [at, [, query, found]] of READS.entries()) {
        const read = async (): Promise<void> => {
          const page = await served.client.results('bench', 'events', { ...query, order: 'desc', limit: PAGE_SIZE });
          equal(page.items.length, found);
        };
        const row = rows[at] as Row;
        const { reads } = await whileReading(served, async () => {
          row[`${figure(results)} results`] = figure(await medianMs(RUNS, read), 'ms');
        });
        if (results > BATCH_SIZE) {
          row['Other requests meanwhile'] = reads;
        }
      }
    });
  }
  return rows;
};
