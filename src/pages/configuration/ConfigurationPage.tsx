import { Box, Stack } from '@grafana/ui';
import type { ReactElement } from 'react';

import { DataProvider } from '../../data/DataProvider';
import { useHasRole } from '../../data/status';

import { EngineSection } from './EngineSection';
import { SecretsSection } from './SecretsSection';
import { SetupSection } from './SetupSection';
import { StatusSection } from './StatusSection';
import { TokensSection } from './TokensSection';

export function ConfigurationPage(): ReactElement {
  return (
    <DataProvider>
      <Box maxWidth={120}>
        <Stack direction="column" gap={4}>
          <StatusSection />
          <EngineSection />
          <AdminSections />
        </Stack>
      </Box>
    </DataProvider>
  );
}

function AdminSections(): ReactElement | false {
  return (
    useHasRole('Admin') && (
      <>
        <SetupSection />
        <TokensSection />
        <SecretsSection />
      </>
    )
  );
}
