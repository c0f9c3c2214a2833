import { Stack, Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { PlacedNode, TopologyNode, TopologySummary } from '../../../engine/model/api/topologies';
import { Empty } from '../../components/Empty';
import { Loaded } from '../../components/Loaded';
import { Pager } from '../../components/table/Pager';
import { parseSort } from '../../components/table/sorting';
import { type Column, Table } from '../../components/table/Table';
import { Value } from '../../components/Value';
import { type TopologyRef, useNodes } from '../../data/topologies';
import { formatCount } from '../../format/numbers';
import { shorten } from '../../format/values';

import { CoverageNote, KpiValue } from './KpiValue';
import { NodeLink } from './NodeLink';
import { NodeWarnings } from './NodeSummary';
import { SharedBadge } from './Sharing';
import { useKpisUrl } from './url';

export interface TopologyProps {
  topology: TopologyRef;
  summary: TopologySummary;
}

interface Props extends TopologyProps {
  title: string;
  parent?: PlacedNode;
  level?: string;
  search?: string;
}

/** A KPI's column is `kpis.NAME`, so that none can be taken for `key`. */
const KPI_COLUMN = 'kpis.';

export function NodeList({ topology, summary, title, parent, level, search }: Props): ReactElement {
  const [{ sort = 'key' }, setUrl] = useKpisUrl();
  const sorted = parseSort(sort);
  const { query, paging } = useNodes(topology, parent, {
    level,
    search,
    sort: summary.kpis.find((kpi) => KPI_COLUMN + kpi === sorted.id),
    order: sorted.descending ? 'desc' : 'asc',
  });

  const nameCell = (node: TopologyNode): ReactElement => {
    const above = search === undefined && level === undefined ? [] : node.path.map(({ label }) => shorten(label));
    const key = node.key !== node.label && shorten(node.key);
    return (
      <div style={{ minWidth: 140, overflowWrap: 'anywhere' }}>
        <Stack alignItems="center" wrap="wrap" gap={0.5}>
          <NodeLink topology={topology} node={node} path={parent ? [...parent.path, parent] : node.path} />
          <SharedBadge node={node} />
          <NodeWarnings node={node} />
        </Stack>
        <Text element="p" variant="bodySmall" color="secondary">
          {[node.level, key, node.remote && `on ${node.remote}`, above.length > 0 && `in ${above.join(' › ')}`]
            .filter(Boolean)
            .join(' ')}
        </Text>
      </div>
    );
  };
  const columns: Array<Column<TopologyNode>> = [
    { id: 'key', header: 'Node', sortBy: 'engine', cell: nameCell },
    ...summary.kpis.map((kpi): Column<TopologyNode> => ({
      id: KPI_COLUMN + kpi,
      header: <Value value={kpi} />,
      sortBy: 'engine',
      align: 'right',
      unbroken: true,
      cell: (node) => (
        <>
          <KpiValue node={node} kpi={kpi} />
          <CoverageNote node={node} kpi={kpi} />
        </>
      ),
    })),
    { id: 'leaves', header: 'Leaves', align: 'right', cell: ({ leaves }) => formatCount(leaves) },
  ];

  return (
    <Loaded query={query} what="nodes">
      {({ items, total }) =>
        total === 0 ? (
          <Empty title={search === undefined ? 'No nodes yet' : 'No node matches the search'}>
            {search === undefined && 'They appear with the first results of its stream, or answers of its back ends.'}
          </Empty>
        ) : (
          <>
            <Table
              label={shorten(title)}
              columns={columns}
              rows={items}
              rowId={({ level, id }) => `${level}/${id}`}
              sort={sort}
              onSort={(sort) => setUrl({ sort })}
            />
            <Pager paging={paging} total={total} />
          </>
        )
      }
    </Loaded>
  );
}
