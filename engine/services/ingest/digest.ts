import { createHash } from 'node:crypto';

import { fingerprintOf } from '../../store/fingerprint';

/** Format 1 kept a body's SHA-256, in base64. */
const SHA_256_LENGTH = 44;

/** Shows a sender that it has used a key again for another body. */
export function digestOf(body: Buffer): string {
  return fingerprintOf(body).toString('base64');
}

export function isDigestOf(body: Buffer, digest: string): boolean {
  return (
    digest === (digest.length === SHA_256_LENGTH ? createHash('sha256').update(body).digest('base64') : digestOf(body))
  );
}
