import { METRIC_NAMES } from '../../model/query/metrics';
import type { Hosted } from '../../partition/hosted';
import { DISK_HISTORY, HISTORY_LEDGER } from '../../partition/ledgers';
import type { Runtime } from '../../partition/runtime';
import { ENGINE_SCOPE, type Scope, keyOf, scopeOf } from '../../partition/scope';
import { every, type BackgroundTask } from '../../partition/tasks/background-task';
import type { Transaction } from '../../partition/transaction';
import { connectorReading, diskReading, streamReadings } from '../../query/metrics/readings';
import type { Reading } from '../../query/metrics/sample';
import { Pacer } from '../../query/pacer';
import { encode } from '../../store/encoding';
import type { LedgerId } from '../../store/store';

import { withIds } from './names';
import { saveReadings } from './samples';

const EXPIRED_SAMPLES_PER_RUN = 2000;

/** Samples the metrics of every solution. It measures beside the loop, since that can mean visiting every session. */
export function historyTask(runtime: Runtime): BackgroundTask {
  const { settings } = runtime.context;
  let recording: Promise<void> | undefined;
  return every(settings.historyInterval, ({ nowMs, solutions }) => {
    if (runtime.trouble === undefined) {
      recording ??= record(runtime, nowMs, solutions.map(scopeOf))
        .catch((error) => complain(runtime, error))
        .finally(() => (recording = undefined));
    }
  });
}

/** `free` are the solutions that are not in the midst of a request or a rollback. It waits for the others. */
async function record(runtime: Runtime, nowMs: number, free: readonly Scope[]): Promise<void> {
  const gauge = { nowMs, pacer: new Pacer(), metrics: METRIC_NAMES };
  const head = { count: 1, fromMs: nowMs, toMs: nowMs };
  const stored: Array<Promise<unknown>> = [];
  const freeKeys = new Set(free.map(keyOf));
  const busy = Array.from(runtime.latestState.solutions.values(), scopeOf).filter(
    (scope) => !freeKeys.has(keyOf(scope))
  );
  for (const scope of [...free, ...busy]) {
    const state = freeKeys.has(keyOf(scope)) ? runtime.latestState : await runtime.state(scope).catch(() => undefined);
    const measured = await measure(state?.at(scope), gauge);
    const append = async (transaction: Transaction): Promise<void> => {
      const hosted = transaction.state.at(scope);
      // A solution that was deleted meanwhile must get no ledger again.
      if (measured && hosted?.record.uid === measured.uid) {
        transaction.append(hosted, HISTORY_LEDGER, saveReadings(measured.readings), head);
        await expire(transaction, hosted.ledger(HISTORY_LEDGER));
      }
    };
    stored.push(runtime.run(append, { scope }).catch((error: unknown) => complain(runtime, error)));
  }

  const appendDisk = async (transaction: Transaction): Promise<void> => {
    const { store } = transaction.context;
    const last = ((await store.ledgers(DISK_HISTORY.owner)).get(DISK_HISTORY.name) ?? 0) + 1;
    const content = encode(saveReadings([diskReading(await store.diskUse())]));
    transaction.write({ type: 'putBlock', ledger: DISK_HISTORY, ...head, last, atMs: transaction.steadyMs, content });
    await expire(transaction, DISK_HISTORY);
  };
  await Promise.all([...stored, runtime.run(appendDisk, { scope: ENGINE_SCOPE })]);
}

/** Nothing for one that is gone, or whose store cannot be read. */
async function measure(
  hosted: Hosted | undefined,
  gauge: Parameters<typeof streamReadings>[1]
): Promise<{ uid: string; readings: Reading[] } | undefined> {
  if (!hosted) {
    return undefined;
  }
  const { elsewhere } = hosted;
  // Both are taken before the first pause, in which an edit may rename something.
  const [{ solution, record }, connectors] = [hosted, hosted.connectors().map(connectorReading)];
  const readings = await streamReadings(solution.streams.values(), { ...gauge, elsewhere });
  return { uid: record.uid, readings: withIds([...readings, ...connectors], solution) };
}

function complain({ context }: Runtime, error: unknown): void {
  context.log.debug({ err: error }, 'A sample of the metrics was not recorded');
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
