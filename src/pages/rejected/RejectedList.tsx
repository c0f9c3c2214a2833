import { css } from '@emotion/css';
import { Alert, Button, Menu, Text } from '@grafana/ui';
import { type ReactElement, useState } from 'react';

import type { RejectedEvent, RejectedPage } from '../../../engine/model/api/events';
import { Empty } from '../../components/Empty';
import { Loaded } from '../../components/Loaded';
import { MoreMenu } from '../../components/table/MoreMenu';
import { Pager } from '../../components/table/Pager';
import { selectionColumn, useSelection } from '../../components/table/selection';
import { SelectionBar } from '../../components/table/SelectionBar';
import { type Column, Table } from '../../components/table/Table';
import { Timestamp } from '../../components/Time';
import { Value } from '../../components/Value';
import { useRejectedEvents } from '../../data/rejected';
import { useHasRole } from '../../data/status';
import { counted, formatCount } from '../../format/numbers';

import { DismissDialog } from './DismissDialog';
import { RejectedDrawer } from './RejectedDrawer';
import { ResendDialog } from './ResendDialog';

const reason = css({ minWidth: 260, overflowWrap: 'anywhere' });

const nameOf = ({ id }: RejectedEvent): string => `event ${id}`;

const COLUMNS: Array<Column<RejectedEvent>> = [
  { id: 'rejectedAt', header: 'Rejected', cell: ({ rejectedAt }) => <Timestamp time={rejectedAt} /> },
  {
    id: 'function',
    header: 'By',
    unbroken: true,
    cell: (row) => row.function ?? <Text color="secondary">The stream</Text>,
  },
  { id: 'reason', header: 'Reason', cell: (row) => <div className={reason}>{row.reason}</div> },
  { id: 'event', header: 'Event', cell: ({ event }) => <Value value={event} width={320} /> },
];

function BoundNotice({ page: { bound, dropped } }: { page: RejectedPage }): ReactElement | null {
  const rule =
    bound === null ? undefined : `This list keeps the newest ${formatCount(bound)} (the setting KEEP_REJECTED).`;
  if (dropped > 0) {
    return (
      <Alert severity="warning" title={`${counted(dropped, 'rejected event')} dropped for good`}>
        {rule ?? 'That was while the setting KEEP_REJECTED bounded this list.'}
      </Alert>
    );
  }
  return rule ? <Text color="secondary">{rule}</Text> : null;
}

export function RejectedList({ solution, stream }: { solution: string; stream: string }): ReactElement {
  const { query, paging } = useRejectedEvents(solution, stream);
  const canAct = useHasRole('Editor');
  const selection = useSelection<number>();
  const [resending, setResending] = useState<{ ids: number[] | undefined }>();
  const [dismissing, setDismissing] = useState<{ ids: number[] | undefined }>();
  const [shown, setShown] = useState<RejectedEvent>();
  const selected = selection.ids.size > 0 ? [...selection.ids] : undefined;

  const actions: Column<RejectedEvent> = {
    id: 'actions',
    header: 'Actions',
    align: 'right',
    narrow: true,
    sticky: true,
    cell: (row) => (
      <MoreMenu of={nameOf(row)}>
        <Menu.Item icon="brackets-curly" label={canAct ? 'View and mend' : 'View'} onClick={() => setShown(row)} />
        {canAct && <Menu.Item icon="repeat" label="Re-send" onClick={() => setResending({ ids: [row.id] })} />}
        {canAct && (
          <Menu.Item icon="trash-alt" label="Dismiss" destructive onClick={() => setDismissing({ ids: [row.id] })} />
        )}
      </MoreMenu>
    ),
  };

  const table = ({ items: events, waiting }: RejectedPage): ReactElement => (
    <>
      {canAct && (
        <SelectionBar
          summary={
            selected
              ? `${counted(selected.length, 'event')} selected`
              : `${counted(waiting, 'event')} waiting. Mend the definition, a table or an event, then re-send.`
          }
          onClear={selected && selection.clear}
        >
          <Button size="sm" variant="secondary" icon="repeat" onClick={() => setResending({ ids: selected })}>
            {selected ? 'Re-send selected' : 'Re-send all'}
          </Button>
          <Button size="sm" variant="secondary" icon="trash-alt" onClick={() => setDismissing({ ids: selected })}>
            {selected ? 'Dismiss selected' : 'Dismiss all'}
          </Button>
        </SelectionBar>
      )}
      <Table
        label="Rejected events"
        columns={[...(canAct ? [selectionColumn(selection, events, ({ id }) => id, nameOf)] : []), ...COLUMNS, actions]}
        rows={events}
        rowId={({ id }) => id}
      />
    </>
  );

  return (
    <>
      <Loaded query={query} what="rejected events">
        {(page) => (
          <>
            <BoundNotice page={page} />
            {page.items.length > 0 && table(page)}
            {page.items.length === 0 && paging.offset === 0 && (
              <Empty title="No rejected events">
                An event that this stream cannot take waits here with the reason, until it is re-sent, retried or
                dismissed.
              </Empty>
            )}
            <Pager paging={paging} />
          </>
        )}
      </Loaded>
      {resending && (
        <ResendDialog
          solution={solution}
          stream={stream}
          ids={resending.ids}
          onDone={selection.clear}
          onClose={() => setResending(undefined)}
        />
      )}
      {dismissing && (
        <DismissDialog
          solution={solution}
          stream={stream}
          ids={dismissing.ids}
          waiting={query.data?.waiting ?? 0}
          onDone={selection.clear}
          onClose={() => setDismissing(undefined)}
        />
      )}
      {shown && (
        <RejectedDrawer solution={solution} stream={stream} rejected={shown} onClose={() => setShown(undefined)} />
      )}
    </>
  );
}
