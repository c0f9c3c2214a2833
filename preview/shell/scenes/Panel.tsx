import { type FieldConfig, type PluginExtensionPanelContext, PluginExtensionPoints } from '@grafana/data';
import {
  type SceneComponentProps,
  sceneGraph,
  SceneObjectBase,
  type SceneObjectState,
  type SceneQueryRunner,
} from '@grafana/scenes';
import type { Dashboard, Panel as PanelModel } from '@grafana/schema';
import type { ReactElement } from 'react';

import { LinkMenu } from '../LinkMenu';
import { Answer } from '../panels/Answer';
import { PanelBox } from '../panels/PanelBox';

interface PanelState extends SceneObjectState {
  $data: SceneQueryRunner;
  saved: PanelModel;
  dashboard: Pick<Dashboard, 'uid' | 'title' | 'tags'>;
}

/** Stands in for Scenes' VizPanel, whose visualisations come from Grafana's server. */
export class Panel extends SceneObjectBase<PanelState> {
  static Component = PanelView;

  menuContext(): PluginExtensionPanelContext {
    const { saved, dashboard, $data } = this.state;
    const timeRange = sceneGraph.getTimeRange(this);
    return {
      id: saved.id ?? 0,
      pluginId: saved.type,
      title: saved.title ?? '',
      dashboard: { uid: dashboard.uid ?? '', title: dashboard.title ?? '', tags: dashboard.tags ?? [] },
      timeRange: timeRange.state.value.raw,
      timeZone: timeRange.getTimeZone(),
      targets: $data.state.queries,
      scopedVars: {},
      data: $data.state.data,
    };
  }
}

function PanelView({ model }: SceneComponentProps<Panel>): ReactElement {
  const { saved, $data } = model.useState();
  const { type, fieldConfig } = saved;
  const { data } = $data.useState();
  const title = sceneGraph.interpolate(model, saved.title);
  const menu = (
    <LinkMenu
      label={`Menu of ${title}`}
      icon="ellipsis-v"
      target={PluginExtensionPoints.DashboardPanelMenu}
      getContext={() => model.menuContext()}
    />
  );
  return (
    <PanelBox title={title} menu={menu}>
      <Answer
        title={title}
        data={data}
        scene={model}
        defaults={fieldConfig?.defaults as FieldConfig}
        large={type === 'stat'}
      />
    </PanelBox>
  );
}
