import { getBackendSrv, toDataQueryResponse } from '@grafana/runtime';
import type { DataSourceRef } from '@grafana/schema';
import { catchError, lastValueFrom, of } from 'rxjs';

import type { WeirQuery } from '../../../src/datasource/types';
import { read } from '../services/backendSrv';

import { type Condition, evaluate, type Instance } from './evaluate';

const EXPRESSIONS_UID = '__expr__';

/** What Grafana gives the query of a rule. */
const RESOLUTION = { intervalMs: 1000, maxDataPoints: 43_200 };

export interface Rule extends Condition {
  name: string;
  /** By default the organisation's. */
  dataSourceUid?: string;
  /** As it is stored, which for a new rule is without any setting. */
  model: Partial<WeirQuery>;
  /** In seconds before now. */
  range: { from: number; to: number };
}

interface Step {
  datasourceUid: string;
  relativeTimeRange?: Rule['range'];
  model: Partial<WeirQuery> & { reducer?: string; conditions?: Array<Pick<Condition, 'evaluator'>> };
}

export async function savedRule(uid: string): Promise<Rule> {
  const { title, data } = await read<{ title: string; data: Step[] }>(`/api/v1/provisioning/alert-rules/${uid}`);
  return newRule({ name: title, queries: data });
}

/** From the `defaults` in a link to Grafana's form. */
export function newRule({ name = '', queries = [] }: { name?: string; queries?: Step[] }): Rule {
  const query = queries.find(({ datasourceUid }) => datasourceUid !== EXPRESSIONS_UID);
  const expressions = queries.filter((step) => step !== query).map(({ model }) => model);
  return {
    name,
    dataSourceUid: query?.datasourceUid,
    model: query?.model ?? { refId: 'A' },
    range: query?.relativeTimeRange ?? { from: 600, to: 0 },
    reducer: query ? (expressions.find(({ reducer }) => reducer)?.reducer as Rule['reducer']) : 'last',
    evaluator: expressions.flatMap(({ conditions = [] }) => conditions)[0]?.evaluator ?? { type: 'gt', params: [0] },
  };
}

/** Grafana's server evaluates a rule, so the stored query goes to the backend past the data source's class. */
export async function evaluateRule(
  { model, range, ...condition }: Rule,
  datasource: DataSourceRef
): Promise<Instance[]> {
  const at = (secondsAgo: number): string => String(Date.now() - 1000 * secondsAgo);
  const body = { from: at(range.from), to: at(range.to), queries: [{ ...model, ...RESOLUTION, datasource }] };
  const answer = getBackendSrv().fetch({ method: 'POST', url: '/api/ds/query', data: body });
  const { data, error } = toDataQueryResponse(await lastValueFrom(answer.pipe(catchError((failure) => of(failure)))));
  if (error) {
    throw new Error(error.message);
  }
  return evaluate(data, condition);
}
