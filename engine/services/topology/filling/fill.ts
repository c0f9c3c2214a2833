import { Problem } from '../../../model/api/problem';
import { resultsLedger } from '../../../partition/ledgers';
import { checkMemory } from '../../../partition/memory/admission';
import type { Intake } from '../../../topology/reports/intake';
import { recordActivity } from '../../actions/activity';
import { Reads } from '../../results/reads';

import { takeKeptEvents } from './from-events';
import { type FillRecord, latestFillOf, recordFill } from './record';
import { Draft } from './draft';
import { search } from './search';
import type { FillSite } from './site';
import { correctionsBehind, sourceOf } from './sources';
import { type TableKey, transfer } from './transfer';

/** Of the progress. The rest is for the transfer. */
const SCAN_SHARE = 0.8;

class Corrected extends Problem {
  constructor() {
    super(409, 'Events were corrected while they were being read');
  }
}

/** Fills a topology from what its streams have kept. It can begin again at any time, and counts nothing twice. */
export async function fill(site: FillSite, onProgress: (record: FillRecord) => void): Promise<void> {
  for (;;) {
    try {
      return await tryFill(site, onProgress);
    } catch (error) {
      if (!(error instanceof Corrected)) {
        throw error;
      }
    }
  }
}

async function tryFill(site: FillSite, onProgress: (record: FillRecord) => void): Promise<void> {
  const { runtime, hosted, topology } = site;
  const { org } = hosted.record;
  await site.committed();
  const corrections = correctionsBehind(hosted, topology);
  const record = { ...latestFillOf(topology), read: 0 };
  const usable = topology.reports.intakes.filter((intake) => sourceOf(hosted, intake).from !== 'nothing');
  const streams = [...new Set(usable.map(({ rules }) => rules.feed.stream))];

  await Reads.of(runtime.context).within(org, 'Filling this topology', async (read) => {
    const draft = new Draft(site, read);
    const note = (progress: number): void => {
      const { count: rejected, firstReason: firstRejection } = draft.rejections;
      onProgress(Object.assign(record, { progress, rejected, firstRejection }));
    };
    for (const [index, stream] of streams.entries()) {
      const fed = usable.filter(({ rules }) => rules.feed.stream === stream);
      const readBefore = record.read;
      const onScanned = (share: number, results: number): void => {
        record.read = readBefore + results;
        note((SCAN_SHARE * (index + share)) / streams.length);
      };
      await (sourceOf(hosted, fed[0] as Intake).from === 'events'
        ? takeKeptEvents(draft, stream, read, onScanned)
        : takeResults(draft, fed, onScanned));
    }
    let transferred = 0;
    await transfer(draft, keysOf(draft, usable), {
      before: (transaction) => {
        if (correctionsBehind(hosted, topology) !== corrections) {
          throw new Corrected();
        }
        checkMemory(transaction, org);
      },
      after: (transaction, { keys, taken, isLast }) => {
        transferred += keys;
        record.taken += taken;
        note(isLast ? 1 : SCAN_SHARE + (1 - SCAN_SHARE) * Math.min(1, transferred / draft.reports.size));
        recordFill(topology, isLast ? { ...record, state: 'done' } : record);
        if (isLast) {
          const entry = { actor: record.actor ?? '', subject: topology.definition.name, count: record.taken };
          recordActivity(transaction, hosted, { action: 'fill', ...entry });
        }
      },
    });
  });
}

async function takeResults(
  draft: Draft,
  fed: readonly Intake[],
  onProgress: (share: number, results: number) => void
): Promise<void> {
  const { runtime, hosted } = draft.site;
  const { store, clock } = runtime.context;
  const stream = hosted.solution.stream((fed[0] as Intake).rules.feed.stream);
  let [stored, newestMs, results] = [0, 0, 0];
  for await (const { count, toMs } of store.heads(hosted.ledger(resultsLedger(stream)))) {
    stored += count;
    newestMs = Math.max(newestMs, toMs);
  }
  const onRows = (rows: number): void => {
    results += rows;
    onProgress(results / Math.max(1, stored, results), results);
  };
  await search(draft, { fed, nearMs: Math.min(newestMs, clock.nowMs()), onRows });
}

/** Every key that the draft has met. Leaves come last, so that they find their parents. */
function* keysOf({ reports }: Draft, usable: readonly Intake[]): Generator<TableKey> {
  for (const { table } of usable.toReversed()) {
    const { slots } = reports.tableNamed(table.name) ?? table;
    for (let slot = 0; slot < slots.end; slot++) {
      yield { table: table.name, key: slots.keyOf(slot) };
    }
  }
}
