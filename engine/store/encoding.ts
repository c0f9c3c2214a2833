import { createHash } from 'node:crypto';

import { Packr } from 'msgpackr';

import { StoreRefusal } from './store';

/** Covers the tables and everything that is encoded in them. Any change to either needs a migration. */
export const FORMAT_VERSION = 2;

const CHECKSUM_BYTES = 4;

const packr = new Packr({ useRecords: false, useBigIntExtension: true });

/** Left alone, the packer fills one large buffer after another, and only a full collection frees them. */
const scratch = Buffer.allocUnsafeSlow(1024 * 1024);

function checksumOf(bytes: Buffer): Buffer {
  return createHash('sha1').update(bytes).digest().subarray(0, CHECKSUM_BYTES);
}

/** MessagePack behind a checksum, since a database does not notice a changed byte within a value. */
export function encode(content: unknown): Buffer {
  packr.useBuffer(scratch);
  const packed = packr.pack(content);
  return Buffer.concat([checksumOf(packed), packed]);
}

export function isIntact(bytes: Buffer): boolean {
  return checksumOf(bytes.subarray(CHECKSUM_BYTES)).equals(bytes.subarray(0, CHECKSUM_BYTES));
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
