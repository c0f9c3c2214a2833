import { checkMemory } from '../../../partition/memory/admission';
import type { Intake } from '../../../topology/reports/intake';
import { recordActivity } from '../../actions/activity';
import { Reads } from '../../results/reads';

import { type FillRecord, latestFillOf, recordFill } from './record';
import { Replay } from './replay';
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
  const record = latestFillOf(topology);
  const usable = topology.reports.intakes.filter((intake) => !whyNotFromResults(hosted.solution, intake));
  const streams = [...new Set(usable.map(({ rules }) => rules.feed.stream))];

  await Reads.of(runtime.context).within(org, 'Filling this topology', async (read) => {
    const replay = new Replay(site, read);
    const note = (progress: number): void => {
      const { count: rejected, firstReason: firstRejection } = replay.rejections;
      onProgress(Object.assign(record, { progress, read: replay.read, rejected, firstRejection }));
    };
    for (const [index, stream] of streams.entries()) {
      await replay.scan(stream, { onProgress: (share) => note((SCAN_SHARE * (index + share)) / streams.length) });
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

/** Every key that the replay has met. Leaves come last, so that they find their parents. */
function* keysOf({ reports }: Replay, usable: readonly Intake[]): Generator<TableKey> {
  for (const { table } of usable.toReversed()) {
    const { slots } = reports.tableNamed(table.name) ?? table;
    for (let slot = 0; slot < slots.end; slot++) {
      yield { table: table.name, key: slots.keyOf(slot) };
    }
  }
}
