import { METRIC_NAMES } from '../../model/query/metrics';
import { connectorReading, diskReading, streamReadings } from '../../query/metrics/readings';
import type { Reading } from '../../query/metrics/sample';
import { Pacer } from '../../query/pacer';
import { encode } from '../../store/encoding';
import type { LedgerId } from '../../store/store';
import { every, type Chore } from '../../partition/chore';
import type { Hosted } from '../../partition/hosted';
import type { Runtime } from '../../partition/runtime';
import type { Transaction } from '../../partition/transaction';

import { withIds } from './names';
import { DISK_HISTORY, HISTORY_LEDGER, saveReadings } from './samples';

const EXPIRED_SAMPLES_PER_RUN = 2000;

/** Samples the metrics of every solution. It measures beside the loop, since that can mean visiting every session. */
export function historyChore(runtime: Runtime): Chore {
  const { settings, log } = runtime.context;
  let recording: Promise<void> | undefined;
  return every(settings.historyInterval, ({ nowMs }) => {
    if (runtime.trouble === undefined) {
      recording ??= record(runtime, nowMs)
        .catch((error) => log.debug({ err: error }, 'A sample of the metrics was not recorded'))
        .finally(() => (recording = undefined));
    }
  });
}

async function record(runtime: Runtime, nowMs: number): Promise<void> {
  const gauge = { nowMs, pacer: new Pacer(), metrics: METRIC_NAMES };
  const measured = new Map<Hosted, Reading[]>();
  for (const hosted of (await runtime.state()).solutions.values()) {
    const elsewhere = runtime.context.share?.elsewhere?.(hosted);
    // Both are taken before the first pause, in which an edit may rename something.
    const [{ solution }, connectors] = [hosted, hosted.connectors().map(connectorReading)];
    const readings = await streamReadings(solution.streams.values(), { ...gauge, elsewhere });
    measured.set(hosted, withIds([...readings, ...connectors], solution));
  }

  await runtime.run(async (transaction) => {
    const { store } = transaction.context;
    const head = { count: 1, fromMs: nowMs, toMs: nowMs };
    // A solution that was deleted meanwhile must get no ledger again.
    for (const hosted of transaction.state.solutions.values()) {
      const readings = measured.get(hosted);
      if (readings) {
        transaction.append(hosted, HISTORY_LEDGER, saveReadings(readings), head);
        await expire(transaction, hosted.ledger(HISTORY_LEDGER));
      }
    }
    const last = ((await store.ledgers(DISK_HISTORY.owner)).get(DISK_HISTORY.name) ?? 0) + 1;
    const content = encode(saveReadings([diskReading(await store.diskUse())]));
    transaction.write({ type: 'putBlock', ledger: DISK_HISTORY, ...head, last, atMs: transaction.steadyMs, content });
    await expire(transaction, DISK_HISTORY);
  });
}

async function expire(transaction: Transaction, ledger: LedgerId): Promise<void> {
  const { store, settings } = transaction.context;
  const expiredUpToMs = transaction.steady.expiredUpTo(settings.historyRetention);
  let upTo = 0;
  let count = 0;
  for await (const { last, atMs } of store.heads(ledger)) {
    if (atMs > expiredUpToMs || ++count > EXPIRED_SAMPLES_PER_RUN) {
      break;
    }
    upTo = last;
  }
  if (upTo > 0) {
    transaction.write({ type: 'trimLedger', ledger, upTo });
  }
}
