import { type AnnotationQuery, getTimeZone, type TypedVariableModel } from '@grafana/data';
import {
  AdHocFiltersVariable,
  dataLayers,
  DataSourceVariable,
  EmbeddedScene,
  QueryVariable,
  SceneControlsSpacer,
  SceneCSSGridItem,
  SceneCSSGridLayout,
  SceneDataLayerSet,
  type SceneDataQuery,
  SceneQueryRunner,
  SceneRefreshPicker,
  SceneTimePicker,
  SceneTimeRange,
  type SceneVariable,
  SceneVariableSet,
  VariableValueSelectors,
} from '@grafana/scenes';
import type { Dashboard, Panel as PanelModel } from '@grafana/schema';

import { dataSourceSrv } from '../services/dataSourceSrv';

import { Panel } from './Panel';

const GRID = { templateColumns: 'repeat(24, minmax(0, 1fr))', autoRows: '30px' };

/** The scene of a dashboard's JSON. */
export function dashboardScene(dashboard: Dashboard): EmbeddedScene {
  const variables = (dashboard.templating?.list ?? []) as TypedVariableModel[];
  const annotations = (dashboard.annotations?.list ?? []) as AnnotationQuery[];
  const panels = (dashboard.panels ?? []) as PanelModel[];
  return new EmbeddedScene({
    $timeRange: new SceneTimeRange({ ...dashboard.time, timeZone: getTimeZone() }),
    $variables: new SceneVariableSet({ variables: variables.map(variableOf) }),
    $data: new SceneDataLayerSet({
      layers: annotations.map(
        (query) => new dataLayers.AnnotationsDataLayer({ name: query.name, isEnabled: query.enable, query })
      ),
    }),
    controls: [
      new VariableValueSelectors({}),
      new SceneControlsSpacer(),
      new SceneTimePicker({}),
      new SceneRefreshPicker({ refresh: dashboard.refresh, withText: true }),
    ],
    body: new SceneCSSGridLayout({ ...GRID, children: panels.map((panel) => gridItemOf(panel, dashboard)) }),
  });
}

function variableOf(saved: TypedVariableModel): SceneVariable {
  const { name, label } = saved;
  switch (saved.type) {
    case 'datasource':
      return new DataSourceVariable({ name, label, pluginId: saved.query, ...saved.current });
    case 'query': {
      const { datasource, query, refresh, multi: isMulti, includeAll, allValue, current, hide } = saved;
      const choice = { isMulti, includeAll, allValue: allValue ?? undefined, ...current };
      return new QueryVariable({ name, label, datasource, query, refresh, hide, ...choice });
    }
    case 'adhoc': {
      const { datasource, filters = [] } = saved;
      // Grafana too looks the data source up by its type, since its uid may be a variable.
      const supportsMultiValueOperators = dataSourceSrv.getList({ pluginId: datasource?.type })[0]?.meta
        .multiValueFilterOperators;
      return new AdHocFiltersVariable({
        name,
        label,
        datasource,
        filters,
        supportsMultiValueOperators,
        useQueriesAsFilterForOptions: true,
      });
    }
    default:
      throw new Error(`The preview has no variables of the type ${saved.type}.`);
  }
}

function gridItemOf(saved: PanelModel, dashboard: Dashboard): SceneCSSGridItem {
  const { gridPos, datasource, maxDataPoints, targets = [] } = saved;
  const $data = new SceneQueryRunner({
    datasource: datasource ?? undefined,
    maxDataPoints,
    queries: targets as SceneDataQuery[],
  });
  return new SceneCSSGridItem({
    gridColumn: `span ${gridPos?.w}`,
    gridRow: `span ${gridPos?.h}`,
    body: new Panel({ $data, saved, dashboard }),
  });
}
