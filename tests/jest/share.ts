import path from 'node:path';

import { globSync } from 'tinyglobby';

const ROOT = path.resolve(__dirname, '../..');

/** From the project's entry in jest.config.js. */
declare const TEST_FILES: string;

/**
 * Declares every `shares`th test file as a suite of this one. Jest gives each file a sandbox of its own, and loading and
 * warming up the code in it takes about as long as its tests.
 */
export function runShare(share: number, shares: number) {
  const files = globSync(TEST_FILES, { cwd: ROOT }).sort();
  describe.each(files.filter((_, at) => at % shares === share - 1))('%s', (file) => {
    afterAll(() => jest.restoreAllMocks());
    jest.requireActual(path.join(ROOT, file));
  });
}
