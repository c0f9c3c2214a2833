// Fills a running engine of format 1 that has durations.yaml provisioned: `npx tsx make-durations.ts URL ADMIN_TOKEN`. Then
// stop it, and gzip its weir.db as format-1-durations.db.gz.
import { EngineClient } from '../../client/client';

async function main(url, token) {
  const client = new EngineClient({ url, token });
  const send = (events, query = '') =>
    client.call('POST', `/v1/solutions/durations/streams/usage/events${query}`, {
      json: events.map(([t, v]) => ({ t: `2024-${t}:00:00Z`, v })),
    });
  // Each pair lies in one day of UTC and two of New York, and the second pair begins on a Sunday there.
  await send([
    ['06-06T01', 1],
    ['06-06T20', 2],
  ]);
  for (const stream of ['daily', 'weekly']) {
    await client.actOnSessions('durations', 'flush', { targets: [{ stream, function: 'f' }] });
  }
  await send(
    [
      ['06-17T01', 10],
      ['06-17T20', 20],
    ],
    '?backfill=june'
  );
  await client.close();
}

void main(...process.argv.slice(2));
