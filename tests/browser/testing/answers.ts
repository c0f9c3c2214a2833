import type { Page, Route } from '@playwright/test';

/** What the browser logs for an answer that a test has dropped or replaced. */
export const LOST = /ERR_FAILED|^50\d /;

type Fate = (route: Route) => Promise<void>;

/** The engine does the work, and the connection breaks before its answer. */
export const lost: Fate = async (route) => {
  await route.fetch();
  await route.abort();
};

/** The engine does the work, and a proxy stops waiting for it. */
export const timedOut: Fate = async (route) => {
  await route.fetch();
  await route.fulfill({ status: 504, contentType: 'text/html', body: '<h1>Gateway Time-out</h1>' });
};

export const passed: Fate = (route) => route.continue();

/** The engine does the work, and its answer waits for `release`. */
export function held(): { fate: Fate; release: () => void } {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  return {
    release,
    async fate(route) {
      const response = await route.fetch();
      await released;
      await route.fulfill({ response });
    },
  };
}

/** Gives the next changes at `url` these fates, and lets later ones pass. Returns the list of their keys. */
export async function meddle(page: Page, url: RegExp, ...fates: Fate[]): Promise<string[]> {
  const keys: string[] = [];
  await page.route(url, (route) => {
    const request = route.request();
    if (request.method() === 'GET' || request.url().includes('dryRun')) {
      return route.continue();
    }
    keys.push(request.headers()['idempotency-key']);
    return (fates.shift() ?? passed)(route);
  });
  return keys;
}
