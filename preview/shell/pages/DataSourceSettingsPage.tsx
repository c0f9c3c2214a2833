import type { DataSourceSettings } from '@grafana/data';
import { getBackendSrv } from '@grafana/runtime';
import { Alert, type AlertVariant, Box, Button } from '@grafana/ui';
import { type FormEvent, type ReactElement, useState } from 'react';

import type { WeirOptions } from '../../../src/datasource/types';
import type { WeirDataSource } from '../../../src/datasource/WeirDataSource';
import { DATA_SOURCE_API } from '../../addresses';
import { Await, messageOf } from '../Await';
import { Page } from '../Page';
import { read } from '../services/backendSrv';
import { loadDefaultDataSource } from '../services/dataSourceSrv';

type Settings = DataSourceSettings<WeirOptions>;

function loadSettings(): Promise<Settings> {
  return read(DATA_SOURCE_API);
}

function load(): Promise<[WeirDataSource, Settings]> {
  return Promise.all([loadDefaultDataSource(), loadSettings()]);
}

export function DataSourceSettingsPage(): ReactElement {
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
      await getBackendSrv().put(DATA_SOURCE_API, settings, { showErrorAlert: false });
      setSettings(await loadSettings());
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
