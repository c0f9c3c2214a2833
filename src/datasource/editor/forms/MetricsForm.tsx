import { InlineFieldRow } from '@grafana/ui';
import type { ReactElement } from 'react';

import { METRIC_NAMES, type MetricName, METRICS } from '../../../../engine/model/query/metrics';
import { Choice, Names, optionsOf } from '../controls';
import { variableOptions } from '../offers';

import type { FormProps } from './FormProps';
import { DisplayRow, StepReducer } from './seriesRows';
import { FunctionsRow } from './sourceRows';

const METRIC_OPTIONS = METRIC_NAMES.map((value) => ({ value, label: METRICS[value].title }));

const MODE_OPTIONS = optionsOf({
  current: ['Current value', 'For alert rules and stats'],
  history: ['History', 'Over the time range'],
});

const COUNTER_OPTIONS = optionsOf({
  total: ['Total', 'As they stand'],
  increase: ['Increase', 'Over the time range, or each interval'],
  rate: ['Rate', 'The increase per second'],
});

export function MetricsForm(props: FormProps<'metrics'>): ReactElement {
  const { settings, change } = props;
  // A variable can stand for any metric.
  const chosen = (settings.metrics ?? []).map((name) => (Object.hasOwn(METRICS, name) ? METRICS[name] : undefined));
  return (
    <>
      <InlineFieldRow>
        <Names<MetricName>
          label="Metrics"
          placeholder="Choose"
          options={[...METRIC_OPTIONS, ...variableOptions()]}
          value={settings.metrics}
          onChange={(metrics) => change({ metrics })}
        />
        <Choice label="Show" options={MODE_OPTIONS} value={settings.mode} onChange={(mode) => change({ mode })} />
        {settings.mode === 'history' && chosen.some((metric) => !metric?.counter) && (
          <StepReducer {...props} automatic="The worst sample" />
        )}
        {chosen.some((metric) => metric === undefined || metric.counter) && (
          <Choice
            label="Counters"
            options={COUNTER_OPTIONS}
            value={settings.counters}
            onChange={(counters) => change({ counters })}
          />
        )}
      </InlineFieldRow>
      {chosen.some((metric) => !metric?.subjects.includes('engine')) && <FunctionsRow {...props} />}
      <DisplayRow {...props} />
    </>
  );
}
