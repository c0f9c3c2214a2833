import { Button, Stack, Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import { sentence } from '../../../../engine/model/functions/form';
import { TableDrawer } from '../drawers/TableDrawer';

import type { Workbench } from './workbench';

interface Props {
  workbench: Workbench;
  fault: string;
  /** The one that the function reads, if it is a lookup. */
  table: string | undefined;
}

/** Why a function rejects every event, and the way to mend it. */
export function FunctionFault({ workbench: { revision, canDefine, show }, fault, table }: Props): ReactElement {
  return (
    <Stack direction="column" alignItems="flex-start" gap={0.5}>
      <Text variant="bodySmall" color="error">
        {sentence(fault)}
      </Text>
      {canDefine && table !== undefined && (
        <Button
          size="sm"
          icon="upload"
          onClick={() => show((onClose) => <TableDrawer revision={revision} table={table} onClose={onClose} />)}
        >
          Upload table
        </Button>
      )}
    </Stack>
  );
}
