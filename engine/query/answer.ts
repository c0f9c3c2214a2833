import type { ChoicesQuery } from '../model/query/choices';
import type { Frame } from '../model/query/frames';
import type { Query, QueryType } from '../model/query/query';

import { AdHocFilters } from './ad-hoc';
import { withNotices } from './frames/notices';
import { fieldsAmong } from './source';
import { annotations } from './types/annotations';
import { choices } from './types/choices';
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

type Answerer<Asked> = (query: Asked, context: QueryContext, adHoc: AdHocFilters) => Promise<Frame[]>;

const ANSWERERS: { [Type in QueryType]: Answerer<Query<Type>> } = {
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

export async function answer(query: Query | ChoicesQuery, context: QueryContext): Promise<Frame[]> {
  if (query.queryType === 'choices') {
    return choices(query, context);
  }
  const adHoc = new AdHocFilters(query.adHocFilters);
  const answerer = ANSWERERS[query.queryType] as Answerer<Query>;
  const frames = await answerer(await narrowed(query, adHoc, context), context, adHoc);
  return withNotices(frames, adHoc.notices());
}

/** A query on a stream takes a dashboard's filters as its own. Any other type applies them itself. */
async function narrowed(query: Query, adHoc: AdHocFilters, context: QueryContext): Promise<Query> {
  if (!('stream' in query) || adHoc.fields.length === 0) {
    return query;
  }
  return { ...query, filters: [...query.filters, ...adHoc.take(await fieldsAmong(adHoc.fields, query, context))] };
}
