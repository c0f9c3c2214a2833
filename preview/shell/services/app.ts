import type { AppPlugin, AppPluginMeta, PluginExtensionPoints } from '@grafana/data';

import { APP_API, APP_PAGE } from '../../addresses';

import { read } from './backendSrv';
import { importPlugin } from './modules';

/** Of each plugin, in a panel's menu. The command palette has taken more in later versions. */
const MAX_LINKS = 3;

interface AddedLink {
  title: string;
  path: string;
}

export async function loadApp(): Promise<AppPlugin> {
  const meta = await read<AppPluginMeta>(`${APP_API}/settings`);
  return Object.assign(await importPlugin<AppPlugin>(meta.id), { meta });
}

/** The app's links for one of Grafana's menus. A link that Grafana would leave out as faulty is an error here. */
export async function loadLinks(target: PluginExtensionPoints, context: object): Promise<AddedLink[]> {
  const { addedLinkConfigs, meta } = await loadApp();
  const links = addedLinkConfigs
    .filter(({ targets }) => [targets].flat().includes(target))
    .flatMap(({ title, path, configure }) => {
      if (!meta.extensions?.addedLinks.some((link) => link.title === title && link.targets.includes(target))) {
        throw new Error(`plugin.json does not list the link "${title}" for ${target}.`);
      }
      const overrides = configure ? configure(context) : {};
      return overrides ? [{ title: overrides.title ?? title, path: overrides.path ?? path ?? '' }] : [];
    });
  const stray = links.find(({ path }) => !path.startsWith(`${APP_PAGE}/`));
  if (stray) {
    throw new Error(`The link "${stray.title}" leads out of the app.`);
  }
  return links.slice(0, MAX_LINKS);
}
