import {
  type DataQueryRequest,
  type DataSourceApi,
  LoadingState,
  type PanelData,
  type TypedVariableModel,
} from '@grafana/data';
import { setRunRequest, setTemplateSrv, type TemplateSrv, toDataQueryError } from '@grafana/runtime';
import { sceneGraph, type SceneObject } from '@grafana/scenes';
import type { DataQuery } from '@grafana/schema';
import { catchError, defer, map, type Observable, of } from 'rxjs';

/** Scenes keeps the scene on show here, for code that has none at hand. */
function activeScene(): SceneObject | undefined {
  return (window as { __grafanaSceneContext?: SceneObject }).__grafanaSceneContext;
}

const templateSrv: TemplateSrv = {
  getVariables: () =>
    (activeScene()?.state.$variables?.state.variables ?? []).map(
      ({ state: { name, label, type } }) => ({ name, label, type }) as TypedVariableModel
    ),
  replace(target = '', scopedVars, format, interpolations) {
    const scene = (scopedVars?.__sceneObject?.value.valueOf() as SceneObject | undefined) ?? activeScene();
    return scene ? sceneGraph.interpolate(scene, target, scopedVars, format as string, interpolations) : target;
  },
  containsTemplate: (target = '') => templateSrv.replace(target) !== target,
  updateTimeRange() {},
};

export function runRequest<Query extends DataQuery>(
  dataSource: Pick<DataSourceApi<Query>, 'query' | 'filterQuery'>,
  request: DataQueryRequest<Query>,
  query = dataSource.query.bind(dataSource)
): Observable<PanelData> {
  const targets = request.targets.filter((target) => !target.hide && (dataSource.filterQuery?.(target) ?? true));
  return defer(() => query({ ...request, targets })).pipe(
    catchError((error) => of({ data: [], error: toDataQueryError(error), errors: undefined })),
    map(({ data, error, errors = error && [error] }) => ({
      state: errors ? LoadingState.Error : LoadingState.Done,
      series: data,
      errors,
      request,
      timeRange: request.range,
    }))
  );
}

/** The two services that Scenes and the data source expect of Grafana. */
export function installQueryServices(): void {
  setTemplateSrv(templateSrv);
  setRunRequest(runRequest);
}
