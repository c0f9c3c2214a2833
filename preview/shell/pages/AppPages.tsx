import { PluginContextProvider } from '@grafana/data';
import { locationService } from '@grafana/runtime';
import type { ReactElement } from 'react';
import { useLocation } from 'react-router';

import { APP_PAGE } from '../../addresses';
import { Await } from '../Await';
import { Page } from '../Page';
import { loadApp } from '../services/app';

export function AppPage(): ReactElement {
  const { pathname } = useLocation();
  const query = locationService.getSearchObject();
  return (
    <Await load={loadApp}>
      {({ root: Root, meta }) => (
        <PluginContextProvider meta={meta}>
          {Root && <Root meta={meta} basename={APP_PAGE} path={pathname} query={query} onNavChanged={() => {}} />}
        </PluginContextProvider>
      )}
    </Await>
  );
}

export function AppSettingsPage(): ReactElement {
  return (
    <Page pageNav={{ text: 'App settings' }}>
      <Await load={loadApp}>
        {(plugin) => (
          <PluginContextProvider meta={plugin.meta}>
            {plugin.configPages?.map(({ id, body: Body }) => (
              <Body key={id} plugin={plugin} query={{}} />
            ))}
          </PluginContextProvider>
        )}
      </Await>
    </Page>
  );
}
