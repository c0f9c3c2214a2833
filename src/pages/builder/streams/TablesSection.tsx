import { Button, Menu } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { TableSummary } from '../../../../engine/model/api/tables';
import { Loaded } from '../../../components/Loaded';
import { RemovalDialog } from '../../../components/RemovalDialog';
import { Section } from '../../../components/Section';
import { MoreMenu } from '../../../components/table/MoreMenu';
import { type Column, Table } from '../../../components/table/Table';
import { Timestamp } from '../../../components/Time';
import { Value } from '../../../components/Value';
import { useDeleteTable, useTables } from '../../../data/tables';
import { formatCount } from '../../../format/numbers';
import { rewrite } from '../definition/document';
import { findPart, removeTableEntry, TABLES } from '../definition/edits';
import type { Revision } from '../definition/revision';
import { TableDrawer } from '../drawers/TableDrawer';

import type { Workbench } from './workbench';

export function TablesSection({ workbench: { revision, canDefine, show } }: { workbench: Workbench }): ReactElement {
  const solution = revision.name;
  const query = useTables(solution);
  const open = (table?: string) => (): void => show((onClose) => <TableDrawer {...{ revision, table, onClose }} />);
  const remove = (table: string) => (): void =>
    show((onClose) => <DeleteTableDialog {...{ revision, table, onClose }} />);

  const columns: Array<Column<TableSummary>> = [
    { id: 'name', header: 'Name', cell: ({ name }) => <Value value={name} /> },
    { id: 'rows', header: 'Rows', align: 'right', cell: ({ rows }) => formatCount(rows) },
    { id: 'columns', header: 'Columns', cell: ({ columns }) => <Value value={columns.join(', ')} /> },
    { id: 'updatedAt', header: 'Changed', cell: ({ updatedAt }) => <Timestamp time={updatedAt} /> },
    {
      id: 'actions',
      header: 'Actions',
      narrow: true,
      sticky: true,
      cell: ({ name }) => (
        <MoreMenu of={`table ${name}`}>
          <Menu.Item label={canDefine ? 'View or replace' : 'View'} icon="table" onClick={open(name)} />
          {canDefine && <Menu.Item label="Delete" icon="trash-alt" destructive onClick={remove(name)} />}
        </MoreMenu>
      ),
    },
  ];

  return (
    <Section
      title="Reference tables"
      description="Data that a lookup adds to events, such as each customer's price."
      actions={
        canDefine && (
          <Button variant="secondary" icon="plus" onClick={open()}>
            Add table
          </Button>
        )
      }
    >
      <Loaded query={query} what="tables">
        {(tables) =>
          tables.length > 0 && (
            <Table label="Reference tables" columns={columns} rows={tables} rowId={({ name }) => name} />
          )
        }
      </Loaded>
    </Section>
  );
}

function DeleteTableDialog({
  revision,
  table,
  onClose,
}: {
  revision: Revision;
  table: string;
  onClose: () => void;
}): ReactElement {
  const entry = findPart(revision.source, { list: TABLES, name: table });
  const deletion = useDeleteTable(revision.name, entry && ((yaml) => rewrite(yaml, removeTableEntry(table))));
  return (
    <RemovalDialog
      title={`Delete ${table}`}
      removal={deletion}
      subject={table}
      failure="The table was not deleted"
      onClose={onClose}
    >
      All its rows{entry && ' and its file settings'} are deleted, unless a lookup reads it. Rolling back the definition
      does not bring the rows back.
    </RemovalDialog>
  );
}
