import type { DataSourceSettings } from '@grafana/data';
import { getBackendSrv } from '@grafana/runtime';
import { Alert, type AlertVariant, Box, Button } from '@grafana/ui';
import { type FormEvent, type ReactElement, useCallback, useState } from 'react';
import { useParams } from 'react-router';

import type { WeirOptions } from '../../../src/datasource/types';
import type { WeirDataSource } from '../../../src/datasource/WeirDataSource';
import { Await, messageOf } from '../Await';
import { Page } from '../Page';
import { read } from '../services/backendSrv';
import { loadDataSource } from '../services/dataSourceSrv';

type Settings = DataSourceSettings<WeirOptions>;

function urlOf(uid: string): string {
  return `/api/datasources/uid/${uid}`;
}

export function DataSourceSettingsPage(): ReactElement {
  const { uid = '' } = useParams();
  const load = useCallback(() => Promise.all([loadDataSource(uid), read<Settings>(urlOf(uid))]), [uid]);
  return (
    <Page pageNav={{ text: 'Data source settings', subTitle: 'The preview keeps them until it stops.' }}>
      <Await load={load}>{([dataSource, saved]) => <SettingsForm dataSource={dataSource} saved={saved} />}</Await>
    </Page>
  );
}

function SettingsForm({ dataSource, saved }: { dataSource: WeirDataSource; saved: Settings }): ReactElement {
  const [settings, setSettings] = useState(saved);
  const [outcome, setOutcome] = useState<{ severity: AlertVariant; title: string }>();
  const ConfigEditor = dataSource.components?.ConfigEditor;

  const saveAndTest = async (event: FormEvent): Promise<void> => {
    event.preventDefault();
    setOutcome(undefined);
    try {
      await getBackendSrv().put(urlOf(saved.uid), settings, { showErrorAlert: false });
      setSettings(await read<Settings>(urlOf(saved.uid)));
      setOutcome({ severity: 'success', title: (await dataSource.testDatasource()).message });
    } catch (error) {
      setOutcome({ severity: 'error', title: messageOf(error) });
    }
  };

  return (
    <form onSubmit={saveAndTest}>
      {ConfigEditor && <ConfigEditor options={settings} onOptionsChange={setSettings} />}
      {outcome && <Alert {...outcome} />}
      <Box marginTop={2}>
        <Button type="submit">Save &amp; test</Button>
      </Box>
    </form>
  );
}
