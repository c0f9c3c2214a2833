import { createCipheriv, createHash } from 'node:crypto';

/** Below this, setting up the cipher costs more than it saves. */
const LARGE_BYTES = 4096;

const KEY = Buffer.from('weir fingerprint');
const NONCE = Buffer.alloc(12);

/**
 * Tells contents apart: for large ones by their GMAC under a fixed key, which is several times as quick as a SHA. It
 * guards against accidents only, since whoever wants two contents with the same fingerprint can make them.
 */
export function fingerprintOf(bytes: Uint8Array): Buffer {
  if (bytes.length < LARGE_BYTES) {
    return createHash('sha1').update(bytes).digest();
  }
  const cipher = createCipheriv('aes-128-gcm', KEY, NONCE).setAAD(bytes);
  cipher.final();
  return cipher.getAuthTag();
}
