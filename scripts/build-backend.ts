import { chmod, cp, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';

import {
  APP,
  BUNDLE_FOLDER,
  CARRIED_NODE,
  DATA_SOURCE,
  executablePath,
  PLATFORM,
  PLATFORMS,
  type Plugin,
} from '../engine/grafana/layout';
import { version } from '../package.json';
import { includes } from '../plugin.json';

import { bundle, PROJECT_ROOT } from './bundle';

const SOURCE = path.join(PROJECT_ROOT, 'engine/grafana');

/** libsql finds its binary by package name, among those that npm installed for this platform. */
const NATIVE_PACKAGES = 'node_modules/@libsql';

/** Writes the backends and manifests into a plugin folder, and leaves the pages' files there alone. */
async function buildBackend(pluginDir: string): Promise<void> {
  const bundleDir = path.join(pluginDir, BUNDLE_FOLDER);
  await rm(bundleDir, { recursive: true, force: true });
  await cp(path.join(SOURCE, 'protocol/proto'), path.join(bundleDir, 'proto'), { recursive: true });
  await cp(path.join(PROJECT_ROOT, NATIVE_PACKAGES), path.join(bundleDir, NATIVE_PACKAGES), { recursive: true });
  // Or a package.json further up could declare the bundles to be ES modules.
  await writeFile(path.join(bundleDir, 'package.json'), '{ "type": "commonjs" }\n');
  await cp(path.join(PROJECT_ROOT, 'docs/images'), path.join(pluginDir, 'img'), { recursive: true });

  await bundle('engine/decode/threads/thread.ts', path.join(bundleDir, 'decode-thread.js'));
  await bundle('engine/services/unpacking/process.ts', path.join(bundleDir, 'unpack-process.js'));
  for (const plugin of [APP, DATA_SOURCE]) {
    const bundlePath = path.join(bundleDir, `${plugin.entry}.js`);
    await bundle(path.join(SOURCE, `${plugin.entry}.ts`), bundlePath, { external: ['@libsql/*'] });
    await writeManifest(pluginDir, plugin);
    await writeLaunchers(pluginDir, plugin, bundlePath);
  }
  for (const { path: file } of includes.filter(({ type }) => type === 'dashboard')) {
    await cp(path.join(PROJECT_ROOT, 'provisioning', file), path.join(pluginDir, file));
  }
}

async function writeManifest(pluginDir: string, plugin: Plugin): Promise<void> {
  const folder = path.join(pluginDir, plugin.folder);
  const manifest = await readFile(path.join(PROJECT_ROOT, plugin.manifest), 'utf8');
  const today = new Date().toISOString().slice(0, 10);
  await mkdir(folder, { recursive: true });
  await writeFile(path.join(folder, 'plugin.json'), manifest.replace('%VERSION%', version).replace('%TODAY%', today));
  await cp(path.join(PROJECT_ROOT, 'src/img'), path.join(folder, 'img'), { recursive: true });
}

async function writeLaunchers(pluginDir: string, plugin: Plugin, bundlePath: string): Promise<void> {
  const folder = path.join(pluginDir, plugin.folder);
  const launcher = (await readFile(path.join(SOURCE, 'launcher.sh'), 'utf8'))
    .replace('@BUNDLE@', path.relative(folder, bundlePath))
    .replace('@NODE@', path.relative(folder, path.join(pluginDir, CARRIED_NODE)))
    .replace('@PLATFORM@', PLATFORM)
    .replace('@ID@', plugin.id);
  for (const platform of new Set([PLATFORM, ...PLATFORMS])) {
    const executable = executablePath(pluginDir, plugin, platform);
    await writeFile(executable, launcher);
    await chmod(executable, 0o755);
  }
}

void buildBackend(path.resolve(process.argv[2] ?? path.join(PROJECT_ROOT, 'dist')));
