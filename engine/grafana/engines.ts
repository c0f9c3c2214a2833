import { LRUCache } from 'lru-cache';
import { z } from 'zod';

import { EngineClient } from '../client/client';
import { Problem } from '../model/api/problem';
import type { EngineStatus } from '../model/api/status';

import type { InstanceSettings } from './protocol/messages';

const MAX_EXTERNAL_ENGINES = 1000;

export const STATUS_TIMEOUT_MS = 10_000;

const choiceSchema = z.object({ mode: z.enum(['bundled', 'external']).optional(), url: z.string().optional() });

interface External {
  url: string;
  token: string;
}

/** Finds the engine that a request's settings name. There is no fallback from one kind to the other. */
export class Engines {
  /** A token never changes its organisation, so each is asked for once. */
  private readonly verified = new LRUCache<string, EngineClient>({ max: MAX_EXTERNAL_ENGINES });

  constructor(private readonly bundled: () => Promise<EngineClient>) {}

  async clientFor(orgId: number, settings: InstanceSettings | null): Promise<EngineClient> {
    const external = externalEngineOf(settings);
    if (external === undefined) {
      return this.bundled();
    }
    const key = JSON.stringify([orgId, external]);
    const client = this.verified.get(key) ?? (await connectAs(orgId, external));
    this.verified.set(key, client);
    return client;
  }
}

function externalEngineOf(settings: InstanceSettings | null): External | undefined {
  const choice = choiceSchema.nullable().safeParse(JSON.parse(settings?.json.toString() || 'null'));
  if (!choice.success) {
    throw new Problem(400, 'In the settings, mode must be "bundled" or "external", and url must be text');
  }
  const { mode, url } = choice.data ?? {};
  if (mode === 'bundled' || (mode === undefined && !url)) {
    return undefined;
  }
  const { token, tokenUrl } = settings?.secrets ?? {};
  if (!url || !token) {
    throw new Problem(400, `The settings name an external engine, but no ${url ? 'token' : 'URL'} for it`);
  }
  // Grafana keeps a secret when the URL beside it is edited, and the editor of a URL need not know the token.
  if (tokenUrl === undefined || originOf(tokenUrl) !== originOf(url)) {
    throw new Problem(
      400,
      'The token was not saved for this URL. Enter it again; in a provisioning file, set secureJsonData.tokenUrl to the URL'
    );
  }
  return { url, token };
}

function originOf(url: string): string {
  return URL.canParse(url) ? new URL(url).origin : url;
}

/** Over a port the token alone decides whose data is seen, so it has to be the asking organisation's. */
async function connectAs(orgId: number, external: External): Promise<EngineClient> {
  const client = new EngineClient(external);
  const { org } = await client
    .call<EngineStatus>('GET', '/v1/status', { timeoutMs: STATUS_TIMEOUT_MS })
    .catch((error: unknown) => {
      // Every other role may read the status.
      throw error instanceof Problem && error.status === 403
        ? new Problem(
            403,
            'The token in the settings has the role Ingest, which only sends events. Save one with another role'
          )
        : error;
    });
  if (org !== orgId) {
    throw new Problem(403, `The token belongs to organisation ${org}, and this is organisation ${orgId}`);
  }
  return client;
}
