import {
  type AdHocVariableFilter,
  type AnnotationQuery,
  CoreApp,
  type DataQueryRequest,
  type DataQueryResponse,
  type DataSourceGetTagKeysOptions,
  type DataSourceGetTagValuesOptions,
  type GetTagResponse,
  type ScopedVars,
} from '@grafana/data';
import { DataSourceWithBackend } from '@grafana/runtime';
import { map, type Observable } from 'rxjs';

import { interpolateQuery, lacksSource } from '../../engine/model/query/interpolate';
import { DEFAULT_QUERY } from '../../engine/model/query/query';
import { withLinksFrom } from '../links/dataSourceParameter';

import { listTags, withAdHocFilters } from './adHoc';
import { displayText } from './displayText';
import { AnnotationEditor } from './editor/QueryEditor';
import { expand } from './expand';
import type { WeirOptions, WeirQuery } from './types';
import { Variables } from './Variables';

/** The backend evaluates every query, so that a panel and an alert rule get the same answer. */
export class WeirDataSource extends DataSourceWithBackend<WeirQuery, WeirOptions> {
  override variables: Variables = new Variables(this);

  override annotations = {
    QueryEditor: AnnotationEditor,
    getDefaultQuery: (): Partial<WeirQuery> => ({ queryType: 'annotations' }),
    // An annotation that was left at its defaults has no target, and Grafana would run nothing.
    prepareQuery: ({ target }: AnnotationQuery<WeirQuery>): WeirQuery =>
      ({ refId: 'Anno', ...target, queryType: 'annotations' }) as WeirQuery,
  };

  /** The rule form shows a default without storing it. So it gets none, and the editor stores one. */
  override getDefaultQuery(app?: CoreApp): Partial<WeirQuery> {
    return app === CoreApp.UnifiedAlerting ? {} : DEFAULT_QUERY;
  }

  override query(request: DataQueryRequest<WeirQuery>): Observable<DataQueryResponse> {
    const hasSource = (query: WeirQuery): boolean => !lacksSource(query, (text) => expand(text, request.scopedVars));
    return super
      .query({ ...request, targets: request.targets.filter(hasSource) })
      .pipe(map((answer) => ({ ...answer, data: answer.data.map((frame) => withLinksFrom(frame, this.uid)) })));
  }

  override applyTemplateVariables(
    query: WeirQuery,
    scopedVars: ScopedVars,
    filters?: AdHocVariableFilter[]
  ): WeirQuery {
    return withAdHocFilters(
      interpolateQuery(query, (text) => expand(text, scopedVars)),
      filters
    );
  }

  override getQueryDisplayText(query: WeirQuery): string {
    return displayText(query);
  }

  override getTagKeys(options?: DataSourceGetTagKeysOptions<WeirQuery>): Promise<GetTagResponse> {
    return listTags(this, { of: 'adHocField' }, options);
  }

  override getTagValues(options: DataSourceGetTagValuesOptions<WeirQuery>): Promise<GetTagResponse> {
    return listTags(this, { of: 'adHocValue', field: options.key }, options);
  }
}
