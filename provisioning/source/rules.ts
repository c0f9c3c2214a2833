import { FOLDER_TITLE, grafanaRuleOf, type Rule } from '../../src/alerting/rule';
import { STANDARD_GROUP, STANDARD_RULES } from '../../src/alerting/standardRules';
import { DATA_SOURCE_UID } from '../../src/constants';

const DEMO_RULES: Rule[] = [
  {
    uid: 'weir-quota-share',
    title: 'Quota nearly used',
    summary: '{{ $labels.customer }} has used more than 90 % of the monthly quota.',
    // `above` keeps the answer small however many customers there are.
    query: { queryType: 'periodSoFar', solution: 'billing', stream: 'usage', values: ['quotaUsed'], above: 0.8 },
    fires: { type: 'gt', params: [0.9] },
    onError: 'Error',
  },
  {
    uid: 'weir-region-offline',
    title: 'Endpoints offline in a region',
    summary: 'More than 5 % of the endpoints in {{ $labels.network }} / {{ $labels.region }} are offline.',
    // `above` leaves out the regions whose counts are unknown, which are null.
    query: {
      queryType: 'kpis',
      solution: 'network',
      topology: 'coverage',
      level: 'region',
      kpis: ['offlineShare'],
      above: -1,
    },
    fires: { type: 'gt', params: [5] },
    for: '1m',
    onError: 'Error',
  },
];

/** Grafana keeps a provisioned rule that has left the file, and lets nobody delete it. */
const RETIRED = ['billing-usage', 'sensors-readings', 'sensors-uploads', 'calls-records'].map(
  (aggregator) => `weir-oldest-${aggregator}`
);

function group(name: string, rules: readonly Rule[]): object {
  // The interval is Grafana's default, which the rules from the configuration page get too.
  return {
    orgId: 1,
    name,
    folder: FOLDER_TITLE,
    interval: '1m',
    rules: rules.map((rule) => grafanaRuleOf(rule, DATA_SOURCE_UID)),
  };
}

export const rules = {
  apiVersion: 1,
  groups: [group(STANDARD_GROUP, STANDARD_RULES), group('Demo', DEMO_RULES)],
  deleteRules: RETIRED.map((uid) => ({ orgId: 1, uid })),
};
