import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

import { ManualClock } from '../manual-clock';

import { nowMs } from './format-1.json';
import { KEPT, openEngine } from './kept';

it('a leaf of two parts from format 1 is replaced by the next revision, and a fill adds nothing to it', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'weir-'));
  writeFileSync(join(folder, 'weir.db'), gunzipSync(readFileSync(join(__dirname, 'format-1.db.gz'))));
  const engine = await openEngine(folder, new ManualClock(nowMs));
  const call = (method, path, query?) => engine.client.call(method, `${KEPT}/topologies/plans/${path}`, { query });
  const totals = async () =>
    (await call('GET', 'nodes', { level: 'customer' })).items.map(({ kpis }) => String(kpis.total));
  try {
    await engine.runtime.settle();
    expect(await totals()).toEqual(['12345678901234567906.3', '4']);
    await engine.send([{ id: 100, k: 'a', v: 1000, t: '2024-06-01T11:50:00Z' }]);
    await engine.act('flush', 'hourly', { start: '2024-06-01T11:00:00Z' });
    expect(await totals()).toEqual(['12345678901234568906.3', '4']);
    await call('POST', 'fill');
    while ((await call('GET', 'fill')).state === 'running') {
      continue;
    }
    expect(await totals()).toEqual(['12345678901234568906.3', '4']);
  } finally {
    await engine.close();
    rmSync(folder, { recursive: true });
  }
});
