import { Button, Drawer, Menu, Modal } from '@grafana/ui';
import { type ReactElement, useState } from 'react';

import type { RefusedResult } from '../../../../engine/model/api/connectors';
import { ActionButton } from '../../../components/ActionButton';
import { Empty } from '../../../components/Empty';
import { ErrorAlert } from '../../../components/ErrorAlert';
import { JsonView } from '../../../components/JsonView';
import { Loaded } from '../../../components/Loaded';
import { RemovalDialog } from '../../../components/RemovalDialog';
import { MoreMenu } from '../../../components/table/MoreMenu';
import { Pager } from '../../../components/table/Pager';
import { selectionColumn, useSelection } from '../../../components/table/selection';
import { SelectionBar } from '../../../components/table/SelectionBar';
import { type Column, Table } from '../../../components/table/Table';
import { Timestamp } from '../../../components/Time';
import { Value } from '../../../components/Value';
import { type OutputName, useRefusedResults, useSettleRefused } from '../../../data/connectors';
import { useHasRole } from '../../../data/status';
import { isAwaited } from '../../../data/useAction';
import { counted } from '../../../format/numbers';

const nameOf = ({ id }: RefusedResult): string => `result ${id}`;

const COLUMNS: Array<Column<RefusedResult>> = [
  { id: 'refusedAt', header: 'Refused', cell: ({ refusedAt }) => <Timestamp time={refusedAt} /> },
  { id: 'reason', header: 'Reason', cell: ({ reason }) => reason },
  { id: 'result', header: 'Result', cell: ({ result }) => <Value value={result} width={220} /> },
];

/** The results that an output has set aside. */
export function RefusedDrawer({ output, onClose }: { output: OutputName; onClose: () => void }): ReactElement {
  const { query, paging } = useRefusedResults(output);
  const canAct = useHasRole('Editor');
  const selection = useSelection<number>();
  const redeliver = useSettleRefused(output, 'redeliver');
  const [discarding, setDiscarding] = useState<{ ids: number[] | undefined }>();
  const [shown, setShown] = useState<RefusedResult>();
  const selected = selection.ids.size > 0 ? [...selection.ids] : undefined;
  const sendAgain = (ids: number[] | undefined): void => redeliver.mutate({ ids }, { onSuccess: selection.clear });

  const actions: Column<RefusedResult> = {
    id: 'actions',
    header: 'Actions',
    align: 'right',
    narrow: true,
    sticky: true,
    cell: (row) => (
      <MoreMenu of={nameOf(row)}>
        <Menu.Item icon="brackets-curly" label="View" onClick={() => setShown(row)} />
        {canAct && <Menu.Item icon="repeat" label="Send again" onClick={() => sendAgain([row.id])} />}
        {canAct && (
          <Menu.Item icon="trash-alt" label="Give up" destructive onClick={() => setDiscarding({ ids: [row.id] })} />
        )}
      </MoreMenu>
    ),
  };

  const table = (rows: RefusedResult[]): ReactElement => (
    <>
      {canAct && (
        <SelectionBar
          summary={
            selected ? `${counted(selected.length, 'result')} selected` : 'Mend the cause, then send them again.'
          }
          onClear={selected && selection.clear}
        >
          <ActionButton
            size="sm"
            variant="secondary"
            icon="repeat"
            action={redeliver}
            onClick={() => sendAgain(selected)}
          >
            {selected ? 'Send selected again' : 'Send all again'}
          </ActionButton>
          <Button size="sm" variant="secondary" icon="trash-alt" onClick={() => setDiscarding({ ids: selected })}>
            {selected ? 'Give up selected' : 'Give up all'}
          </Button>
        </SelectionBar>
      )}
      <Table
        label="Refused results"
        columns={[...(canAct ? [selectionColumn(selection, rows, ({ id }) => id, nameOf)] : []), ...COLUMNS, actions]}
        rows={rows}
        rowId={({ id }) => id}
      />
    </>
  );

  return (
    <Drawer
      title="Refused results"
      subtitle={`${output.stream} / ${output.name}`}
      size="lg"
      onClose={() => isAwaited(redeliver) || onClose()}
    >
      <ErrorAlert title="Could not send the results again" error={redeliver.error} />
      <Loaded query={query} what="refused results">
        {({ items }) => (
          <>
            {items.length > 0 && table(items)}
            {items.length === 0 && paging.offset === 0 && (
              <Empty title="No refused results">A result that the receiver refuses again comes back here.</Empty>
            )}
            <Pager paging={paging} />
          </>
        )}
      </Loaded>
      {discarding && (
        <DiscardDialog
          output={output}
          ids={discarding.ids}
          onClose={() => {
            setDiscarding(undefined);
            selection.clear();
          }}
        />
      )}
      {shown && (
        <Modal isOpen title="Refused result" onDismiss={() => setShown(undefined)}>
          <JsonView label="The result as JSON" value={shown.result} />
        </Modal>
      )}
    </Drawer>
  );
}

interface DiscardProps {
  output: OutputName;
  /** By default all. */
  ids: number[] | undefined;
  onClose: () => void;
}

function DiscardDialog({ output, ids, onClose }: DiscardProps): ReactElement {
  const discard = useSettleRefused(output, 'discard');
  return (
    <RemovalDialog
      title={`Give up ${ids ? counted(ids.length, 'result') : 'all refused results'}?`}
      confirm="Give up"
      removal={discard}
      subject={{ ids }}
      failure="Could not give the results up"
      onClose={onClose}
    >
      {output.name} will never send what you give up. The stream&apos;s own results stay as they are.
    </RemovalDialog>
  );
}
