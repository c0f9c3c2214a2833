import type { QuerySource } from '../../engine/model/query/query';
import { APP_ID, DATA_SOURCE_ID } from '../constants';

/** The folder of Weir's dashboards and rules. */
export const FOLDER_TITLE = 'Weir';

const RANGE = { from: 600, to: 0 };
const EXPRESSIONS = { type: '__expr__', uid: '__expr__' };

export interface Condition {
  query: QuerySource;
  fires: { type: 'gt' | 'lt'; params: [number] };
}

export interface Rule extends Condition {
  uid: string;
  title: string;
  summary: string;
  link?: string;
  /** How long the condition must hold. */
  for?: string;
  /** The state while the query fails. */
  onError: 'Alerting' | 'Error' | 'KeepLast';
}

/** A query and its threshold, as Grafana stores them. The threshold is `B`. */
export function stepsOf({ query, fires }: Condition, dataSourceUid: string): object[] {
  const step = (
    refId: string,
    datasource: { type: string; uid: string },
    queryType: string,
    model: object
  ): object => ({
    refId,
    queryType,
    datasourceUid: datasource.uid,
    relativeTimeRange: RANGE,
    model: { refId, datasource, ...model },
  });
  return [
    step('A', { type: DATA_SOURCE_ID, uid: dataSourceUid }, query.queryType, query),
    step('B', EXPRESSIONS, '', { type: 'threshold', expression: 'A', conditions: [{ evaluator: fires }] }),
  ];
}

/** What a provisioning file and Grafana's HTTP API both take. */
export function grafanaRuleOf(rule: Rule, dataSourceUid: string): object {
  const { uid, title, summary, link, onError } = rule;
  return {
    uid,
    title,
    annotations: { summary, ...(link && { link }) },
    condition: 'B',
    for: rule.for ?? '0s',
    // An engine with no solutions, or with no outputs, has no series and is healthy.
    noDataState: 'OK',
    execErrState: onError,
    data: stepsOf(rule, dataSourceUid),
  };
}

/** A template for the address of a tab of the alert's solution, with these of its labels as parameters. */
export function linkTemplate(tab: string, ...labels: string[]): string {
  // `urlquery` writes a space as "+", which a path does not read as one.
  const solution = '{{ $labels.solution | urlquery | reReplaceAll "[+]" "%20" }}';
  const query = labels.map((label) => `${label}={{ $labels.${label} | urlquery }}`).join('&');
  return `{{ externalURL | reReplaceAll "/$" "" }}/a/${APP_ID}/solutions/${solution}/${tab}${query && `?${query}`}`;
}
