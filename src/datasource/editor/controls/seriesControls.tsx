import { getValueFormats } from '@grafana/data';
import type { ReactElement } from 'react';

import type { QueryType } from '../../../../engine/model/query/query';
import { Choice, Name, Names, optionsOf, Toggle } from '../fields';
import type { LoadOptions } from '../offers';

import type { ControlProps } from './control';

const PLAIN_REDUCERS = { sum: 'Sum', avg: 'Average', min: 'Minimum', max: 'Maximum', count: 'Count', last: 'Last' };

const VALUE_REDUCERS = optionsOf({
  auto: ['Automatic', 'Merges where the values allow it'],
  merge: ['Merge', 'As if one session had held all their events'],
  ...PLAIN_REDUCERS,
});

/** What a step of a history shows by default. */
const AUTOMATIC: Partial<Record<QueryType, string>> = { metrics: 'The worst sample', kpis: 'The average' };

export function Reducer({ settings: { queryType, reducer }, change, offers }: ControlProps): ReactElement {
  const automatic = AUTOMATIC[queryType];
  return automatic === undefined ? (
    <Choice
      label="Reducer"
      tooltip="How several groups or periods become one number."
      options={VALUE_REDUCERS}
      offered={offers.among('reducer', VALUE_REDUCERS)}
      value={reducer}
      onChange={(chosen) => change({ reducer: chosen })}
    />
  ) : (
    <Choice
      label="Reducer"
      tooltip="How the samples of one step become one number."
      options={optionsOf({ auto: ['Automatic', automatic], ...PLAIN_REDUCERS })}
      value={reducer === 'merge' ? 'auto' : reducer}
      onChange={(chosen) => change({ reducer: chosen })}
    />
  );
}

const RESULT_STEPS = optionsOf({
  period: 'Each period',
  minute: 'Minute',
  hour: 'Hour',
  day: 'Day',
  week: 'Week',
  month: 'Month',
  quarter: 'Quarter',
  year: 'Year',
});

const HISTORY_STEPS = ['1m', '5m', '15m', '1h', '6h', '1d'].map((value) => ({ value }));

export function Step({ settings, change, offers }: ControlProps): ReactElement {
  return (
    <Name
      label="Step"
      tooltip="What one point covers, whatever the panel's width. Choose one, or type a duration such as 15m."
      placeholder="Automatic"
      options={[...(settings.queryType === 'resultValues' ? RESULT_STEPS : HISTORY_STEPS), ...offers.variables]}
      value={settings.step?.toString()}
      onChange={(step) => change({ step })}
    />
  );
}

export function GroupBy({ settings, change, offers }: ControlProps): ReactElement {
  const isOneSeries = settings.groupBy?.length === 0;
  return (
    <>
      <Names
        label="Group by"
        placeholder={isOneSeries ? 'Nothing' : "The aggregator's fields"}
        options={offers.names('groupBy')}
        value={settings.groupBy}
        onChange={(fields) => change({ groupBy: fields.length > 0 ? fields : undefined })}
      />
      <Toggle
        label="One series"
        tooltip="Takes all groups together."
        value={isOneSeries}
        onChange={(one) => change({ groupBy: one ? [] : undefined })}
      />
    </>
  );
}

const loadUnits: LoadOptions = async (search) =>
  getValueFormats()
    .flatMap(({ text: group, submenu }) => submenu.map(({ text: label, value }) => ({ group, label, value })))
    .filter(({ label, value }) => `${label} ${value}`.toLowerCase().includes(search.toLowerCase()));

export function Unit({ settings, change }: ControlProps): ReactElement {
  return (
    <Name
      label="Unit"
      placeholder="Automatic"
      options={loadUnits}
      value={settings.unit}
      onChange={(unit) => change({ unit })}
    />
  );
}
