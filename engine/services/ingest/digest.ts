import { createHash, subtle } from 'node:crypto';

/** Below this, handing the work to another thread costs more than doing it. */
const LARGE_BYTES = 32 * 1024;

/** The SHA-256 of a body, in base64. A large one is worked out on another thread. */
export async function digestOf(body: Buffer): Promise<string> {
  return body.length < LARGE_BYTES
    ? createHash('sha256').update(body).digest('base64')
    : Buffer.from(await subtle.digest('SHA-256', body as Uint8Array<ArrayBuffer>)).toString('base64');
}
