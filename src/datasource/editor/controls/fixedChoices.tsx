import type { ComboboxOption } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { Activity } from '../../../../engine/model/api/activity';
import { METRIC_NAMES, type MetricName, METRICS } from '../../../../engine/model/query/metrics';
import type { QueryType, VariableList } from '../../../../engine/model/query/query';
import type { Settings } from '../../../../engine/model/query/settings';
import { Choice, Names, optionsOf } from '../fields';

import type { ControlProps } from './control';

const METRIC_OPTIONS = METRIC_NAMES.map((value) => ({ value, label: METRICS[value].title }));

export function Metrics({ settings, change, offers }: ControlProps): ReactElement {
  return (
    <Names<MetricName>
      label="Metrics"
      placeholder="Choose"
      options={[...METRIC_OPTIONS, ...offers.variables]}
      value={settings.metrics}
      onChange={(metrics) => change({ metrics })}
    />
  );
}

const CURRENT: [string, string] = ['Current value', 'For alert rules and stats'];

const MODE_OPTIONS: Partial<Record<QueryType, Array<ComboboxOption<NonNullable<Settings['mode']>>>>> = {
  metrics: optionsOf({ current: CURRENT, history: ['History', 'Over the time range'] }),
  resultValues: optionsOf({
    series: ['Time series', 'A point for each step'],
    total: ['Total', 'One number for the time range'],
  }),
  kpis: optionsOf({
    current: CURRENT,
    history: ['History', 'Over the time range'],
    table: ['Table', 'A row for each node'],
  }),
};

export function Mode({ settings, change, offers, isForAlert }: ControlProps): ReactElement {
  const options = MODE_OPTIONS[settings.queryType] ?? [];
  const usable = options.filter(({ value }) => !(isForAlert && value === 'table'));
  return (
    <Choice
      label="Show"
      options={options}
      // Only some levels keep a history.
      offered={settings.queryType === 'kpis' ? offers.among('mode', usable) : usable}
      value={settings.mode}
      onChange={(mode) => change({ mode })}
    />
  );
}

const COUNTER_OPTIONS = optionsOf({
  total: ['Total', 'As they stand'],
  increase: ['Increase', 'Over the time range, or each step'],
  rate: ['Rate', 'The increase per second'],
});

export function Counters({ settings, change }: ControlProps): ReactElement {
  return (
    <Choice
      label="Counters"
      options={COUNTER_OPTIONS}
      value={settings.counters}
      onChange={(counters) => change({ counters })}
    />
  );
}

const ORDER_OPTIONS = optionsOf({ highest: 'Highest', lowest: 'Lowest' });

export function Order({ settings, change }: ControlProps): ReactElement {
  return <Choice label="Keep" options={ORDER_OPTIONS} value={settings.order} onChange={(order) => change({ order })} />;
}

const LIST_OPTIONS = optionsOf<VariableList>({
  solutions: 'Solutions',
  streams: 'Streams',
  functions: 'Functions',
  aggregators: 'Aggregators',
  groupFields: 'Group fields',
  valueFields: 'Value fields',
  groupValues: 'Values of a group field',
  topologies: 'Topologies',
  levels: 'Levels',
  historyLevel: 'Nearest level with a history',
  kpis: 'KPIs',
  nodes: 'Nodes',
  parents: "Parents of a level's nodes",
});

export function List({ settings, change }: ControlProps): ReactElement {
  return <Choice label="List" options={LIST_OPTIONS} value={settings.list} onChange={(list) => change({ list })} />;
}

const ACTION_OPTIONS = optionsOf<Activity['action']>({
  define: 'Definition saved',
  timeout: 'Timeout edited',
  flush: 'Sessions flushed',
  delete: 'Sessions deleted',
  undo: 'Deletion undone',
  table: 'Table uploaded',
  pause: 'Stream paused',
  resume: 'Stream resumed',
  resend: 'Rejected events re-sent',
  dismiss: 'Rejected events dismissed',
  redeliver: 'Refused results sent again',
  discard: 'Refused results given up',
  fill: 'Topology filled',
  retract: 'Events retracted',
  restore: 'Events restored',
  recompute: 'Results recomputed',
});

export function Actions({ settings, change }: ControlProps): ReactElement {
  return (
    <Names
      label="Actions"
      options={ACTION_OPTIONS}
      value={settings.actions}
      onChange={(actions) => change({ actions })}
    />
  );
}
