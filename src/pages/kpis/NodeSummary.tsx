import { css } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { Badge, Stack, Text, useStyles2 } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { TopologyNode } from '../../../engine/model/api/topologies';
import { Elapsed } from '../../components/Time';
import type { TopologyRef } from '../../data/topologies';
import { formatCount } from '../../format/numbers';

import { CoverageNote, KpiValue } from './KpiValue';
import { OtherParents } from './Sharing';

/** What makes a node's values less than whole. */
export function NodeWarnings({ node: { stale, missing } }: { node: TopologyNode }): ReactElement {
  return (
    <>
      {stale > 0 && <Badge color="orange" text={`${formatCount(stale)} stale`} />}
      {missing.length > 0 && <Badge color="red" text={`No answer from ${missing.join(', ')}`} />}
    </>
  );
}

interface Props {
  topology: TopologyRef;
  node: TopologyNode;
  kpis: readonly string[];
}

export function NodeSummary({ topology, node, kpis }: Props): ReactElement {
  const styles = useStyles2(getStyles);
  const { level, leaves, updatedAt } = node;
  return (
    <>
      <Stack alignItems="center" wrap="wrap">
        <Text color="secondary">
          Level {level}, with {formatCount(leaves)} {leaves === 1 ? 'leaf' : 'leaves'}.
        </Text>
        {updatedAt !== null && (
          <Text color="secondary">
            The newest is <Elapsed since={updatedAt} /> old.
          </Text>
        )}
        <NodeWarnings node={node} />
      </Stack>
      <OtherParents topology={topology} node={node} />
      <ul aria-label="KPIs" className={styles.tiles}>
        {kpis.map((kpi) => (
          <li key={kpi}>
            <Text element="p" color="secondary" truncate>
              {kpi}
            </Text>
            <div className={styles.value}>
              <KpiValue node={node} kpi={kpi} />
            </div>
            <CoverageNote node={node} kpi={kpi} />
          </li>
        ))}
      </ul>
    </>
  );
}

function getStyles({ colors, spacing, shape, typography }: GrafanaTheme2): Record<'tiles' | 'value', string> {
  const value = css({ display: 'flex', alignItems: 'center', gap: spacing(1), '> span': { ...typography.h3 } });
  const tiles = css({
    display: 'flex',
    flexWrap: 'wrap',
    gap: spacing(1),
    listStyle: 'none',
    li: {
      flex: '1 1 auto',
      minWidth: 150,
      maxWidth: '100%',
      padding: spacing(1.5, 2),
      background: colors.background.secondary,
      borderRadius: shape.radius.default,
    },
  });
  return { tiles, value };
}
