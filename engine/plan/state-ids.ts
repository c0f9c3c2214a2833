import { createHash } from 'node:crypto';

/** Names the stored state of the part at `path`. `seed` tells apart parts that had the same path at different times. */
export function stateIdFor(seed: string, path: readonly string[]): string {
  return createHash('sha256')
    .update(JSON.stringify([seed, path]))
    .digest('hex')
    .slice(0, 16);
}
