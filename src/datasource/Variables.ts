import { CustomVariableSupport, type DataQueryRequest, type DataQueryResponse } from '@grafana/data';
import type { Observable } from 'rxjs';

import { VariableEditor } from './editor/QueryEditor';
import type { DataSource, WeirOptions, WeirQuery } from './types';

export class Variables extends CustomVariableSupport<DataSource, WeirQuery, WeirQuery, WeirOptions> {
  editor = VariableEditor;

  constructor(private readonly dataSource: DataSource) {
    super();
  }

  override getDefaultQuery(): Partial<WeirQuery> {
    return { queryType: 'variable' };
  }

  query(request: DataQueryRequest<WeirQuery>): Observable<DataQueryResponse> {
    // Grafana gives a variable's query no refId, but finds the answer by it.
    const targets = request.targets.map((target) => ({ ...target, queryType: 'variable', refId: 'A' }) as WeirQuery);
    return this.dataSource.query({ ...request, targets });
  }
}
