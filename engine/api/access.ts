import { timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Socket } from 'node:net';
import { unescape } from 'node:querystring';

import type { FastifyRequest } from 'fastify';

import { FORWARDED_HEADERS, type Role } from '../model/api/access';
import { Problem } from '../model/api/problem';
import { hashOfToken } from '../services/access/tokens';

import type { Api, Caller, Gate } from './route';

const DEFAULT_ORG = 1;
const MAX_USER_LENGTH = 200;

/** What each role may do, by the least role that a route asks for. */
const GRANTS: Record<Role, readonly Role[]> = {
  Admin: ['Admin', 'Editor', 'Viewer', 'Ingest'],
  Editor: ['Editor', 'Viewer', 'Ingest'],
  Viewer: ['Viewer'],
  Ingest: ['Ingest'],
};

function lowered(held: Role, forwarded: string | undefined): Role | null {
  if (forwarded === undefined) {
    return held;
  }
  const allowed = Object.hasOwn(GRANTS, forwarded) ? GRANTS[forwarded as Role] : [];
  return GRANTS[held].find((role) => allowed.includes(role)) ?? null;
}

function forwardedOf(headers: IncomingHttpHeaders): Record<keyof typeof FORWARDED_HEADERS, string | undefined> {
  const [org, role, user] = [FORWARDED_HEADERS.org, FORWARDED_HEADERS.role, FORWARDED_HEADERS.user].map((name) =>
    headers[name]?.toString()
  );
  return { org, role, user: user && unescape(user).slice(0, MAX_USER_LENGTH) };
}

/** Only the engine's own user can open the socket, so what it forwards is believed. */
function socketCaller(headers: IncomingHttpHeaders): Caller {
  const { org = String(DEFAULT_ORG), role, user } = forwardedOf(headers);
  if (!/^[1-9]\d{0,14}$/.test(org)) {
    throw new Problem(400, `${FORWARDED_HEADERS.org} must be the number of an organisation`);
  }
  return { org: Number(org), role: lowered('Admin', role), name: user || 'local socket', isRoot: false };
}

const lastHashed = new WeakMap<Socket, { secret: Buffer; hash: string }>();

/** Hashing is among the dearest parts of a small request, so a connection keeps its last hash. It keeps no rights. */
function hashOn(socket: Socket, text: string): string {
  const secret = Buffer.from(text);
  const last = lastHashed.get(socket);
  if (last?.secret.length === secret.length && timingSafeEqual(last.secret, secret)) {
    return last.hash;
  }
  const hash = hashOfToken(text);
  lastHashed.set(socket, { secret, hash });
  return hash;
}

/** A browser repeats Basic credentials unasked, and proxies log a query, so only the routes of senders take those. */
function secretOf({ headers, query, routeOptions }: FastifyRequest): string | undefined {
  const [, written = '', credentials = ''] = /^(\w+) +(\S+)$/.exec(headers.authorization ?? '') ?? [];
  const scheme = written.toLowerCase();
  if (scheme === 'bearer') {
    return credentials;
  }
  if (!routeOptions.config.isForSenders) {
    return undefined;
  }
  // InfluxDB's Token scheme may have a user name too.
  const pair =
    scheme === 'basic' ? Buffer.from(credentials, 'base64').toString() : scheme === 'token' ? credentials : undefined;
  const { p } = query as { p?: unknown };
  return pair?.slice(pair.indexOf(':') + 1) ?? (typeof p === 'string' ? p : undefined);
}

async function tokenCaller(request: FastifyRequest, { runtime, adminTokenHash }: Gate): Promise<Caller> {
  const { headers, socket } = request;
  const secret = secretOf(request);
  if (secret === undefined) {
    throw new Problem(401, 'Send a token, as "Authorization: Bearer TOKEN"');
  }
  const hash = hashOn(socket, secret);
  const isAdminToken = hash === adminTokenHash;
  const token = isAdminToken
    ? ({ name: 'admin', org: DEFAULT_ORG, role: 'Admin' } as const)
    : runtime.latestState.tokens.get(hash);
  if (!token) {
    throw new Problem(401, 'The token is unknown, or has been revoked');
  }
  const { role, user } = forwardedOf(headers);
  const name = user ? `${user} (token ${token.name})` : `token ${token.name}`;
  // Someone who comes through Grafana is an Admin of one organisation at most.
  return { org: token.org, role: lowered(token.role, role), name, isRoot: isAdminToken && role === undefined, token };
}

/** The one place that decides who is calling, and whether their role is enough. */
export function guard(api: Api, gate: Gate, isSocket: boolean): void {
  api.decorateRequest('caller');
  api.addHook('onRoute', ({ method, url, schema }) => {
    if (!schema?.['x-weir-role']) {
      throw new Error(`The route ${method} ${url} names no role`);
    }
  });
  api.addHook('onRequest', async (request) => {
    const needed = request.routeOptions.schema?.['x-weir-role'];
    if (needed === 'Public') {
      return;
    }
    request.caller = isSocket ? socketCaller(request.headers) : await tokenCaller(request, gate);
    const { role, token } = request.caller;
    if (needed && !(role && GRANTS[role].includes(needed))) {
      const roles = needed === 'Ingest' ? 'Editor or Ingest' : needed;
      const isTokensFault = token && !GRANTS[token.role].includes(needed);
      const held = isTokensFault ? `the token "${token.name}" has ${token.role}` : `you have ${role ?? 'none'}`;
      throw new Problem(403, `This needs the role ${roles}, and ${held}`);
    }
  });
}
