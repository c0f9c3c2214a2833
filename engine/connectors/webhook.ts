import { STATUS_CODES } from 'node:http';

import { outwardAgent } from '../client/outward';
import type { OutputSettings } from '../model/definition/connectors';
import { SECOND_MS, durationMs } from '../model/duration';

import { type Delivery, type OutputConnector, RetryLater } from './connector';
import { addressOf, credentialsAt, secretAt } from './credentials';
import { refusalsOf } from './deliveries';

/**
 * The statuses that are about what was sent: bad request, conflict, too large, unprocessable. Any other, such as 401,
 * 404 or 500, would be the answer to the next result too.
 */
const ABOUT_THE_CONTENT = [400, 409, 413, 422];

/** Retry-After holds seconds or a date. Anything else asks for no wait. */
export function retryAfterMs(header: string | string[] | undefined, nowMs: number): number {
  const text = String(header).trim();
  return Math.max(0, /^\d+$/.test(text) ? Number(text) * SECOND_MS : Date.parse(text) - nowMs) || 0;
}

export const webhookOutput: OutputConnector<OutputSettings['webhook']> = async (settings, link) => {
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
        if (statusCode < 300) {
          return new Map();
        }
        const message = `The receiver answered ${statusCode} ${STATUS_CODES[statusCode] ?? ''}`;
        const waitMs = retryAfterMs(answer.headers['retry-after'], Date.now());
        // A receiver that says when to come back does not refuse for good.
        if (waitMs > 0 || !ABOUT_THE_CONTENT.includes(statusCode)) {
          throw new RetryLater(message, waitMs);
        }
        return refusalsOf(results, () => message);
      } finally {
        clearTimeout(timer);
        link.signal.removeEventListener('abort', stop);
      }
    },
    close: () => agent.destroy(),
  };
};
