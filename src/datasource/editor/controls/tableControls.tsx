import type { ReactElement } from 'react';

import { Name, Toggle } from '../fields';

import type { ControlProps } from './control';

export function Sort({ settings: { sort = '' }, change, offers }: ControlProps): ReactElement {
  const column = sort.replace(/^-/, '');
  const sign = sort === column ? '' : '-';
  return (
    <>
      <Name
        label="Sort by"
        options={offers.names('sort')}
        value={column}
        onChange={(chosen) => change({ sort: chosen && sign + chosen })}
      />
      <Toggle
        label="Descending"
        value={sign === '-'}
        onChange={(descending) => change({ sort: descending ? `-${column}` : column })}
      />
    </>
  );
}

export function Combine({ settings, change }: ControlProps): ReactElement {
  return (
    <Toggle
      label="Combine"
      tooltip="Joins the parts of each group and period into one row."
      value={settings.combine}
      onChange={(combine) => change({ combine })}
    />
  );
}
