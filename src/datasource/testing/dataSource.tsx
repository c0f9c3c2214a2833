import { CoreApp, type DataSourceInstanceSettings } from '@grafana/data';
import { setBackendSrv, setTemplateSrv } from '@grafana/runtime';
import { render, screen } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import { http, HttpResponse } from 'msw';
import { type ComponentType, useState } from 'react';

import { backendSrv } from '../../../preview/shell/services/backendSrv';
import { DATA_SOURCE_ID } from '../../constants';
import { server } from '../../testing/server';
import { WeirDataSource } from '../WeirDataSource';

import { templateSrvOf } from './templateSrv';

type Sent = Record<string, unknown> & { refId: string; list: string; of?: string };

interface Setting {
  variables?: Record<string, string | string[]>;
  /** The entries of each list and the choices of each setting, or the error that asking for it gives. */
  lists?: Record<string, string[] | Error>;
}

function resultOf(entries: string[] | Error = []) {
  if (entries instanceof Error) {
    return { status: 502, error: entries.message };
  }
  const fields = ['text', 'value'].map((name) => ({ name, type: 'string' }));
  return { status: 200, frames: [{ schema: { fields }, data: { values: [entries, entries] } }] };
}

/** The data source in front of a backend that knows those lists. `sent` gets each query that reaches it. */
export function setUpDataSource({ variables = {}, lists = {} }: Setting = {}) {
  setBackendSrv(backendSrv);
  setTemplateSrv(templateSrvOf(variables));

  const sent: Sent[] = [];
  server.use(
    http.post('/api/ds/query', async ({ request }) => {
      const { queries } = (await request.json()) as { queries: Sent[] };
      sent.push(...queries);
      const results = Object.fromEntries(queries.map(({ refId, list, of }) => [refId, resultOf(lists[of ?? list])]));
      return HttpResponse.json({ results }, { status: Object.values(results).some(({ error }) => error) ? 400 : 200 });
    })
  );
  const settings = { uid: 'weir', type: DATA_SOURCE_ID, jsonData: {}, meta: {} } as DataSourceInstanceSettings;
  return { dataSource: new WeirDataSource(settings), sent };
}

/** Shows an editor that keeps its query, as a panel does, or with that `app` as the rule form does. */
export function renderEditor(
  Editor: ComponentType<object>,
  initial: unknown,
  setting: Setting & { app?: CoreApp } = {}
) {
  const { dataSource, sent } = setUpDataSource(setting);
  const isRule = setting.app === CoreApp.UnifiedAlerting;
  const onStore = jest.fn();
  const onRunQuery = jest.fn();
  function Panel() {
    const [stored, setStored] = useState(initial as object);
    const query = isRule ? { ...dataSource.getDefaultQuery(setting.app), ...stored } : stored;
    const onChange = (changed: object) => {
      const next = isRule ? { ...stored, ...changed } : changed;
      onStore(next);
      setStored(next);
    };
    return <Editor {...{ app: setting.app, datasource: dataSource, query, onChange, onRunQuery }} />;
  }
  render(<Panel />);

  const user = userEvent.setup();
  const open = (label: string) => user.click(screen.getByRole('combobox', { name: label }));
  return {
    user,
    sent,
    onRunQuery,
    open,
    stored: () => JSON.parse(JSON.stringify(onStore.mock.lastCall?.[0] ?? initial)),
    async choose(label: string, option: string | RegExp) {
      await open(label);
      await user.click(await screen.findByRole('option', { name: option }));
      await user.click(document.body);
    },
  };
}
