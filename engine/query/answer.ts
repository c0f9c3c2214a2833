import type { Frame } from '../model/query/frames';
import type { Query, QueryType } from '../model/query/query';

import { annotations } from './types/annotations';
import { connectors } from './types/connectors';
import { kpis } from './types/kpis';
import { metrics } from './types/metrics';
import { periodSoFar } from './types/period-so-far';
import { resultValues } from './types/result-values';
import { results } from './types/results';
import { sessionValues } from './types/session-values';
import { sessions } from './types/sessions';
import { sinceLastResult } from './types/since-last-result';
import { variable } from './types/variable';
import type { QueryContext } from './view';

type Answerers = { [Type in QueryType]: (query: Query<Type>, context: QueryContext) => Promise<Frame[]> };

const ANSWERERS: Answerers = {
  metrics,
  sessions,
  sessionValues,
  periodSoFar,
  results,
  resultValues,
  sinceLastResult,
  kpis,
  connectors,
  variable,
  annotations,
};

export function answer(query: Query, context: QueryContext): Promise<Frame[]> {
  const answerer = ANSWERERS[query.queryType] as (query: Query, context: QueryContext) => Promise<Frame[]>;
  return answerer(query, context);
}
