import { Badge, Button, Stack, Text } from '@grafana/ui';
import { type ReactElement, useState } from 'react';

import type { Token } from '../../../engine/model/api/access';
import { Loaded } from '../../components/Loaded';
import { RemovalDialog } from '../../components/RemovalDialog';
import { Section } from '../../components/Section';
import { type Column, Table } from '../../components/table/Table';
import { Timestamp } from '../../components/Time';
import { Value } from '../../components/Value';
import { useRevokeToken, useTokens } from '../../data/tokens';

import { NewTokenDialog } from './NewTokenDialog';

export function TokensSection(): ReactElement {
  const query = useTokens();
  const [isCreating, setCreating] = useState(false);
  const [revoking, setRevoking] = useState<Token>();

  const columns: Array<Column<Token>> = [
    {
      id: 'name',
      header: 'Name',
      cell: ({ name, inUse }) => (
        <Stack alignItems="center">
          <Value value={name} />
          {inUse && <Badge color="blue" text="Used by these pages" />}
        </Stack>
      ),
    },
    { id: 'role', header: 'Role', cell: ({ role }) => role },
    { id: 'createdAt', header: 'Created', cell: ({ createdAt }) => <Timestamp time={createdAt} /> },
    { id: 'createdBy', header: 'By', cell: ({ createdBy }) => <Value value={createdBy} /> },
    {
      id: 'actions',
      header: 'Actions',
      align: 'right',
      cell: (token) => (
        <Button size="sm" variant="secondary" aria-label={`Revoke ${token.name}`} onClick={() => setRevoking(token)}>
          Revoke
        </Button>
      ),
    },
  ];

  return (
    <Section
      title="Tokens"
      description="Producers and the weir command reach the engine's own port with a token."
      actions={
        <Button variant="secondary" icon="plus" onClick={() => setCreating(true)}>
          New token
        </Button>
      }
    >
      <Loaded query={query} what="tokens">
        {(tokens) =>
          tokens.length === 0 ? (
            <Text color="secondary" italic>
              No tokens yet.
            </Text>
          ) : (
            <Table label="Tokens" columns={columns} rows={tokens} rowId={({ id }) => id} />
          )
        }
      </Loaded>
      {isCreating && <NewTokenDialog onClose={() => setCreating(false)} />}
      {revoking && <RevokeDialog token={revoking} onClose={() => setRevoking(undefined)} />}
    </Section>
  );
}

function RevokeDialog({ token, onClose }: { token: Token; onClose: () => void }): ReactElement {
  const revoke = useRevokeToken();
  return (
    <RemovalDialog
      title="Revoke token"
      confirm="Revoke"
      removal={revoke}
      subject={token}
      failure="The token was not revoked"
      onClose={onClose}
    >
      Whatever uses <strong>{token.name}</strong> is refused from now on.
      {token.inUse && (
        <strong>
          {' '}
          These pages use it, and will stop working for everyone. Make another, and save it under Connection first.
        </strong>
      )}
    </RemovalDialog>
  );
}
