import { resultsLedger } from '../../../partition/ledgers';
import { checkMemory } from '../../../partition/memory/admission';
import type { Intake } from '../../../topology/reports/intake';
import { recordActivity } from '../../actions/activity';
import { Reads } from '../../results/reads';

import { type FillRecord, latestFillOf, recordFill } from './record';
import { Replay } from './replay';
import { search } from './search';
import type { FillSite } from './site';
import { whyNotFromResults } from './sources';
import { type TableKey, transfer } from './transfer';

/** Of the progress. The rest is for the transfer. */
const SCAN_SHARE = 0.8;

/** Fills a topology from what its streams have kept. It can begin again at any time, and counts nothing twice. */
export async function fill(site: FillSite, onProgress: (record: FillRecord) => void): Promise<void> {
  const { runtime, hosted, topology } = site;
  const { org } = hosted.record;
  await site.committed();
  const record = { ...latestFillOf(topology), read: 0 };
  const usable = topology.reports.intakes.filter((intake) => !whyNotFromResults(hosted.solution, intake));
  const streams = [...new Set(usable.map(({ rules }) => rules.feed.stream))];

  await Reads.of(runtime.context).within(org, 'Filling this topology', async (read) => {
    const replay = new Replay(site, read);
    const note = (progress: number): void => {
      const { count: rejected, firstReason: firstRejection } = replay.rejections;
      onProgress(Object.assign(record, { progress, rejected, firstRejection }));
    };
    for (const [index, stream] of streams.entries()) {
      const { count, newestMs } = await extentOf(site, stream);
      const readBefore = record.read;
      await search(replay, {
        fed: usable.filter(({ rules }) => rules.feed.stream === stream),
        nearMs: Math.min(newestMs, runtime.context.clock.nowMs()),
        onRows: (rows) => {
          record.read += rows;
          note((SCAN_SHARE * (index + Math.min(1, (record.read - readBefore) / (count || 1)))) / streams.length);
        },
      });
    }
    let transferred = 0;
    await transfer(replay, keysOf(replay, usable), {
      before: (transaction) => checkMemory(transaction, org),
      after: (transaction, { keys, taken, isLast }) => {
        transferred += keys;
        record.taken += taken;
        note(isLast ? 1 : SCAN_SHARE + (1 - SCAN_SHARE) * Math.min(1, transferred / replay.reports.size));
        recordFill(topology, isLast ? { ...record, state: 'done' } : record);
        if (isLast) {
          const entry = { actor: record.actor ?? '', subject: topology.definition.name, count: record.taken };
          recordActivity(transaction, hosted, { action: 'fill', ...entry });
        }
      },
    });
  });
}

async function extentOf({ runtime, hosted }: FillSite, stream: string): Promise<{ count: number; newestMs: number }> {
  const ledger = hosted.ledger(resultsLedger(hosted.solution.stream(stream)));
  const extent = { count: 0, newestMs: 0 };
  for await (const { count, toMs } of runtime.context.store.heads(ledger)) {
    extent.count += count;
    extent.newestMs = Math.max(extent.newestMs, toMs);
  }
  return extent;
}

/** Every key that the replay has met. Leaves come last, so that they find their parents. */
function* keysOf({ reports }: Replay, usable: readonly Intake[]): Generator<TableKey> {
  for (const { table } of usable.toReversed()) {
    const { slots } = reports.tableNamed(table.name) ?? table;
    for (let slot = 0; slot < slots.end; slot++) {
      yield { table: table.name, key: slots.keyOf(slot) };
    }
  }
}
