import { APP_API } from '../../preview/addresses';

import { APP, expect, test } from './fixtures';
import { installMeter } from './testing/meter';

test.describe('the preview host', { tag: '@preview' }, () => {
  test('says what it is, and switches theme and role', async ({ page }) => {
    await page.goto('./');
    await expect(page).toHaveURL(/\/solutions$/);
    await expect(page.getByRole('banner')).toContainText('not Grafana');

    await page.getByRole('radio', { name: 'Light' }).click();
    await expect(page.locator('html')).toHaveCSS('color-scheme', 'light');

    await page.getByRole('radio', { name: 'Viewer' }).click();
    await expect(page.getByRole('radio', { name: 'Viewer' })).toBeChecked();
    const status = await page.request.get(`.${APP_API}/resources/v1/status`);
    expect(await status.json()).toMatchObject({ role: 'Viewer', org: 1 });
  });

  test('refuses another origin and another host name', async ({ request }) => {
    const put = (headers) =>
      request.put(`.${APP_API}/resources/v1/solutions/x`, { data: { name: 'x' }, headers }).then((r) => r.status());

    expect(await put({ origin: 'http://other.example' })).toBe(403);
    expect(await put({ host: 'other.example' })).toBe(403);
    expect(await put({})).toBe(201);
  });

  test("keeps each organisation's settings, and gives no secret back", async ({ page, signIn }) => {
    const settings = `.${APP_API}/settings`;
    const data = { jsonData: { url: 'https://engine.example' }, secureJsonData: { token: 'hidden' } };
    await page.request.post(settings, { data });

    const saved = await page.request.get(settings);
    expect(await saved.json()).toMatchObject({ jsonData: data.jsonData, secureJsonFields: { token: true } });
    expect(await saved.text()).not.toContain('hidden');

    await signIn({ org: 2, role: 'Editor' });
    expect((await (await page.request.get(settings)).json()).jsonData).toEqual({});
    expect((await page.request.post(settings, { data })).status()).toBe(403);
  });

  test("pages run under Grafana's security policy, and the app's load without Scenes", async ({
    page,
    api,
    faults,
  }) => {
    const scripts: string[] = [];
    page.on('request', (request) => scripts.push(request.url()));
    await installMeter(api);
    const worker = page.waitForEvent('worker');
    await page.goto(`${APP}/solutions/meter/yaml`);
    expect((await worker).url()).toMatch(/^blob:/);
    await expect.poll(() => scripts.join()).toContain('editor.worker.js');
    expect(scripts.join()).not.toContain('QueryPages');
    expect(faults.unexpected()).toEqual([]);

    // `connect-src` has no `data:`, which a library might fetch its WebAssembly from.
    await expect(page.evaluate(() => fetch('data:,'))).rejects.toThrow();
    await expect.poll(() => faults.unexpected().join()).toContain('Content Security Policy');
    faults.allow(/Content Security Policy/);
  });

  test('a missing file or a console error is a fault', async ({ page, faults }) => {
    await page.goto(APP);
    await page.evaluate(() => fetch('public/absent.svg').then(() => console.error('broken')));

    await expect.poll(() => faults.unexpected()).toEqual([expect.stringMatching(/^404 .*absent/), 'console: broken']);
    faults.allow(/absent|broken/);
  });
});
