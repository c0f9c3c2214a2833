import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { randomToken } from '../services/access/tokens';

/** The given token, or else the one in the data folder, which is made the first time. */
export function adminTokenOf(dataDir: string, given: string | undefined): string {
  const path = join(dataDir, 'admin.token');
  if (given === undefined && !existsSync(path)) {
    writeFileSync(`${path}.new`, `${randomToken()}\n`, { mode: 0o600, flush: true });
    renameSync(`${path}.new`, path);
  }
  const token = (given ?? readFileSync(path, 'utf8')).trim();
  if (!/^[\x21-\x7e]+$/.test(token)) {
    throw new Error(`${given === undefined ? path : 'The admin token'} must be one word of printable ASCII characters`);
  }
  return token;
}
