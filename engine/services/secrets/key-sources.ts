import { randomBytes } from 'node:crypto';
import { closeSync, fsyncSync, openSync, readFileSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { Keys } from '../../partition/secret-keys';

const MIN_KEY_LENGTH = 16;

/** Named by when it was made, so that a key put back after a restore never overwrites one made meanwhile. */
const KEY_FILE = /^secret-.*\.key$/;

export interface KeyOptions {
  secretKey?: string | undefined;
  /** Earlier keys, with spaces between them. What they sealed is moved to the current key at the start. */
  oldSecretKeys?: string | undefined;
}

function checked(text: string, subject: string): string {
  const key = text.trim();
  if (key.length < MIN_KEY_LENGTH || /\s/.test(key)) {
    throw new Error(`${subject} must be one word of at least ${MIN_KEY_LENGTH} characters`);
  }
  return key;
}

/** The given key seals, or else the first of `own`. */
function keysOf({ secretKey, oldSecretKeys = '' }: KeyOptions, own: readonly string[]): Keys {
  const current = secretKey === undefined ? (own[0] as string) : checked(secretKey, 'The secret key');
  return new Keys(current, [...own, ...oldSecretKeys.split(/\s+/).filter(Boolean)]);
}

/** The key must be on disk before anything that it has sealed is. */
function makeKeyFile(dataDir: string): string {
  const key = randomBytes(32).toString('base64url');
  const draft = join(dataDir, 'secret.new');
  writeFileSync(draft, `${key}\n`, { mode: 0o600, flush: true });
  renameSync(draft, join(dataDir, `secret-${new Date().toISOString().replace(/[-:.]/g, '')}.key`));
  const folder = openSync(dataDir, 'r');
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
  return key;
}

/** Unless a key is given, the oldest key file seals: that is the one of which its owner keeps a copy. */
export function folderKeys(dataDir: string, options: KeyOptions): Keys {
  const found = readdirSync(dataDir)
    .filter((name) => KEY_FILE.test(name))
    .sort()
    .map((name) => join(dataDir, name))
    .map((path) => checked(readFileSync(path, 'utf8'), path));
  return keysOf(options, found.length === 0 && options.secretKey === undefined ? [makeKeyFile(dataDir)] : found);
}

/** A cluster's engines keep nothing on disk, and all that they share outside the database is the admin token. */
export function clusterKeys(adminToken: string, options: KeyOptions): Keys {
  return keysOf(options, [adminToken]);
}
