import type { DataSourceApi, DataSourceInstanceSettings, DataSourcePlugin, ScopedVars } from '@grafana/data';
import { type DataSourceSrv, type GetDataSourceListFilters, getTemplateSrv } from '@grafana/runtime';
import type { DataSourceRef } from '@grafana/schema';

import type { WeirDataSource } from '../../../src/datasource/WeirDataSource';

import { read } from './backendSrv';
import { importPlugin } from './modules';

type Reference = DataSourceRef | string | null;
type Settings = DataSourceInstanceSettings;

/** The organisation's data sources, which in the preview are all Weir's. The first is the default. */
class DataSources implements DataSourceSrv {
  private all: Settings[] = [];
  private readonly instances = new Map<string, Promise<DataSourceApi>>();

  async reload(): Promise<void> {
    const { datasources } = await read<{ datasources: Record<string, Settings> }>('/api/frontend/settings');
    this.all = Object.values(datasources);
    this.instances.clear();
  }

  getList({ pluginId }: GetDataSourceListFilters = {}): Settings[] {
    return this.all.filter(({ type }) => type === (pluginId ?? type));
  }

  getInstanceSettings(reference?: Reference, scopedVars?: ScopedVars): Settings | undefined {
    const text = typeof reference === 'string' ? reference : reference?.uid;
    const wanted = text?.includes('$') ? getTemplateSrv().replace(text, scopedVars) : text;
    return text ? this.all.find(({ uid, name }) => wanted === uid || wanted === name) : this.all[0];
  }

  async get(reference?: Reference, scopedVars?: ScopedVars): Promise<DataSourceApi> {
    const settings = this.getInstanceSettings(reference, scopedVars);
    if (settings === undefined) {
      throw new Error('There is no such data source.');
    }
    const instance = this.instances.get(settings.uid) ?? instantiate(settings);
    this.instances.set(settings.uid, instance);
    return instance;
  }

  registerRuntimeDataSource(): void {
    throw new Error('The preview has no runtime data sources.');
  }
}

async function instantiate(settings: Settings): Promise<DataSourceApi> {
  const plugin = await importPlugin<DataSourcePlugin<DataSourceApi>>(settings.type);
  return Object.assign(new plugin.DataSourceClass(settings), { components: plugin.components });
}

export const dataSourceSrv = new DataSources();

export function loadDataSource(uid?: string): Promise<WeirDataSource> {
  return dataSourceSrv.get(uid) as Promise<unknown> as Promise<WeirDataSource>;
}
