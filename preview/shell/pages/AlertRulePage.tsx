import { CoreApp } from '@grafana/data';
import { Button, Combobox, InlineField, InlineFieldRow, Input, InteractiveTable, Stack, Text } from '@grafana/ui';
import { type ReactElement, useCallback, useState } from 'react';
import { useLocation, useParams } from 'react-router';

import type { WeirQuery } from '../../../src/datasource/types';
import type { WeirDataSource } from '../../../src/datasource/WeirDataSource';
import { Await } from '../Await';
import { Page } from '../Page';
import { PanelBox } from '../panels/PanelBox';
import { QueryHeader } from '../panels/QueryHeader';
import { REDUCERS } from '../rules/evaluate';
import { evaluateRule, newRule, type Rule, savedRule } from '../rules/rule';
import { loadDataSource } from '../services/dataSourceSrv';

const REDUCER_OPTIONS = Object.keys(REDUCERS).map((value) => ({ value: value as keyof typeof REDUCERS }));
const COMPARISONS = [
  { value: 'gt' as const, label: 'Is above' },
  { value: 'lt' as const, label: 'Is below' },
];
const COLUMNS = [
  { id: 'labels', header: 'Labels' },
  { id: 'value', header: 'Value' },
  { id: 'state', header: 'State' },
];

/** Treats the query editor as Grafana's rule form does, and evaluates the rule on demand. */
export function AlertRulePage(): ReactElement {
  const { uid } = useParams();
  const defaults = new URLSearchParams(useLocation().search).get('defaults') ?? '{}';
  const load = useCallback(async () => {
    const initial = uid === undefined ? newRule(JSON.parse(defaults)) : await savedRule(uid);
    return { key: uid ?? defaults, initial, dataSource: await loadDataSource(initial.dataSourceUid) };
  }, [uid, defaults]);
  return (
    <Page
      pageNav={{
        text: uid ? 'Alert rule' : 'New alert rule',
        subTitle: 'The preview tries a rule, but does not save it.',
      }}
    >
      <Await load={load}>{({ key, ...loaded }) => <RuleForm key={key} {...loaded} />}</Await>
    </Page>
  );
}

function RuleForm({ dataSource, initial }: { dataSource: WeirDataSource; initial: Rule }): ReactElement {
  const [rule, setRule] = useState(initial);
  const [previewed, setPreviewed] = useState<Rule>();
  const preview = (): void => setPreviewed({ ...rule });
  const Editor = dataSource.components?.QueryEditor;

  // Grafana shows the defaults without storing them, and merges a changed query into the stored one.
  const query = { ...dataSource.getDefaultQuery(CoreApp.UnifiedAlerting), ...rule.model } as WeirQuery;
  const change = (changed: WeirQuery): void =>
    setRule((old) => ({ ...old, model: { ...old.model, ...changed } as WeirQuery }));

  return (
    <Stack direction="column" gap={2}>
      {rule.name && (
        <Text element="h2" variant="h4">
          {rule.name}
        </Text>
      )}
      <QueryHeader dataSource={dataSource} query={query} onChange={change} />
      {Editor && (
        <Editor
          app={CoreApp.UnifiedAlerting}
          datasource={dataSource}
          query={query}
          onChange={change}
          onRunQuery={() => {}}
        />
      )}
      <ConditionFields rule={rule} onChange={(condition) => setRule((old) => ({ ...old, ...condition }))} />
      <div>
        <Button variant="secondary" onClick={preview}>
          Preview
        </Button>
      </div>
      {previewed && <Instances rule={previewed} dataSource={dataSource} />}
      <PanelBox title="Stored query">
        <pre>{JSON.stringify(rule.model, null, 2)}</pre>
      </PanelBox>
    </Stack>
  );
}

function ConditionFields({ rule, onChange }: { rule: Rule; onChange: (change: Partial<Rule>) => void }): ReactElement {
  const { reducer = null, evaluator } = rule;
  return (
    <InlineFieldRow>
      <InlineField label="Reduce by">
        <Combobox
          id="rule-reducer"
          width={16}
          isClearable
          placeholder="Nothing"
          options={REDUCER_OPTIONS}
          value={reducer}
          onChange={(option) => onChange({ reducer: option?.value })}
        />
      </InlineField>
      <InlineField label="Fire when it">
        <Combobox
          id="rule-comparison"
          width={16}
          options={COMPARISONS}
          value={evaluator.type}
          onChange={({ value: type }) => onChange({ evaluator: { ...evaluator, type } })}
        />
      </InlineField>
      <InlineField label="Threshold">
        <Input
          id="rule-threshold"
          type="number"
          width={16}
          defaultValue={evaluator.params[0]}
          onChange={({ currentTarget }) => onChange({ evaluator: { ...evaluator, params: [+currentTarget.value] } })}
        />
      </InlineField>
    </InlineFieldRow>
  );
}

function Instances({ rule, dataSource }: { rule: Rule; dataSource: WeirDataSource }): ReactElement {
  const load = useCallback(() => evaluateRule(rule, dataSource.getRef()), [rule, dataSource]);
  return (
    <PanelBox title="Alert instances">
      <Await load={load}>
        {(instances) => (
          <InteractiveTable
            columns={COLUMNS}
            data={instances.map((instance) => ({ ...instance, value: String(instance.value ?? '') }))}
            getRowId={({ labels }) => labels}
          />
        )}
      </Await>
    </PanelBox>
  );
}
