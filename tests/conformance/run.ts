import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import extract from 'extract-zip';

import { APP } from '../../engine/grafana/layout';
import { PROJECT_ROOT } from '../../scripts/bundle';

import { installImageNode } from './image-node';

/** Gives the zip's path. With WEIR_NODE=image it carries the Node of the Docker image, and otherwise this one. */
async function packagePlugin(folder: string): Promise<{ zip: string; nodeVersion: string }> {
  const prefix = path.join(folder, 'installed-node');
  const other = process.env.WEIR_NODE === 'image' ? await installImageNode(prefix) : undefined;
  const options = other ? ['--node', other.node, '--node-license', other.license] : [];
  const output = execFileSync('npm', ['run', '--silent', 'package', '--', 'dist', folder, ...options], {
    cwd: PROJECT_ROOT,
    encoding: 'utf8',
  });
  // The zip has to do without it.
  await rm(prefix, { recursive: true, force: true });
  return { zip: output.trim().split('\n').at(-1) ?? '', nodeVersion: other?.version ?? process.versions.node };
}

/** Packages the plugin, unpacks it far from the checkout, and runs the Go tests on it. Arguments go to `go test`. */
async function main(): Promise<void> {
  const folder = await mkdtemp(path.join(tmpdir(), 'weir-'));
  try {
    const { zip, nodeVersion } = await packagePlugin(folder);
    await extract(zip, { dir: path.join(folder, 'plugins') });
    const { error, status } = spawnSync('go', ['test', '-count=1', ...process.argv.slice(2)], {
      cwd: __dirname,
      env: { ...process.env, WEIR_PLUGIN_DIR: path.join(folder, 'plugins', APP.id), WEIR_NODE_VERSION: nodeVersion },
      stdio: 'inherit',
    });
    if (error) {
      console.error(`The conformance test needs Go, of the version in its go.mod or later: ${error.message}`);
    }
    process.exitCode = status ?? 1;
  } finally {
    await rm(folder, { recursive: true });
  }
}

void main();
