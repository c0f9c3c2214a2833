import { Packr } from 'msgpackr';

import type { Stored } from './stored';

export const packr = new Packr({ useRecords: false, useBigIntExtension: true });

/** Left alone, the packer fills one large buffer after another, and only a full collection frees them. */
const scratch = Buffer.allocUnsafeSlow(256 * 1024);

export function pack(value: Stored): Uint8Array {
  packr.useBuffer(scratch);
  return Buffer.from(packr.pack(value));
}
