import { Stack, Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { TopologyNode } from '../../../../engine/model/api/topologies';
import type { TopologyTrial } from '../../../../engine/model/api/trial';
import { type Column, Table } from '../../../components/table/Table';
import { Value } from '../../../components/Value';
import { counted } from '../../../format/numbers';
import { KpiValue } from '../../kpis/KpiValue';

/** The KPIs that a sample gives a topology, from its top down. */
export function TrialKpis({ topology: { name, nodes, shown, merges } }: { topology: TopologyTrial }): ReactElement {
  const columns: Array<Column<TopologyNode>> = [
    { id: 'level', header: 'Level', cell: ({ level }) => <Value value={level} /> },
    { id: 'label', header: 'Node', cell: ({ label }) => <Value value={label} /> },
    ...Object.keys(shown[0]?.kpis ?? {}).map((kpi): Column<TopologyNode> => ({
      id: `kpis.${kpi}`,
      header: kpi,
      align: 'right',
      cell: (node) => <KpiValue node={node} kpi={kpi} />,
    })),
  ];
  return (
    <Stack direction="column" gap={0.5}>
      <Text element="h5" variant="h6">
        KPIs of {name}
      </Text>
      <Text color="secondary">
        The sample gives it {counted(nodes, 'node')}.{merges && ' Its back ends are not asked.'}
        {nodes > shown.length && ` The first ${shown.length}, from the top:`}
      </Text>
      {shown.length > 0 && <Table label={`KPIs of ${name}`} columns={columns} rows={shown} rowId={(_, at) => at} />}
    </Stack>
  );
}
