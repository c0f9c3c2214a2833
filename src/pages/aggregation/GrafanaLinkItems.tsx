import { Menu } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { AggregatorSummary } from '../../../engine/model/api/sessions';
import { exploreHref, findDataSource, newAlertRuleHref } from '../../navigation/grafanaLinks';
import { aggregatorName } from '../sessions/aggregators';

/** Menu items that take an aggregator to Explore and to a new alert rule. */
export function GrafanaLinkItems({
  solution,
  aggregator,
}: {
  solution: string;
  aggregator: AggregatorSummary;
}): ReactElement {
  const source = findDataSource();
  if (!source) {
    return <Menu.Item icon="compass" label="Explore and alert" description="Add the Weir data source first" disabled />;
  }
  const query = {
    queryType: 'metrics' as const,
    solutions: [solution],
    streams: [aggregator.stream],
    functions: [aggregator.function],
  };
  return (
    <>
      <Menu.Item
        icon="compass"
        label="Open in Explore"
        url={exploreHref(source, { ...query, metrics: ['activeSessions'], mode: 'history' })}
      />
      <Menu.Item
        icon="bell"
        label="New alert rule"
        url={newAlertRuleHref(source, `Old session in ${solution} / ${aggregatorName(aggregator)}`, {
          query: { ...query, metrics: ['oldestSessionAgeShare'], mode: 'current' },
          fires: { type: 'gt', params: [1] },
        })}
      />
    </>
  );
}
