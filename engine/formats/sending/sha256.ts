// In a browser, package.json puts sha256.browser.ts in this file's place.

import { createHash } from 'node:crypto';

export class Sha256 {
  private readonly hash = createHash('sha256');

  update(content: string | Uint8Array): void {
    this.hash.update(content);
  }

  /** `more` is digested too, but not added. */
  hex(more = ''): string {
    return this.hash.copy().update(more).digest('hex');
  }
}
