import { AppPlugin } from '@grafana/data';

import { lazyPage } from './components/lazyPage';
import { LINKS } from './links/links';

// Grafana loads this file wherever it shows one of the links, so the pages stay out of it.
const App = lazyPage(async () => (await import('./App')).App);
const ConfigurationPage = lazyPage(
  async () => (await import('./pages/configuration/ConfigurationPage')).ConfigurationPage
);

export const plugin = new AppPlugin()
  .setRootPage(App)
  .addConfigPage({ id: 'configuration', title: 'Configuration', icon: 'cog', body: ConfigurationPage });

LINKS.forEach((link) => plugin.addLink(link));
