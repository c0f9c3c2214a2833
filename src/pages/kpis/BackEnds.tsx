import { Badge, type BadgeColor } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { RemoteStatus } from '../../../engine/model/api/topologies';
import { ActionButton } from '../../components/ActionButton';
import { ErrorAlert } from '../../components/ErrorAlert';
import { Loaded } from '../../components/Loaded';
import { Section } from '../../components/Section';
import { type Column, Table } from '../../components/table/Table';
import { Timestamp } from '../../components/Time';
import { Value } from '../../components/Value';
import { useHasRole } from '../../data/status';
import { type TopologyRef, useMerge, useRemotes } from '../../data/topologies';
import { formatCount } from '../../format/numbers';

const STATES: Record<RemoteStatus['state'], { text: string; color: BadgeColor }> = {
  waiting: { text: 'Not asked yet', color: 'darkgrey' },
  ok: { text: 'OK', color: 'green' },
  silent: { text: 'Silent', color: 'red' },
  refused: { text: 'Refused', color: 'red' },
};

const COLUMNS: Array<Column<RemoteStatus>> = [
  { id: 'name', header: 'Name', cell: ({ name }) => <Value value={name} /> },
  { id: 'url', header: 'Address', cell: ({ url }) => <Value value={url ?? 'This engine'} /> },
  {
    id: 'state',
    header: 'State',
    cell: ({ state, error }) => (
      <>
        <Badge {...STATES[state]} /> {error}
      </>
    ),
  },
  {
    id: 'answeredAt',
    header: 'Last answer',
    cell: ({ answeredAt }) => (answeredAt ? <Timestamp time={answeredAt} /> : 'Never'),
  },
  {
    id: 'leaves',
    header: 'Leaves',
    align: 'right',
    cell: ({ leaves }) => (leaves === null ? '–' : formatCount(leaves)),
  },
  {
    id: 'superseded',
    header: 'Counted elsewhere',
    align: 'right',
    cell: ({ superseded }) => (superseded === null ? '–' : formatCount(superseded)),
  },
];

export function BackEnds({ topology }: { topology: TopologyRef }): ReactElement {
  const query = useRemotes(topology);
  const merge = useMerge(topology);
  const trigger = useHasRole('Editor') && (
    <ActionButton action={merge} variant="secondary" icon="sync" onClick={() => merge.mutate()}>
      {merge.isPending ? 'Merging…' : 'Merge now'}
    </ActionButton>
  );
  return (
    <Section title="Back ends" description="The engines whose leaves this topology combines." actions={trigger}>
      <ErrorAlert title="The merge failed" error={merge.error} />
      <Loaded query={query} what="back ends">
        {(remotes) => <Table label="Back ends" columns={COLUMNS} rows={remotes} rowId={({ name }) => name} />}
      </Loaded>
    </Section>
  );
}
