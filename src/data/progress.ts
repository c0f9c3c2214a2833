import { useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';

import { request } from './request';
import { solutionKey } from './scope';

const POLL_MS = 500;

interface Work<State> {
  isUnderWay: (state: State) => boolean;
  /** Changes when some of the work has ended. */
  endedOf: (state: State) => string;
}

/** The state of work in the background. It is followed while that runs, and its end refreshes all that is shown. */
export function useProgress<State>(solution: string, path: string, work: Work<State>): UseQueryResult<State> {
  const client = useQueryClient();
  const queryKey = solutionKey(solution, path);
  return useQuery({
    queryKey,
    async queryFn() {
      const before = client.getQueryData<State>(queryKey);
      const state = await request<State>(path);
      if (before !== undefined && work.endedOf(before) !== work.endedOf(state)) {
        void client.invalidateQueries({
          queryKey: solutionKey(solution),
          predicate: (query) => query.queryKey.at(-1) !== path,
        });
      }
      return state;
    },
    refetchInterval: ({ state: { data } }) => data !== undefined && work.isUnderWay(data) && POLL_MS,
  });
}
