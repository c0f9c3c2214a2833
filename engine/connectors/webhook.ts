import { STATUS_CODES } from 'node:http';

import { outwardAgent } from '../client/outward';
import type { OutputSettings } from '../model/definition/connectors';
import { SECOND_MS, durationMs } from '../model/duration';

import { type Delivery, type Output, RetryLater } from './connector';
import { addressOf, credentialsAt, secretAt } from './credentials';

/** Retry-After holds seconds or a date. Anything else asks for no wait. */
export function retryAfterMs(header: string | string[] | undefined, nowMs: number): number {
  const text = String(header).trim();
  return Math.max(0, /^\d+$/.test(text) ? Number(text) * SECOND_MS : Date.parse(text) - nowMs) || 0;
}

export const webhookOutput: Output<OutputSettings['webhook']> = async (settings, link) => {
  const { origin, pathname, search } = new URL(link.url(settings.url));
  const address = addressOf(settings.url);
  const headers: Record<string, string> = { 'content-type': 'application/json', 'user-agent': 'Weir' };
  const token = secretAt(address, settings.tokenSecret, link)?.trim();
  if (token !== undefined) {
    headers[settings.header ?? 'authorization'] = settings.header === undefined ? `Bearer ${token}` : token;
  }
  const agent = outwardAgent(credentialsAt(address, settings, link).tls);
  const timeoutMs = durationMs(settings.timeout);

  const contentOf = (results: readonly Delivery[]): { body: string; headers: Record<string, string> } => {
    const [only] = results;
    // A repeated array may hold more results than the first time, so it cannot carry a key.
    return only && settings.batch === undefined
      ? { body: only.json, headers: { ...headers, 'idempotency-key': encodeURIComponent(only.id) } }
      : { body: `[${results.map(({ json }) => json).join(',')}]`, headers };
  };

  return {
    batchSize: settings.batch ?? 1,
    async send(results) {
      const ending = new AbortController();
      const stop = (): void => ending.abort();
      const timer = setTimeout(() => ending.abort(new Error(`No answer came within ${settings.timeout}`)), timeoutMs);
      link.signal.addEventListener('abort', stop);
      try {
        const request = { origin, path: pathname + search, signal: ending.signal, headersTimeout: 0 };
        const answer = await agent.request({ ...request, method: 'POST', ...contentOf(results) });
        await answer.body.dump();
        const { statusCode } = answer;
        if (statusCode >= 300) {
          const message = `The receiver answered ${statusCode} ${STATUS_CODES[statusCode] ?? ''}`;
          throw new RetryLater(message, retryAfterMs(answer.headers['retry-after'], Date.now()));
        }
      } finally {
        clearTimeout(timer);
        link.signal.removeEventListener('abort', stop);
      }
    },
    close: () => agent.destroy(),
  };
};
