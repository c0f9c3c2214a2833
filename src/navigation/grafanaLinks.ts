import { getDataSourceSrv } from '@grafana/runtime';

import type { QuerySource } from '../../engine/model/query/query';
import { type Condition, stepsOf } from '../alerting/rule';
import { DATA_SOURCE_ID, DATA_SOURCE_UID } from '../constants';

import { href, withQuery } from './paths';

export interface DataSourceRef {
  type: string;
  uid: string;
}

/** The organisation's Weir data source; of several, the one that Weir provisions. */
export function findDataSource(): DataSourceRef | undefined {
  const all = getDataSourceSrv().getList({ pluginId: DATA_SOURCE_ID });
  const found = all.find(({ uid }) => uid === DATA_SOURCE_UID) ?? all[0];
  return found && { type: found.type, uid: found.uid };
}

export function exploreHref(
  datasource: DataSourceRef,
  query: QuerySource,
  { from, to } = { from: 'now-1h', to: 'now' }
): string {
  const pane = { datasource: datasource.uid, queries: [{ refId: 'A', datasource, ...query }], range: { from, to } };
  return href(withQuery('/explore', { schemaVersion: 1, panes: JSON.stringify({ weir: pane }) }));
}

/** Grafana's form for a new rule, filled in. */
export function newAlertRuleHref(datasource: DataSourceRef, name: string, condition: Condition): string {
  const defaults = { type: 'grafana-alerting', name, condition: 'B', queries: stepsOf(condition, datasource.uid) };
  return href(withQuery('/alerting/new', { defaults: JSON.stringify(defaults) }));
}
