import { formattedValueToString, getValueFormat } from '@grafana/data';
import { Alert, Badge, Button } from '@grafana/ui';
import { useQueryClient } from '@tanstack/react-query';
import type { ReactElement } from 'react';

import type { EngineStatus } from '../../../engine/model/api/status';
import { ErrorAlert } from '../../components/ErrorAlert';
import { Facts } from '../../components/Facts';
import { Loading } from '../../components/Loaded';
import { Section } from '../../components/Section';
import { Elapsed } from '../../components/Time';
import { useAppSettings } from '../../data/settings';
import { useEngineStatus } from '../../data/status';
import { counted } from '../../format/numbers';

const formatBytes = (bytes: number): string => formattedValueToString(getValueFormat('bytes')(bytes));

export function StatusSection(): ReactElement {
  const { data, error, isPending } = useEngineStatus();
  const client = useQueryClient();
  return (
    <Section
      title="Status"
      actions={
        <Button variant="secondary" icon="sync" onClick={() => void client.refetchQueries({ type: 'active' })}>
          Check again
        </Button>
      }
    >
      {isPending && <Loading what="the engine's status" />}
      <ErrorAlert title="The engine cannot be used" error={error} />
      {data && !error && <Status status={data} />}
    </Section>
  );
}

function Status({ status }: { status: EngineStatus }): ReactElement {
  const { version, startedAt, url, solutions, sessions, disk, role, org, warnings } = status;
  // Only an Admin can read the settings, so a lower role is the token's.
  const isExternal = useAppSettings().data?.jsonData?.mode === 'external';
  return (
    <>
      {role !== 'Admin' && isExternal && (
        <Alert severity="warning" title={`The saved token has the role ${role}`} bottomSpacing={0}>
          Nobody can {role === 'Viewer' ? 'change anything' : 'handle tokens, secrets or scripts'} through these pages.
          Save an Admin token below: each user&apos;s Grafana role still limits them.
        </Alert>
      )}
      {warnings.map((warning) => (
        <Alert key={warning} severity="warning" title="Needs attention" bottomSpacing={0}>
          {warning}
        </Alert>
      ))}
      <Facts
        facts={{
          State: <Badge color="green" icon="check" text="Running" />,
          Version: version,
          'Up for': <Elapsed since={startedAt} />,
          'Takes events at': url ?? 'No port is open',
          Holds: `${counted(solutions, 'solution')}, ${counted(sessions, 'open session')}`,
          Disk: `${formatBytes(disk.usedBytes)} used${disk.freeBytes === null ? '' : `, ${formatBytes(disk.freeBytes)} free`}`,
          'Your access': `${role} in organisation ${org}`,
        }}
      />
    </>
  );
}
