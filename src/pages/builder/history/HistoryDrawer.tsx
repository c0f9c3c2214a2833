import { Button, Drawer, Stack, Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { PastDefinition } from '../../../../engine/model/api/edits';
import type { SolutionText } from '../../../../engine/model/api/solutions';
import { Loaded } from '../../../components/Loaded';
import { Pager } from '../../../components/table/Pager';
import { type Column, Table } from '../../../components/table/Table';
import { Timestamp } from '../../../components/Time';
import { Value } from '../../../components/Value';
import { usePastDefinitions } from '../../../data/history';

interface Props {
  solution: SolutionText;
  onChoose: (revision: number) => void;
  onClose: () => void;
}

export function HistoryDrawer({ solution, onChoose, onClose }: Props): ReactElement {
  const { query, paging } = usePastDefinitions(solution.name);
  const columns: Array<Column<PastDefinition>> = [
    { id: 'revision', header: 'Revision', narrow: true, cell: ({ revision }) => revision },
    { id: 'updatedAt', header: 'When', narrow: true, cell: ({ updatedAt }) => <Timestamp time={updatedAt} /> },
    { id: 'updatedBy', header: 'Who', cell: ({ updatedBy }) => <Value value={updatedBy} /> },
    {
      id: 'actions',
      header: 'Actions',
      align: 'right',
      narrow: true,
      cell: ({ revision }) =>
        revision === solution.revision ? (
          <Text color="secondary">Current</Text>
        ) : (
          <Button
            size="sm"
            variant="secondary"
            aria-label={`Compare revision ${revision}`}
            onClick={() => onChoose(revision)}
          >
            Compare
          </Button>
        ),
    },
  ];

  return (
    <Drawer
      title="Earlier definitions"
      subtitle="Compare one with the current one, or roll back to it."
      onClose={onClose}
    >
      <Loaded query={query} what="the definitions">
        {({ items }) => (
          <Stack direction="column">
            <Table label="Definitions" columns={columns} rows={items} rowId={({ revision }) => revision} />
            <Pager paging={paging} />
          </Stack>
        )}
      </Loaded>
    </Drawer>
  );
}
