import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

import { ManualClock } from '../manual-clock';

import { FIRST_EVENTS, KEPT, openEngine } from './kept';

const LIST = `${KEPT}/streams/usage/rejected`;
const REJECTED = FIRST_EVENTS[3];

describe('an event that format 1 has rejected', () => {
  let dataDir;
  let engine;

  beforeEach(async () => {
    const { nowMs } = JSON.parse(readFileSync(join(__dirname, 'format-1.json'), 'utf8'));
    dataDir = mkdtempSync(join(tmpdir(), 'weir-'));
    writeFileSync(join(dataDir, 'weir.db'), gunzipSync(readFileSync(join(__dirname, 'format-1.db.gz'))));
    engine = await openEngine(dataDir, new ManualClock(nowMs));
  });

  afterEach(async () => {
    await engine.close();
    rmSync(dataDir, { recursive: true });
  });

  const resend = (json) => engine.client.call('POST', `${LIST}/resend`, { json });

  it('is counted as waiting, and once rejected again is settled by a retry', async () => {
    expect(await engine.client.call('GET', LIST)).toMatchObject({ items: [{ event: REJECTED }], waiting: 1 });
    expect(await resend({})).toMatchObject({ rejected: 1, errors: [{ function: 'plan' }] });
    expect(await engine.send([{ ...REJECTED, k: 'b' }])).not.toHaveProperty('duplicates');
    expect(await engine.client.call('GET', LIST)).toMatchObject({ items: [], waiting: 0 });
  });

  it('can be mended to another id, which frees the old one', async () => {
    const [renamed, old] = [40, 4].map((id) => ({ ...REJECTED, id, k: 'b', v: id }));
    expect(await resend({ ids: [1], event: renamed })).toEqual({ accepted: 1, rejected: 0, errors: [] });
    expect(await engine.send([renamed])).toMatchObject({ duplicates: 1 });
    expect(await engine.send([old])).not.toHaveProperty('duplicates');
  });

  it("tells an Ingest token no reason from that time's receipts", async () => {
    const { token } = await engine.client.call('POST', '/v1/tokens', { json: { name: 'producer', role: 'Ingest' } });
    const response = await fetch(`${engine.url}${KEPT}/streams/usage/events`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', 'idempotency-key': 'first' },
      body: JSON.stringify(FIRST_EVENTS),
    });
    expect(await response.json()).toMatchObject({
      errors: [{ index: 3, reason: expect.stringContaining('only the list') }],
    });
  });
});
