import { isAbsolute, join, relative, resolve } from 'node:path';

import { Problem } from '../model/api/problem';
import { type Settings, settingsFromEnv } from '../model/settings';

type Env = Record<string, string | undefined>;

/** Grafana turns each key of the section [plugin.<id>] in grafana.ini into a variable with this prefix. */
const PREFIX = 'GF_PLUGIN_';
const DEFAULT_PORT = '7464';

export interface BundledEngineConfig {
  dataDir: string;
  listen?: { host: string; port: number };
  solutionsDir?: string;
  adminToken?: string;
  secretKey?: string;
  oldSecretKeys?: string;
  settings: Settings;
}

/** Both backends derive the same default from where the plugin lies, as neither sees the other's settings. */
export function dataDirOf(env: Env, pluginDir: string): string {
  const dataDir = folderOf(env, 'data_dir') ?? resolve(pluginDir, '../../weir');
  if (relative(pluginDir, dataDir).split('/')[0] !== '..') {
    throw new Problem(
      503,
      "data_dir cannot be inside the plugin's folder, which Grafana serves to anyone and wipes on upgrade"
    );
  }
  return dataDir;
}

export function engineSocketOf(dataDir: string): string {
  return join(dataDir, 'engine.sock');
}

export function bundledEngineConfig(env: Env, pluginDir: string): BundledEngineConfig {
  return {
    dataDir: dataDirOf(env, pluginDir),
    listen: listenAddressOf(env),
    solutionsDir: folderOf(env, 'solutions_dir'),
    adminToken: valueOf(env, 'admin_token'),
    secretKey: valueOf(env, 'secret_key'),
    oldSecretKeys: valueOf(env, 'old_secret_keys'),
    settings: settingsFromEnv(env, PREFIX),
  };
}

function listenAddressOf(env: Env): BundledEngineConfig['listen'] {
  const port = valueOf(env, 'port') ?? DEFAULT_PORT;
  if (port === 'off') {
    return undefined;
  }
  if (!/^\d+$/.test(port) || Number(port) > 65_535) {
    throw new Problem(503, `port must be a number up to 65535, or "off", not "${port}"`);
  }
  return { host: valueOf(env, 'host') ?? '127.0.0.1', port: Number(port) };
}

/** A relative path would depend on where Grafana was started, and a restart elsewhere would find no data. */
function folderOf(env: Env, key: string): string | undefined {
  const folder = valueOf(env, key);
  if (folder !== undefined && !isAbsolute(folder)) {
    throw new Problem(503, `${key} must be an absolute path, not "${folder}"`);
  }
  return folder;
}

function valueOf(env: Env, key: string): string | undefined {
  return env[PREFIX + key.toUpperCase()] || undefined;
}
