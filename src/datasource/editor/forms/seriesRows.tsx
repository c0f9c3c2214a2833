import { getValueFormats } from '@grafana/data';
import { InlineFieldRow } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { Display, Reducer, Selection } from '../../../../engine/model/query/parts';
import type { Query } from '../../../../engine/model/query/query';
import { Amount, Choice, Name, Names, optionsOf, Toggle, Typed } from '../controls';
import type { LoadOptions } from '../offers';

import type { RowProps } from './FormProps';
import { scopeOf } from './sourceRows';

const PLAIN_REDUCERS = {
  sum: 'Sum',
  avg: 'Average',
  min: 'Minimum',
  max: 'Maximum',
  count: 'Count',
  last: 'Last',
};

const REDUCER_OPTIONS = optionsOf<Reducer>({
  auto: ['Automatic', 'Merges where the values allow it'],
  merge: ['Merge', 'As if one session had held all their events'],
  ...PLAIN_REDUCERS,
});

const ORDER_OPTIONS = optionsOf<Selection['order']>({ highest: 'Highest', lowest: 'Lowest' });

type Grouped = Pick<Query<'sessionValues'>, 'solution' | 'stream' | 'function' | 'groupBy'>;
type Values = Pick<Query<'sessionValues'>, 'values' | 'reducer'>;

/** Which values, in which series, and how they are shown. */
export function ValuesRows(props: RowProps<Grouped & Values & Selection & Display>): ReactElement {
  const { settings, change, offer } = props;
  return (
    <>
      <InlineFieldRow>
        <Names
          label="Values"
          options={offer('valueFields', scopeOf(settings))}
          value={settings.values}
          onChange={(values) => change({ values })}
        />
        <Choice
          label="Reducer"
          tooltip="How several groups or periods become one number."
          options={REDUCER_OPTIONS}
          value={settings.reducer}
          onChange={(reducer) => change({ reducer })}
        />
      </InlineFieldRow>
      <GroupByRow {...props} />
      <SelectionRow {...props} />
      <DisplayRow {...props} />
    </>
  );
}

/** `automatic` says what a history does by default. */
export function StepReducer({
  settings,
  change,
  automatic,
}: RowProps<Pick<Values, 'reducer'>> & { automatic: string }): ReactElement {
  return (
    <Choice<Reducer>
      label="Reducer"
      tooltip="How the samples of one step become one number."
      options={optionsOf({ auto: ['Automatic', automatic], ...PLAIN_REDUCERS })}
      value={settings.reducer === 'merge' ? 'auto' : settings.reducer}
      onChange={(reducer) => change({ reducer })}
    />
  );
}

export function GroupByRow({ settings, change, offer }: RowProps<Grouped>): ReactElement {
  const isOneSeries = settings.groupBy?.length === 0;
  return (
    <InlineFieldRow>
      <Names
        label="Group by"
        placeholder={isOneSeries ? 'Nothing' : "The aggregator's fields"}
        options={offer('groupFields', scopeOf(settings))}
        value={settings.groupBy}
        onChange={(fields) => change({ groupBy: fields.length > 0 ? fields : undefined })}
      />
      <Toggle
        label="One series"
        tooltip="Takes all groups together."
        value={isOneSeries}
        onChange={(one) => change({ groupBy: one ? [] : undefined })}
      />
    </InlineFieldRow>
  );
}

export function SelectionRow({ settings, change }: RowProps<Selection>): ReactElement {
  return (
    <InlineFieldRow>
      <Amount label="Above" placeholder="Any" value={settings.above} onChange={(above) => change({ above })} />
      <Amount label="Below" placeholder="Any" value={settings.below} onChange={(below) => change({ below })} />
      <Amount label="Top" placeholder="All series" value={settings.top} onChange={(top) => change({ top })} />
      {settings.top !== undefined && (
        <Choice label="Keep" options={ORDER_OPTIONS} value={settings.order} onChange={(order) => change({ order })} />
      )}
    </InlineFieldRow>
  );
}

const loadUnits: LoadOptions = async (search) =>
  getValueFormats()
    .flatMap(({ text: group, submenu }) => submenu.map(({ text: label, value }) => ({ group, label, value })))
    .filter(({ label, value }) => `${label} ${value}`.toLowerCase().includes(search.toLowerCase()));

export function DisplayRow({ settings, change }: RowProps<Display>): ReactElement {
  return (
    <InlineFieldRow>
      <Typed
        label="Legend"
        tooltip="The name of each series. {{label}} stands for the value of that label."
        placeholder="Automatic"
        value={settings.legend}
        onChange={(legend) => change({ legend })}
      />
      <Name
        label="Unit"
        placeholder="Automatic"
        options={loadUnits}
        value={settings.unit}
        onChange={(unit) => change({ unit })}
      />
    </InlineFieldRow>
  );
}
