import {
  OrgRole,
  type PluginExtensionAddedLinkConfig,
  type PluginExtensionPanelContext,
  PluginExtensionPoints,
} from '@grafana/data';
import { config } from '@grafana/runtime';

import { paths } from '../navigation/paths';

import { panelPaths, type View } from './panelPaths';

type Link = PluginExtensionAddedLinkConfig<PluginExtensionPanelContext>;

function panelLink(view: View, link: Pick<Link, 'title' | 'description' | 'icon'>): Link {
  return {
    ...link,
    targets: [PluginExtensionPoints.DashboardPanelMenu],
    path: paths.solutions,
    configure(panel) {
      const path = panel && panelPaths(panel)[view];
      return path === undefined ? undefined : { path };
    },
  };
}

/** plugin.json must list each of these too. Grafana shows at most three links of a plugin in a panel's menu. */
export const LINKS: Link[] = [
  {
    title: 'Weir: solutions',
    description: 'List the solutions and their open sessions',
    targets: [PluginExtensionPoints.CommandPalette],
    path: paths.solutions,
  },
  {
    title: 'Weir: new solution',
    description: 'Start a solution from a template or a file',
    targets: [PluginExtensionPoints.CommandPalette],
    path: paths.newSolution,
    configure: () =>
      [OrgRole.Editor, OrgRole.Admin].includes(config.bootData.user.orgRole as OrgRole) ? {} : undefined,
  },
  panelLink('sessions', {
    title: 'Sessions in Weir',
    description: 'Inspect the open sessions behind this panel',
    icon: 'search',
  }),
  panelLink('results', { title: 'Results in Weir', description: 'Show the results behind this panel', icon: 'table' }),
  panelLink('kpis', { title: 'KPIs in Weir', description: 'Show the topology behind this panel', icon: 'sitemap' }),
];
