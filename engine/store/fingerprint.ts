import { createCipheriv } from 'node:crypto';

const KEY = Buffer.from('weir fingerprint');
const NONCE = Buffer.alloc(12);

/**
 * 16 bytes that tell contents apart: their GMAC under a fixed key, which is several times as quick as a SHA. It guards
 * against accidents only, since whoever wants two contents with the same fingerprint can make them.
 */
export function fingerprintOf(bytes: Uint8Array): Buffer {
  const cipher = createCipheriv('aes-128-gcm', KEY, NONCE).setAAD(bytes);
  cipher.final();
  return cipher.getAuthTag();
}
