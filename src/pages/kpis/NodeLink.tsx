import type { ReactElement } from 'react';

import type { NodeName } from '../../../engine/model/api/topologies';
import { ExactLink } from '../../components/exactLinks';
import type { TopologyRef } from '../../data/topologies';
import { shorten } from '../../format/values';
import { href, paths } from '../../navigation/paths';

import { useKpisUrl } from './url';

/** A recursive level can be deeper than an address has room for. */
const MAX_STEPS = 30;

interface Props {
  topology: TopologyRef;
  /** None leads to the top. */
  node?: NodeName;
  /** The nodes by which it is reached, from the top. Without them it has its first parents. */
  path?: readonly NodeName[];
}

/** The order, the chart and the refresh go along. */
export function NodeLink({ topology: { solution, topology }, node, path = [] }: Props): ReactElement {
  const [url] = useKpisUrl();
  const steps = path.slice(-MAX_STEPS).map(({ level, id }) => [level, id]);
  const address = paths.solution(solution, 'kpis', {
    ...url,
    topology,
    level: node?.level,
    node: node?.id,
    via: steps.length > 0 ? JSON.stringify(steps) : undefined,
    list: undefined,
    search: undefined,
  });
  return <ExactLink href={href(address)}>{shorten(node?.label ?? topology)}</ExactLink>;
}
