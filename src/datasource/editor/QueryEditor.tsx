import { CoreApp, type QueryEditorProps } from '@grafana/data';
import { getTemplateSrv } from '@grafana/runtime';
import { InlineFieldRow } from '@grafana/ui';
import { type ReactElement, useEffect } from 'react';

import { edited, type Patch, retyped, rowsOf } from '../../../engine/model/query/editing';
import { DEFAULT_ALERT_QUERY, DEFAULT_QUERY, QUERY_TYPES, type QueryType } from '../../../engine/model/query/query';
import { isQueryType, settingsOf } from '../../../engine/model/query/settings';
import { QUERY_TEXTS } from '../queryTexts';
import type { DataSource, WeirOptions, WeirQuery } from '../types';

import { CONTROLS } from './controls/table';
import { Choice } from './fields';
import { offersOf } from './offers';

type Props = QueryEditorProps<DataSource, WeirQuery, WeirOptions>;

const TYPE_OPTIONS = QUERY_TYPES.map((value) => ({
  value,
  label: QUERY_TEXTS[value].label,
  description: QUERY_TEXTS[value].description,
}));

const ALERT_TYPE_OPTIONS = TYPE_OPTIONS.filter(({ value }) => QUERY_TEXTS[value].givesNumbers);

export function QueryEditor(props: Props): ReactElement | null {
  const { app, query, onChange, onRunQuery } = props;
  const isForAlert = app === CoreApp.UnifiedAlerting;
  const isBlank = !isQueryType(query.queryType);

  // An alert rule runs its query as it is stored, so the default has to be written into it.
  useEffect(() => {
    if (isBlank) {
      const start = isForAlert ? DEFAULT_ALERT_QUERY : DEFAULT_QUERY;
      onChange({ ...retyped(query, start.queryType), ...start } as WeirQuery);
      onRunQuery();
    }
  }, [isBlank, isForAlert, query, onChange, onRunQuery]);

  const changeType = (queryType: QueryType): void => {
    onChange(retyped(query, queryType));
    onRunQuery();
  };

  return isBlank ? null : (
    <div>
      <InlineFieldRow>
        <Choice
          label="Query"
          options={TYPE_OPTIONS}
          offered={isForAlert ? ALERT_TYPE_OPTIONS : TYPE_OPTIONS}
          value={query.queryType}
          onChange={changeType}
        />
      </InlineFieldRow>
      <QueryForm {...props} queryType={query.queryType} />
    </div>
  );
}

export function VariableEditor(props: Props): ReactElement {
  return <QueryForm {...props} queryType="variable" />;
}

export function AnnotationEditor(props: Props): ReactElement {
  return <QueryForm {...props} queryType="annotations" />;
}

function QueryForm(props: Props & { queryType: QueryType }): ReactElement {
  const { app, queryType, datasource, range, onChange, onRunQuery } = props;
  const query = { ...props.query, queryType } as WeirQuery;
  const isForAlert = app === CoreApp.UnifiedAlerting;
  const settings = settingsOf(query);
  const offers = offersOf({ dataSource: datasource, settings, range, isForAlert });
  const change = (patch: Patch): void => {
    onChange(edited(query, patch, (text) => getTemplateSrv().containsTemplate(text)));
    onRunQuery();
  };
  return (
    <div>
      {rowsOf(query).map((row) => (
        <InlineFieldRow key={row[0]}>
          {row.map((setting) => {
            const Control = CONTROLS[setting];
            return <Control key={setting} {...{ settings, change, offers, isForAlert }} />;
          })}
        </InlineFieldRow>
      ))}
    </div>
  );
}
