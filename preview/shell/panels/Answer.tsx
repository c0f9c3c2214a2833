import {
  type AnnotationEvent,
  DataFrameType,
  DataFrameView,
  dateTimeFormat,
  type FieldConfig,
  LoadingState,
  type PanelData,
} from '@grafana/data';
import type { SceneObject } from '@grafana/scenes';
import { Alert, LoadingPlaceholder, Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import { TimeSeriesChart } from '../../../src/components/chart/TimeSeriesChart';

import { isNumber, shownFields } from './fields';
import { Bars, Stats } from './Numbers';
import { Rows } from './Rows';

interface Look {
  title: string;
  /** Fills in the variables of data links. */
  scene: SceneObject;
  defaults?: FieldConfig;
  /** Single numbers are drawn large, and not as bars. */
  large?: boolean;
}

/** Draws frames by their type. Grafana's own panels need its server. */
export function Answer({ data, ...look }: Look & { data: PanelData | undefined }): ReactElement {
  if (data?.state === LoadingState.Error) {
    return <Alert title={data.errors?.[0]?.message ?? 'The query failed'} />;
  }
  if (data?.request === undefined) {
    return <LoadingPlaceholder text="Loading…" />;
  }
  return (
    <>
      {data.series
        .flatMap(({ meta }) => meta?.notices ?? [])
        .map(({ severity, text }) => (
          <Text
            key={text}
            element="p"
            role="note"
            variant="bodySmall"
            color={severity === 'info' ? 'secondary' : severity}
          >
            {text}
          </Text>
        ))}
      <Frames data={data} {...look} />
    </>
  );
}

function Frames({ data, title, scene, defaults = {}, large }: Look & { data: PanelData }): ReactElement {
  const frames = data.series.filter(({ length }) => length > 0);
  const shown = shownFields(frames, defaults, scene);
  if (shown[0] === undefined) {
    return <Text color="secondary">No data</Text>;
  }
  switch (frames[0]?.meta?.type) {
    case DataFrameType.TimeSeriesMulti: {
      const { from, to } = data.timeRange;
      const series = shown.flatMap((fields) =>
        fields.filter(isNumber).map(({ title: name, values, config }) => ({
          name,
          times: fields[0]?.values ?? [],
          values,
          unit: config.unit,
        }))
      );
      return (
        <>
          <TimeSeriesChart label={title} series={series} range={{ from: +from, to: +to }} height={210} />
          <Annotations data={data} />
        </>
      );
    }
    case DataFrameType.NumericMulti:
      return large ? <Stats fields={shown.flat()} /> : <Bars fields={shown.flat()} />;
    default:
      return <Rows title={title} fields={shown[0]} />;
  }
}

/** Grafana marks these on the chart's time axis. */
function Annotations({ data: { annotations = [] } }: { data: PanelData }): ReactElement | null {
  const events = annotations.flatMap((frame) => new DataFrameView<AnnotationEvent>(frame).toArray());
  return events.length === 0 ? null : (
    <ul aria-label="Annotations" style={{ listStyle: 'none' }}>
      {events.map(({ time = 0, title, text }, index) => (
        <li key={index}>
          <Text variant="bodySmall" color="secondary">
            {[dateTimeFormat(time), title, text].filter(Boolean).join(' · ')}
          </Text>
        </li>
      ))}
    </ul>
  );
}
