import { createHash } from 'node:crypto';

import { Packr } from 'msgpackr';

import { fingerprintOf } from './fingerprint';
import { StoreRefusal } from './store';

/** Covers the tables and everything that is encoded in them. Any change to either needs a migration. */
export const FORMAT_VERSION = 2;

const CHECKSUM_BYTES = 4;

const packr = new Packr({ useRecords: false, useBigIntExtension: true });

/** Left alone, the packer fills one large buffer after another, and only a full collection frees them. */
const scratch = Buffer.allocUnsafeSlow(1024 * 1024);

/** MessagePack behind a checksum, since a database does not notice a changed byte within a value. */
export function encode(content: unknown): Buffer {
  packr.useBuffer(scratch);
  const packed = packr.pack(content);
  return Buffer.concat([fingerprintOf(packed).subarray(0, CHECKSUM_BYTES), packed]);
}

export function isIntact(bytes: Buffer): boolean {
  const content = bytes.subarray(CHECKSUM_BYTES);
  const begins = (digest: Buffer): boolean =>
    digest.subarray(0, CHECKSUM_BYTES).equals(bytes.subarray(0, CHECKSUM_BYTES));
  // Format 1 took it from a SHA-1, whatever the size.
  return begins(fingerprintOf(content)) || begins(createHash('sha1').update(content).digest());
}

/** The MessagePack of what `encode` gave. */
export function checked(bytes: Buffer): Buffer {
  if (!isIntact(bytes)) {
    throw new StoreRefusal('The store is damaged: a checksum does not match. Restore it from a backup.');
  }
  return bytes.subarray(CHECKSUM_BYTES);
}

export function decode<Content>(bytes: Buffer): Content {
  return packr.unpack(checked(bytes)) as Content;
}
