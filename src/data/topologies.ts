import { type UseMutationResult, useQuery, type UseQueryResult } from '@tanstack/react-query';

import type {
  Fill,
  HistorySeries,
  NodeName,
  NodePage,
  NodeQuery,
  RemoteStatus,
  TopologyNode,
  TopologySummary,
} from '../../engine/model/api/topologies';
import { type Bounds, boundsOf, instantsOf, type RawRange } from '../navigation/timeRange';

import { requestAll } from './lists';
import { type PagedQuery, usePagedQuery } from './paging';
import { useProgress } from './progress';
import { type ApiError, request } from './request';
import { solutionKey, solutionPath, useRefreshSolution } from './scope';
import { useAction } from './useAction';

export interface TopologyRef {
  solution: string;
  topology: string;
}

export type NodeRef = Pick<NodeName, 'level' | 'id'>;

function topologyPath({ solution, topology }: TopologyRef, rest: string): string {
  return solutionPath(solution, 'topologies', topology, rest);
}

/** The id of a root is empty, and an empty parameter is otherwise left out. */
function withNode(path: string, parameters: Record<string, string>): string {
  return `${path}?${new URLSearchParams(parameters)}`;
}

export function useTopologies(solution: string): UseQueryResult<TopologySummary[]> {
  return useQuery({
    queryKey: solutionKey(solution, 'topologies'),
    queryFn: () => requestAll<TopologySummary>(solutionPath(solution, 'topologies')),
  });
}

/** Null if there is no such node. `via` chooses its path, as the engine takes it. */
export function useNode(
  topology: TopologyRef,
  { level, id }: NodeRef,
  via?: string
): UseQueryResult<TopologyNode | null> {
  const path = withNode(topologyPath(topology, 'nodes'), { level, id, ...(via && { via }) });
  return useQuery({
    queryKey: solutionKey(topology.solution, path),
    queryFn: async () => (await request<NodePage>(path)).items[0] ?? null,
  });
}

/** The children of `parent`; with none, the top level, or whatever matches the search. */
export function useNodes(
  topology: TopologyRef,
  parent: NodeRef | undefined,
  query: Pick<NodeQuery, 'level' | 'search' | 'sort' | 'order'>
): PagedQuery<NodePage> {
  const path = topologyPath(topology, 'nodes');
  const list = parent ? withNode(path, { parentLevel: parent.level, parent: parent.id }) : path;
  return usePagedQuery(topology.solution, list, query);
}

export function useNodeHistory(
  topology: TopologyRef,
  { level, id }: NodeRef,
  range: RawRange
): UseQueryResult<{ series: HistorySeries | undefined; range: Bounds }> {
  const path = withNode(topologyPath(topology, 'history'), { level, id });
  return useQuery({
    queryKey: solutionKey(topology.solution, path, range),
    queryFn: async () => {
      const bounds = boundsOf(range);
      const query = { ...instantsOf(range), extremes: 'true' };
      const { items } = await request<{ items: HistorySeries[] }>(path, { query });
      return { series: items[0], range: bounds };
    },
  });
}

export function useRemotes(topology: TopologyRef): UseQueryResult<RemoteStatus[]> {
  const path = topologyPath(topology, 'remotes');
  return useQuery({
    queryKey: solutionKey(topology.solution, path),
    queryFn: async () => (await request<{ items: RemoteStatus[] }>(path)).items,
  });
}

export function useMerge(topology: TopologyRef): UseMutationResult<unknown, ApiError, void> {
  const refresh = useRefreshSolution(topology.solution);
  return useAction({
    mutationFn: (_, action) => request(topologyPath(topology, 'merge'), { method: 'POST', action }),
    onSuccess: refresh,
  });
}

export function useFill(topology: TopologyRef): UseQueryResult<Fill> {
  return useProgress(topology.solution, topologyPath(topology, 'fill'), {
    isUnderWay: ({ state }) => state === 'running',
    endedOf: ({ state, startedAt }) => (state === 'running' ? '' : (startedAt ?? '')),
  });
}

export function useStartFill(topology: TopologyRef): UseMutationResult<Fill, ApiError, void> {
  const refresh = useRefreshSolution(topology.solution);
  return useAction({
    mutationFn: (_, action) => request<Fill>(topologyPath(topology, 'fill'), { method: 'POST', action }),
    onSettled: refresh,
  });
}
