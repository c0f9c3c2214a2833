import { CoreApp, type QueryEditorProps } from '@grafana/data';
import { InlineFieldRow } from '@grafana/ui';
import { type ComponentType, type ReactElement, useEffect } from 'react';

import { DEFAULT_ALERT_QUERY, DEFAULT_QUERY, QUERY_TYPES, type QueryType } from '../../../engine/model/query/query';
import type { DataSource, WeirOptions, WeirQuery } from '../types';

import { Choice } from './controls';
import type { FormProps } from './forms/FormProps';
import { FORMS } from './forms/table';
import { offerOf } from './offers';
import { isQueryType, retyped, settingsOf } from './settings';

type Props = QueryEditorProps<DataSource, WeirQuery, WeirOptions>;

const TYPE_OPTIONS = QUERY_TYPES.map((value) => ({
  value,
  label: FORMS[value].label,
  description: FORMS[value].description,
}));

export function QueryEditor(props: Props): ReactElement | null {
  const { app, query, onChange, onRunQuery } = props;
  const isBlank = !isQueryType(query.queryType);

  // An alert rule runs its query as it is stored, so the default has to be written into it.
  useEffect(() => {
    if (isBlank) {
      const start = app === CoreApp.UnifiedAlerting ? DEFAULT_ALERT_QUERY : DEFAULT_QUERY;
      onChange({ ...retyped(query, start.queryType), ...start } as WeirQuery);
      onRunQuery();
    }
  }, [isBlank, app, query, onChange, onRunQuery]);

  const changeType = (queryType: QueryType): void => {
    onChange(retyped(query, queryType));
    onRunQuery();
  };

  return isBlank ? null : (
    <div>
      <InlineFieldRow>
        <Choice label="Query" options={TYPE_OPTIONS} value={query.queryType} onChange={changeType} />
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
  const { queryType, datasource, query, range, onChange, onRunQuery } = props;
  const Form = FORMS[queryType].Form as ComponentType<FormProps<QueryType>>;
  return (
    <div>
      <Form
        settings={settingsOf(queryType, query)}
        offer={offerOf(datasource, range)}
        change={(patch) => {
          onChange({ ...query, ...patch, queryType } as WeirQuery);
          onRunQuery();
        }}
      />
    </div>
  );
}
