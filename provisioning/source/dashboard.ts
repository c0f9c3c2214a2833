import { VariableRefresh, type AnnotationQuery, type Dashboard, type Panel, type VariableModel } from '@grafana/schema';

import { ALL } from '../../engine/model/query/parts';
import type { QuerySource } from '../../engine/model/query/query';

import { DATA_SOURCE } from './panels';

const GRID_WIDTH = 24;

/** The oldest Grafana that Weir supports reads this version. */
const SCHEMA_VERSION = 41;

type Settings<Type extends 'variable' | 'annotations'> = Omit<QuerySource<Type>, 'queryType'>;

interface Content {
  uid: string;
  title: string;
  description: string;
  /** By default the last hour, read again every ten seconds. */
  view?: Pick<Dashboard, 'time' | 'refresh'>;
  variables: VariableModel[];
  annotations: Settings<'annotations'>;
  /** The panels of a row share its width equally. */
  rows: Panel[][];
}

const DATA_SOURCE_VARIABLE: VariableModel = {
  type: 'datasource',
  name: 'datasource',
  label: 'Data source',
  query: DATA_SOURCE.type,
  refresh: VariableRefresh.onDashboardLoad,
};

export const AD_HOC_FILTERS: VariableModel = {
  type: 'adhoc',
  name: 'filters',
  label: 'Filters',
  datasource: DATA_SOURCE,
};

/** It starts at the first entry of its list. */
export function singleVariable(name: string, label: string, settings: Settings<'variable'>): VariableModel {
  return {
    type: 'query',
    name,
    label,
    datasource: DATA_SOURCE,
    query: { refId: name, queryType: 'variable', ...settings },
    refresh: VariableRefresh.onTimeRangeChanged,
  };
}

/** With All, queries get the values that the list offers, and so stay within the choices made before it. */
export function narrowingVariable(name: string, label: string, settings: Settings<'variable'>): VariableModel {
  return {
    ...singleVariable(name, label, settings),
    multi: true,
    includeAll: true,
    current: { text: ['All'], value: [ALL] },
  };
}

/** With All, queries take everything, even what appeared after the list was read. */
export function variable(name: string, label: string, settings: Settings<'variable'>): VariableModel {
  return { ...narrowingVariable(name, label, settings), allValue: ALL };
}

function layOut(rows: Panel[][]): Panel[] {
  const panels: Panel[] = [];
  let y = 0;
  for (const row of rows) {
    const w = GRID_WIDTH / row.length;
    const h = row.every(({ type }) => type === 'stat') ? 4 : 9;
    row.forEach((panel, column) =>
      panels.push({ id: panels.length + 1, gridPos: { x: column * w, y, w, h }, ...panel })
    );
    y += h;
  }
  return panels;
}

function operatorActions(settings: Settings<'annotations'>): AnnotationQuery {
  return {
    name: 'Operator actions',
    datasource: DATA_SOURCE,
    enable: true,
    iconColor: 'orange',
    target: { refId: 'actions', queryType: 'annotations', ...settings },
  };
}

export function dashboard({ view, variables, annotations, rows, ...heading }: Content): Dashboard {
  return {
    ...heading,
    schemaVersion: SCHEMA_VERSION,
    // Grafana replaces a plugin's dashboard, and what users changed in it, when this changes.
    revision: 1,
    tags: ['weir'],
    timezone: 'browser',
    time: { from: 'now-1h', to: 'now' },
    refresh: '10s',
    ...view,
    templating: { list: [DATA_SOURCE_VARIABLE, ...variables] },
    annotations: { list: [operatorActions(annotations)] },
    panels: layOut(rows),
  };
}
