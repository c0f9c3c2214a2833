import type { ReactElement } from 'react';

import type { NodeName } from '../../../engine/model/api/topologies';
import { ExactLink } from '../../components/exactLinks';
import type { TopologyRef } from '../../data/topologies';
import { shorten } from '../../format/values';
import { href, paths } from '../../navigation/paths';

import { useKpisUrl } from './url';

interface Props {
  topology: TopologyRef;
  /** None leads to the top. */
  node?: NodeName;
}

/** The order, the chart and the refresh go along. */
export function NodeLink({ topology: { solution, topology }, node }: Props): ReactElement {
  const [url] = useKpisUrl();
  const path = paths.solution(solution, 'kpis', {
    ...url,
    topology,
    level: node?.level,
    node: node?.id,
    search: undefined,
  });
  return <ExactLink href={href(path)}>{shorten(node?.label ?? topology)}</ExactLink>;
}
