import { join } from 'node:path';

import { APP_ID, DATA_SOURCE_ID } from '../model/plugins';

/** One of the two plugins in the plugin folder. */
export interface Plugin {
  id: string;
  /** Where its plugin.json lies, relative to the plugin folder. */
  folder: string;
  /** The source of its plugin.json, relative to the project's root. */
  manifest: string;
  /** The name of its entry in engine/grafana, and of its bundle. */
  entry: string;
}

export const APP: Plugin = { id: APP_ID, folder: '.', manifest: 'plugin.json', entry: 'app' };
export const DATA_SOURCE: Plugin = {
  id: DATA_SOURCE_ID,
  folder: 'datasource',
  manifest: 'src/datasource/plugin.json',
  entry: 'datasource',
};

/** Where both bundles lie, relative to the plugin folder. */
export const BUNDLE_FOLDER = 'backend';

/** Where the zip has its Node, relative to the plugin folder. Libraries of Node's own lie in `../lib` from there. */
export const CARRIED_NODE = 'node/bin/node';

/** Each gets a launcher, so that a zip on the wrong machine says what is wrong. */
export const PLATFORMS = ['linux_amd64', 'linux_arm64', 'linux_arm', 'darwin_amd64', 'darwin_arm64'];

/** This platform as Go, and so Grafana, names it. */
export const PLATFORM = `${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}`;

export function executablePath(pluginDir: string, plugin: Plugin, platform = PLATFORM): string {
  return join(pluginDir, plugin.folder, `weir_${platform}`);
}
