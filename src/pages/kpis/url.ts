import { type SetUrlState, type UrlState, useUrlState } from '../../navigation/useUrlState';

type KpisKey = 'topology' | 'level' | 'node' | 'via' | 'list' | 'search' | 'sort' | 'kpi' | 'from' | 'to' | 'refresh';

export function useKpisUrl(): [UrlState<KpisKey>, SetUrlState<KpisKey>] {
  return useUrlState<KpisKey>();
}
