import { pino } from 'pino';

import { EngineClient } from '../../client/client';
import { startEngine } from '../../engine';

export const KEPT = '/v1/solutions/kept';
export const MADE_AT_MS = Date.UTC(2024, 5, 1, 12);
const HOLDERS = ['hourly', 'timed', 'delayed', 'scripted'];

export const FIRST_EVENTS = [
  { id: 1, k: 'a', v: 0.1, t: '2024-06-01T11:10:00.123456789Z' },
  { id: 2, k: 'a', v: '12345678901234567890.2', t: '2024-06-01T11:20:00Z' },
  { id: 3, k: 'b', v: 4, t: '2024-06-01T11:30:00Z' },
  { id: 4, k: 'unknown', v: 8, t: '2024-06-01T11:40:00Z' },
];

const PATHS = [
  '/v1/tokens',
  '/v1/secrets',
  ...[
    '/source',
    '/streams',
    '/activity',
    '/tables/plans',
    '/streams/usage/rejected',
    '/streams/usage/fields',
    '/streams/hourly/results?combine=true',
    '/topologies/plans/nodes?level=customer',
    '/topologies/plans/nodes?level=plan',
    ...HOLDERS.flatMap((stream) => [`/streams/${stream}/results`, `/streams/${stream}/functions/f/sessions`]),
  ].map((path) => KEPT + path),
];

const RANGE = { from: MADE_AT_MS, to: MADE_AT_MS + 600_000, intervalMs: 60_000 };
const HISTORIES = [
  { queryType: 'metrics', mode: 'history', solution: 'kept' },
  { queryType: 'kpis', mode: 'history', solution: 'kept', topology: 'plans' },
];

/** What the API shows of the store, by path, with every digit. */
export async function readingsOf(client) {
  const readings = {};
  for (const path of PATHS) {
    readings[path] = await client.call('GET', path);
  }
  for (const query of HISTORIES) {
    const { frames } = await client.call('POST', '/v1/query', { json: { query, ...RANGE } });
    readings[query.queryType] = frames.map(({ fields }) => fields.map(({ values }) => values));
  }
  return readings;
}

export async function openEngine(dataDir: string, clock, options = {}) {
  const listen = { host: '127.0.0.1', port: 0 };
  const engine = await startEngine({
    ...options,
    dataDir,
    listen,
    clock,
    adminToken: 'admin',
    log: pino({ level: 'silent' }),
  });
  const client = new EngineClient({ url: engine.url, token: 'admin' });
  const upload = (events) => ({ body: JSON.stringify(events), contentType: 'application/json' });
  return {
    ...engine,
    client,
    send: (events, options) => client.sendEvents('kept', 'usage', upload(events), options),
    act: (action, stream, filter = {}, rest = {}) =>
      client.actOnSessions('kept', action, { targets: [{ stream, function: 'f', ...filter }], ...rest }),
    close: () => Promise.all([client.close(), engine.close()]),
  };
}
