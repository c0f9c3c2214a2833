import { Badge, Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { TopologyNode } from '../../../engine/model/api/topologies';
import { FieldValue } from '../../components/FieldValue';
import { formatCount } from '../../format/numbers';

const DEFAULT = 'Nothing was measured. It is sorted last, and counts in no parent and no history.';

export function KpiValue({ node, kpi }: { node: TopologyNode; kpi: string }): ReactElement {
  const value = node.kpis[kpi] ?? null;
  if (value === null) {
    return <Text color="secondary">No result</Text>;
  }
  const shown = <FieldValue field={kpi} value={value} />;
  return node.defaults?.includes(kpi) ? (
    <>
      <Text color="secondary" italic>
        {shown}
      </Text>{' '}
      <Badge color="darkgrey" text="Default" tooltip={DEFAULT} />
    </>
  ) : (
    shown
  );
}

/** Such as "12 counted, 1 ignored". A formula has none. */
export function CoverageNote({ node, kpi }: { node: TopologyNode; kpi: string }): ReactElement {
  const coverage = Object.hasOwn(node.coverage, kpi) ? node.coverage[kpi] : undefined;
  const ignored = coverage?.ignored ? `, ${formatCount(coverage.ignored)} ignored` : '';
  return (
    <Text element="p" variant="bodySmall" color="secondary">
      {coverage ? `${formatCount(coverage.gave)} counted${ignored}` : 'formula'}
    </Text>
  );
}
