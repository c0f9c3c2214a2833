// Writes a store in today's format, and what it must show: `npx tsx engine/testing/old-stores/make.ts`.
// Run it when a new FORMAT_VERSION is released, and add that to RELEASED_FORMATS in the test. It is never made again.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';

import { sessionsOf } from '../../services/actions/sessions';
import { FORMAT_VERSION } from '../../store/encoding';
import { stringifyJson } from '../../values/json';
import { ManualClock } from '../manual-clock';

import { FIRST_EVENTS, MADE_AT_MS, openEngine, readingsOf } from './kept';

async function fill(dataDir: string, clock: ManualClock) {
  const { client, runtime, send, act, close } = await openEngine(dataDir, clock);
  const pass = async (minutes) => {
    for (let left = minutes; left > 0; left -= 1) {
      clock.timeMs += 60_000;
      await runtime.settle();
    }
  };
  const definition = readFileSync(join(__dirname, 'solution.yaml'), 'utf8');
  await client.putSolution('kept', definition);
  await client.putTable('kept', 'plans', { body: 'k,plan\na,gold\nb,gold\nc,free\n', contentType: 'text/csv' });
  await client.call('PUT', '/v1/secrets/hook', { json: { value: 'not a real secret', hosts: ['example.com:443'] } });
  const { token } = await client.call('POST', '/v1/tokens', { json: { name: 'reader', role: 'Viewer' } });

  await send(FIRST_EVENTS, { idempotencyKey: 'first' });
  await act('flush', 'hourly');
  await act('flush', 'timed', { group: { k: 'b' } });
  // It starts after the results so far. Its secret does not exist, so it calls nobody and stays there.
  const output = "outputs: [{ name: out, webhook: { url: 'http://127.0.0.1:9/', tokenSecret: absent } }]";
  await client.putSolution('kept', definition.replace('  - name: hourly\n', `$&    ${output}\n`));
  await pass(2);
  await send([{ id: 5, k: 'a', v: 16, t: '2024-06-01T11:50:00Z' }]);
  await act('flush', 'hourly');
  await send(['a', 'b', 'b', 'c'].map((k, index) => ({ id: 6 + index, k, v: 32 + index, t: '2024-06-01T12:01:00Z' })));
  await send([{ id: 10, k: 'c', v: 64, t: '2024-05-01T00:00:00Z' }], { backfill: 'may' });
  await act('timeout', 'hourly', { group: { k: 'a' } }, { timeoutAt: '2024-06-03T00:00:00Z' });
  const { activity: deletion } = await act('delete', 'hourly', { group: { k: 'b' } });
  await pass(2);

  // The engine stops after the commit that starts this job, and before its first slice.
  const targets = [{ stream: 'scripted', function: 'f', group: { k: 'c' } }];
  const job = sessionsOf(runtime).act({ org: 1, name: 'operator' }, 'kept', 'flush', { targets });
  await Promise.allSettled([job, runtime.close()]);
  await close();
  return { token, deletion };
}

async function main() {
  const dataDir = mkdtempSync(join(tmpdir(), 'weir-'));
  const clock = new ManualClock(MADE_AT_MS);
  const handles = await fill(dataDir, clock);
  const store = gzipSync(readFileSync(join(dataDir, 'weir.db')));

  const { client, runtime, close } = await openEngine(dataDir, clock);
  await runtime.settle();
  const expected = { nowMs: clock.timeMs, ...handles, readings: await readingsOf(client) };
  await close();
  rmSync(dataDir, { recursive: true });
  writeFileSync(join(__dirname, `format-${FORMAT_VERSION}.db.gz`), store);
  writeFileSync(join(__dirname, `format-${FORMAT_VERSION}.json`), stringifyJson(expected));
}

void main();
