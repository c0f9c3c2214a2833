import { execFileSync } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';

import { PROJECT_ROOT } from '../../scripts/bundle';

interface InstalledNode {
  node: string;
  license: string;
  version: string;
}

/** Installs conda-forge's build of the major version that the Dockerfile names. It needs micromamba. */
export async function installImageNode(prefix: string): Promise<InstalledNode> {
  const major = /^ARG NODE_MAJOR=(\d+)$/m.exec(await readFile(path.join(PROJECT_ROOT, 'Dockerfile'), 'utf8'))?.[1];
  if (major === undefined) {
    throw new Error('The Dockerfile has no line "ARG NODE_MAJOR=…"');
  }
  const options = ['--quiet', '--yes', '--prefix', prefix, '--channel', 'conda-forge'];
  execFileSync('micromamba', ['create', ...options, `nodejs=${major}`], { stdio: 'inherit' });

  // The licence stays in the package cache, and the package's record says where that is.
  const records = path.join(prefix, 'conda-meta');
  const [record = ''] = (await readdir(records)).filter((name) => name.startsWith(`nodejs-${major}.`));
  const { version, extracted_package_dir: cached } = JSON.parse(await readFile(path.join(records, record), 'utf8'));
  return { node: path.join(prefix, 'bin/node'), license: path.join(cached, 'info/licenses/LICENSE'), version };
}
