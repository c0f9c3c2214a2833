import { CoreApp, type DataFrame, getDefaultTimeRange, type TimeRange } from '@grafana/data';
import { getTemplateSrv } from '@grafana/runtime';
import type { ComboboxOption } from '@grafana/ui';
import { lastValueFrom } from 'rxjs';

import type { QuerySource, VariableList } from '../../../engine/model/query/query';
import type { DataSource } from '../types';

import { entriesOf } from './entries';

/** Narrows a list: the streams of these solutions, the values of that field. */
export type Scope = Omit<QuerySource<'variable'>, 'queryType' | 'list' | 'search'>;

export type LoadOptions = (search: string) => Promise<ComboboxOption[]>;

/** What a setting can be: the dashboard's variables, and what the engine has in those lists. */
export type Offer = (lists: VariableList | VariableList[], scope?: Scope) => LoadOptions;

export function offerOf(dataSource: DataSource, range: TimeRange = getDefaultTimeRange()): Offer {
  return (lists, scope) => async (search) => {
    const { data, errors, error } = await lastValueFrom(
      dataSource.query({
        app: CoreApp.Unknown,
        requestId: '',
        range,
        timezone: 'utc',
        interval: '',
        intervalMs: 0,
        startTime: Date.now(),
        scopedVars: {},
        targets: [lists].flat().map((list) => ({ refId: list, queryType: 'variable', list, search, ...scope })),
      })
    );
    const frames: DataFrame[] = data;
    const failure = errors?.[0] ?? error;
    const remarks = failure
      ? [failure.message]
      : frames.flatMap(({ meta }) => meta?.notices ?? []).map(({ text }) => text);
    return [
      ...frames.flatMap(entriesOf),
      ...variableOptions().filter(({ value }) => value.toLowerCase().includes(search.toLowerCase())),
      ...remarks.map((label, index) => ({ label, value: `\0${index}`, infoOption: true })),
    ];
  };
}

export function variableOptions(): ComboboxOption[] {
  return getTemplateSrv()
    .getVariables()
    .map(({ name }) => ({ label: `$${name}`, value: `$${name}` }));
}

export function listOf(name: string | undefined): string[] {
  return name ? [name] : [];
}
