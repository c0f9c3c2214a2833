import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';

import { ADMIN_TOKEN, S, TestEngine, type Json } from '../../../testing/test-engine';

import { fleet, LEVELS, T } from './fleet';

/** Makes an engine a front end of these, with a secret that is bound to their hosts. */
export async function mergeInto(
  front: TestEngine,
  backs: Record<string, { url: string }>,
  settings: Json = {},
  value = ADMIN_TOKEN,
  topology: Json = {}
) {
  const hosts = Object.values(backs).map(({ url }) => new URL(url).host);
  const remotes = Object.entries(backs).map(([name, { url }]) => ({ name, url, secret: 'edge' }));
  await front.ok('PUT', '/v1/secrets/edge', { value, hosts });
  await front.ok(
    'PUT',
    S,
    fleet({ stream: undefined, levels: LEVELS.slice(1), merge: { remotes, ...settings }, ...topology })
  );
  return front;
}

export const startFront = async (backs: Record<string, { url: string }>, settings?: Json, token?: string) =>
  mergeInto(await TestEngine.start(), backs, settings, token);
export const merge = async (front: TestEngine) => (await front.ok('POST', `${T}/merge`)).items;

/** A server on loopback that is no engine. */
export async function withStranger(listener: RequestListener, check: (stranger: { url: string }) => Promise<void>) {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    await check({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` });
  } finally {
    server.closeAllConnections();
    server.close();
  }
}
