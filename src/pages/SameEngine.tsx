import { getDataSourceSrv, PluginPage } from '@grafana/runtime';
import { Button } from '@grafana/ui';
import type { ReactElement } from 'react';

import { Empty } from '../components/Empty';
import { Loaded } from '../components/Loaded';
import { useAppSettings } from '../data/settings';
import { type Connection, externalUrlOf } from '../data/setup/dataSource';
import { useUrlState } from '../navigation/useUrlState';

const engineName = (url: string | undefined): string => (url === undefined ? 'the bundled engine' : url);

/** Holds back a link from another engine's data source: a solution of that name here has other sessions. */
export function SameEngine({ children }: { children: ReactElement }): ReactElement {
  const [{ datasource: uid }, setUrl] = useUrlState<'datasource'>();
  const source = uid ? getDataSourceSrv().getInstanceSettings(uid) : undefined;
  const settings = useAppSettings({ enabled: source !== undefined });
  const linkedUrl = externalUrlOf(source?.jsonData as Connection);
  if (!source || (settings.data && externalUrlOf(settings.data.jsonData) === linkedUrl)) {
    return children;
  }
  // Two addresses can lead to one engine, and only the user knows.
  const goOn = (
    <Button variant="secondary" onClick={() => setUrl({ datasource: undefined })}>
      Open it on the app&apos;s engine
    </Button>
  );
  return (
    <PluginPage>
      <Loaded query={settings} what="the app's settings">
        {({ jsonData }) => (
          <Empty title="This link is for another engine" action={goOn}>
            The data source {source.name} uses {engineName(linkedUrl)}, and these pages show{' '}
            {engineName(externalUrlOf(jsonData))}.
          </Empty>
        )}
      </Loaded>
    </PluginPage>
  );
}
