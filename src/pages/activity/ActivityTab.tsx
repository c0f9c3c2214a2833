import { Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { Activity } from '../../../engine/model/api/activity';
import { Empty } from '../../components/Empty';
import { ActionButton } from '../../components/ActionButton';
import { ErrorAlert } from '../../components/ErrorAlert';
import { Loaded } from '../../components/Loaded';
import { Refresh } from '../../components/Refresh';
import { Pager } from '../../components/table/Pager';
import { type Column, Table } from '../../components/table/Table';
import { Timestamp } from '../../components/Time';
import { Toolbar } from '../../components/Toolbar';
import { Value } from '../../components/Value';
import { useActivity } from '../../data/activity';
import { useUndoDeletion } from '../../data/sessions';
import { useHasRole } from '../../data/status';
import { formatTime } from '../../format/times';
import type { TabProps } from '../solution/TabProps';

import { Touched } from './Touched';
import { describeActivity } from './describe';

export function ActivityTab({ solution: { name: solution } }: TabProps): ReactElement {
  const { query, paging } = useActivity(solution);
  const undo = useUndoDeletion(solution);
  const canAct = useHasRole('Editor');

  const columns: Array<Column<Activity>> = [
    { id: 'at', header: 'When', narrow: true, cell: ({ at }) => <Timestamp time={at} /> },
    { id: 'actor', header: 'Who', cell: ({ actor }) => <Value value={actor} /> },
    { id: 'action', header: 'What', cell: describeActivity },
    { id: 'touched', header: 'Details', cell: (activity) => <Touched solution={solution} activity={activity} /> },
  ];
  const actions: Column<Activity> = {
    id: 'actions',
    header: 'Actions',
    align: 'right',
    narrow: true,
    cell: ({ id, undoUntil }) =>
      undoUntil && (
        <ActionButton
          size="sm"
          variant="secondary"
          icon="history"
          title={`Possible until ${formatTime(undoUntil)}`}
          action={undo.variables === id ? undo : undefined}
          disabled={undo.isPending}
          onClick={() => undo.mutate(id)}
        >
          Undo
        </ActionButton>
      ),
  };

  return (
    <>
      <Toolbar actions={<Refresh solution={solution} />}>
        <Text color="secondary">Who changed this solution or acted on its sessions, newest first.</Text>
      </Toolbar>
      <ErrorAlert title="Could not undo the deletion" error={undo.error} />
      <Loaded query={query} what="the activity">
        {({ items }) => (
          <>
            {items.length === 0 ? (
              <Empty title="No activity is kept" />
            ) : (
              <Table
                label="Activity"
                columns={canAct ? [...columns, actions] : columns}
                rows={items}
                rowId={({ id }) => id}
              />
            )}
            <Pager paging={paging} />
          </>
        )}
      </Loaded>
    </>
  );
}
