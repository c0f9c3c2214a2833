import { existsSync } from 'node:fs';

import { defineConfig } from '@playwright/test';

/** The headless shell comes first: the full browser spends seconds of each test on its own toolbars. */
const SYSTEM_CHROMIUM = ['/usr/bin/chromium-headless-shell', '/usr/bin/chromium'].find(existsSync);

export default defineConfig({
  testMatch: '*.spec.ts',
  outputDir: '../../test-results',
  globalSetup: './fixtures/setup.ts',
  // These tests need something that only the preview host has.
  grepInvert: process.env.WEIR_GRAFANA_URL ? /@preview/ : undefined,
  forbidOnly: Boolean(process.env.CI),
  workers: 2,
  fullyParallel: true,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  reporter: 'list',
  use: {
    viewport: { width: 1440, height: 900 },
    contextOptions: { reducedMotion: 'reduce' },
    locale: 'en-US',
    timezoneId: 'UTC',
    actionTimeout: 30_000,
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: process.env.WEIR_CHROMIUM ?? SYSTEM_CHROMIUM,
    },
  },
});
