import { Badge, type BadgeColor, Button, Menu, Stack, Text } from '@grafana/ui';
import { type ReactElement, useState } from 'react';

import type { ConnectorState, ConnectorStatus } from '../../../../engine/model/api/connectors';
import { type ConnectorDefinition, connectorKindOf } from '../../../../engine/model/definition/connectors';
import { LoadFailure } from '../../../components/Loaded';
import { MoreMenu } from '../../../components/table/MoreMenu';
import { type Column, Table } from '../../../components/table/Table';
import { Elapsed } from '../../../components/Time';
import { useConnectors } from '../../../data/connectors';
import { useHasRole } from '../../../data/status';
import { counted } from '../../../format/numbers';
import { shorten } from '../../../format/values';
import { connectorsOf } from '../definition/edits';
import { connectorSubject } from '../drawers/subjects';
import { connectorFormOf, type Direction, whereIs } from '../parts/connectors';

import { RefusedDrawer } from './RefusedDrawer';
import type { StreamProps } from './StreamChain';

const STATES: Record<ConnectorState, { text: string; color: BadgeColor }> = {
  connecting: { text: 'Connecting', color: 'blue' },
  catchingUp: { text: 'Catching up', color: 'blue' },
  running: { text: 'Running', color: 'green' },
  paused: { text: 'Paused', color: 'orange' },
  failing: { text: 'Failing', color: 'red' },
};

interface Row {
  direction: Direction;
  definition: ConnectorDefinition;
  /** None until the engine has reported on it. */
  status: ConnectorStatus | undefined;
}

function lossOf({ direction, definition }: Row): string {
  if (direction === 'output') {
    return 'No more results are sent there.';
  }
  return definition.kafka
    ? 'The stream stops reading the topic, and remembers how far it has come.'
    : 'The stream stops listening, and misses what waits at the broker or is published from now on.';
}

function State({ status }: Row): ReactElement | null {
  return status ? (
    <Stack direction="column" alignItems="flex-start" gap={0.5}>
      <Badge {...STATES[status.state]} />
      {status.holdsSessions && <Text variant="bodySmall">Sessions wait for it</Text>}
    </Stack>
  ) : null;
}

function LastError({ status }: Row): ReactElement {
  return status?.lastError ? (
    <Text color={status.state === 'failing' ? 'error' : 'secondary'}>
      {status.lastError.message} (<Elapsed since={status.lastError.at} /> ago)
    </Text>
  ) : (
    <>–</>
  );
}

function lagText({ direction, status }: Row): string {
  return typeof status?.lag === 'number' ? counted(status.lag, direction === 'input' ? 'record' : 'result') : '–';
}

export function ConnectorTable({ workbench, stream }: StreamProps): ReactElement {
  const { revision, canDefine, edit, remove } = workbench;
  const canChange = useHasRole('Admin') && canDefine;
  const { data: statuses, error } = useConnectors(revision.name);
  const [refusedBy, setRefusedBy] = useState<string>();
  const rows = (['input', 'output'] as const).flatMap((direction) =>
    stream[`${direction}s`].map((definition): Row => {
      const status = statuses?.find((each) => each.stream === stream.name && each.name === definition.name);
      return { direction, definition, status };
    })
  );
  const open = ({ direction, definition }: Row): void =>
    edit(connectorSubject(revision, stream.name, direction, connectorKindOf(definition), definition.name));

  const columns: Array<Column<Row>> = [
    {
      id: 'name',
      header: 'Connector',
      narrow: true,
      cell: (row) => (
        <Button size="sm" fill="text" icon={row.direction === 'input' ? 'signin' : 'signout'} onClick={() => open(row)}>
          {shorten(row.definition.name)}
        </Button>
      ),
    },
    {
      id: 'where',
      header: 'Where',
      cell: ({ direction, definition }) =>
        `${connectorFormOf(direction, connectorKindOf(definition)).label}: ${shorten(whereIs(definition))}`,
    },
    { id: 'state', header: 'State', unbroken: true, cell: (row) => <State {...row} /> },
    { id: 'lag', header: 'Lag', align: 'right', unbroken: true, cell: lagText },
    {
      id: 'refused',
      header: 'Refused',
      align: 'right',
      unbroken: true,
      cell: ({ definition: { name }, status }) =>
        status?.refused ? (
          <Button
            size="sm"
            variant="destructive"
            fill="text"
            aria-label={`Show the ${counted(status.refused, 'refused result')} of ${name}`}
            onClick={() => setRefusedBy(name)}
          >
            {counted(status.refused, 'result')}
          </Button>
        ) : (
          '–'
        ),
    },
    { id: 'error', header: 'Last error', cell: (row) => <LastError {...row} /> },
  ];
  const menu = (row: Row): ReactElement => {
    const part = { list: connectorsOf(stream.name, row.direction), name: row.definition.name };
    return (
      <MoreMenu of={`connector ${part.name}`}>
        <Menu.Item label="Edit" icon="pen" onClick={() => open(row)} />
        <Menu.Item label="Remove" icon="trash-alt" destructive onClick={() => remove(part, lossOf(row))} />
      </MoreMenu>
    );
  };

  return (
    <>
      {error && <LoadFailure error={error} what="the state of the connectors" />}
      <Table
        label={`Connectors of ${stream.name}`}
        columns={canChange ? [...columns, { id: 'menu', header: 'Actions', narrow: true, cell: menu }] : columns}
        rows={rows}
        rowId={({ definition }) => definition.name}
      />
      {refusedBy !== undefined && (
        <RefusedDrawer
          output={{ solution: revision.name, stream: stream.name, name: refusedBy }}
          onClose={() => setRefusedBy(undefined)}
        />
      )}
    </>
  );
}
