import { CoreApp, type ExploreUrlState, getTimeZone, type PanelData, rangeUtil, urlUtil } from '@grafana/data';
import { locationService } from '@grafana/runtime';
import { EmbeddedScene, SceneControlsSpacer, SceneReactObject, SceneTimePicker, SceneTimeRange } from '@grafana/scenes';
import { Button, RadioButtonGroup, Stack } from '@grafana/ui';
import { type ReactElement, useEffect, useMemo, useState, useSyncExternalStore } from 'react';
import { Navigate, useLocation } from 'react-router';

import type { WeirQuery } from '../../../src/datasource/types';
import type { WeirDataSource } from '../../../src/datasource/WeirDataSource';
import { Await } from '../Await';
import { Page } from '../Page';
import { Answer } from '../panels/Answer';
import { PanelBox } from '../panels/PanelBox';
import { QueryHeader } from '../panels/QueryHeader';
import { runRequest } from '../scenes/install';
import { SceneView } from '../scenes/SceneView';
import { loadDataSource } from '../services/dataSourceSrv';

const history = locationService.getHistory();

const USES = ['Panel', 'Variable', 'Annotation'] as const;
const MAX_DATA_POINTS = 600;

/** The data source's own editors, and the answer to what they make. The query is kept in the URL. */
export function ExplorePage(): ReactElement {
  const panes: Record<string, ExploreUrlState> = JSON.parse(
    new URLSearchParams(useLocation().search).get('panes') ?? '{}'
  );
  const [linked] = Object.values(panes);
  if (linked) {
    // A link made for Grafana's Explore.
    const parameters = {
      query: JSON.stringify(linked.queries[0]),
      from: String(linked.range.from),
      to: String(linked.range.to),
    };
    return <Navigate to={urlUtil.renderUrl('/explore', parameters)} replace />;
  }
  return (
    <Page pageNav={{ text: 'Explore' }}>
      <Await load={loadDataSource}>{(dataSource) => <SceneView create={() => exploreScene(dataSource)} />}</Await>
    </Page>
  );
}

function exploreScene(dataSource: WeirDataSource): EmbeddedScene {
  const $timeRange = new SceneTimeRange({ from: 'now-1h', to: 'now', timeZone: getTimeZone() });
  const refresh = (
    <Button variant="secondary" icon="sync" onClick={$timeRange.onRefresh}>
      Refresh
    </Button>
  );
  return new EmbeddedScene({
    $timeRange,
    controls: [new SceneControlsSpacer(), new SceneTimePicker({}), new SceneReactObject({ reactNode: refresh })],
    body: new SceneReactObject({ reactNode: <Explore dataSource={dataSource} timeRange={$timeRange} /> }),
  });
}

function Explore({ dataSource, timeRange }: { dataSource: WeirDataSource; timeRange: SceneTimeRange }): ReactElement {
  const { value: range } = timeRange.useState();
  // An external store, like that of Grafana's Explore, so that the editor is rendered at once on each change.
  const parameters = new URLSearchParams(useSyncExternalStore(history.listen, () => history.location.search));
  const use = USES.find((name) => name === parameters.get('use')) ?? 'Panel';
  const { variables, annotations } = dataSource;
  const { Editor, defaults, source } = {
    Panel: {
      Editor: dataSource.components?.QueryEditor,
      defaults: dataSource.getDefaultQuery(CoreApp.Explore),
      source: dataSource,
    },
    Variable: { Editor: variables.editor, defaults: variables.getDefaultQuery(), source: variables },
    Annotation: { Editor: annotations.QueryEditor, defaults: annotations.getDefaultQuery?.(), source: dataSource },
  }[use];

  const stored = parameters.get('query') ?? JSON.stringify(defaults);
  const query = useMemo((): WeirQuery => ({ refId: 'A', ...JSON.parse(stored) }), [stored]);

  const change = (changed: WeirQuery): void => locationService.partial({ query: JSON.stringify(changed) }, true);

  const [data, setData] = useState<PanelData>();
  useEffect(() => {
    const request = {
      app: CoreApp.Explore,
      requestId: crypto.randomUUID(),
      startTime: Date.now(),
      timezone: getTimeZone(),
      scopedVars: {},
      range,
      maxDataPoints: MAX_DATA_POINTS,
      ...rangeUtil.calculateInterval(range, MAX_DATA_POINTS),
      targets: [query],
    };
    const running = runRequest(dataSource, request, source.query.bind(source)).subscribe(setData);
    return () => running.unsubscribe();
  }, [dataSource, source, query, range]);

  return (
    <Stack direction="column" gap={2} grow={1} minWidth={0}>
      <div>
        <RadioButtonGroup
          aria-label="Editor"
          options={USES.map((value) => ({ value, label: `${value} query` }))}
          value={use}
          onChange={(chosen) => locationService.partial({ use: chosen, query: null })}
        />
      </div>
      {use === 'Panel' && <QueryHeader dataSource={dataSource} query={query} onChange={change} />}
      {Editor && (
        <Editor
          app={CoreApp.Explore}
          datasource={dataSource}
          query={query}
          range={range}
          data={data}
          onChange={change}
          onRunQuery={timeRange.onRefresh}
        />
      )}
      <PanelBox title="Answer">
        <Answer title="Answer" data={data} scene={timeRange} />
      </PanelBox>
    </Stack>
  );
}
