import {
  BarGaugeDisplayMode,
  BigValueColorMode,
  BigValueGraphMode,
  FieldColorModeId,
  LegendDisplayMode,
  SortOrder,
  ThresholdsMode,
  TooltipDisplayMode,
  VizOrientation,
  type FieldConfig,
  type Panel,
} from '@grafana/schema';
import type { Options as BarGaugeOptions } from '@grafana/schema/dist/esm/raw/composable/bargauge/panelcfg/x/BarGaugePanelCfg_types.gen';
import type { Options as StatOptions } from '@grafana/schema/dist/esm/raw/composable/stat/panelcfg/x/StatPanelCfg_types.gen';
import type { Options as TableOptions } from '@grafana/schema/dist/esm/raw/composable/table/panelcfg/x/TablePanelCfg_types.gen';
import type { Options as TimeSeriesOptions } from '@grafana/schema/dist/esm/raw/composable/timeseries/panelcfg/x/TimeSeriesPanelCfg_types.gen';

import { DATA_SOURCE_ID } from '../../engine/model/plugins';
import type { QuerySource } from '../../engine/model/query/query';

/** The one that is chosen in the dashboard's variable. */
export const DATA_SOURCE = { type: DATA_SOURCE_ID, uid: '${datasource}' };

interface Content {
  title: string;
  description?: string;
  maxDataPoints?: number;
  query: QuerySource;
  fields?: FieldConfig;
}

function panel(type: string, { query, fields = {}, ...heading }: Content, options: Panel['options']): Panel {
  return {
    type,
    ...heading,
    datasource: DATA_SOURCE,
    targets: [{ refId: 'A', datasource: DATA_SOURCE, ...query }],
    fieldConfig: { defaults: fields, overrides: [] },
    options,
  };
}

/** Green, and each further colour from its value upwards. */
export function colourFrom(steps: { orange?: number; red?: number }): FieldConfig {
  const warnings = Object.entries(steps).map(([color, value]) => ({ color, value }));
  return {
    color: { mode: FieldColorModeId.Thresholds },
    thresholds: { mode: ThresholdsMode.Absolute, steps: [{ color: 'green', value: null }, ...warnings] },
  };
}

const reduceOptions = { calcs: ['lastNotNull'], values: false };

export function stat(content: Content): Panel {
  return panel('stat', content, {
    reduceOptions,
    colorMode: BigValueColorMode.None,
    graphMode: BigValueGraphMode.None,
  } satisfies Partial<StatOptions>);
}

export function bars(content: Content): Panel {
  return panel('bargauge', { ...content, fields: { min: 0, ...colourFrom({}), ...content.fields } }, {
    reduceOptions,
    orientation: VizOrientation.Horizontal,
    displayMode: BarGaugeDisplayMode.Basic,
  } satisfies Partial<BarGaugeOptions>);
}

export function chart(content: Content): Panel {
  return panel('timeseries', content, {
    legend: { showLegend: true, displayMode: LegendDisplayMode.List, placement: 'bottom', calcs: [] },
    tooltip: { mode: TooltipDisplayMode.Multi, sort: SortOrder.Descending },
  } satisfies TimeSeriesOptions);
}

export function table(content: Content): Panel {
  return panel('table', content, { showHeader: true } satisfies Partial<TableOptions>);
}
