import { IconButton, Stack, Text } from '@grafana/ui';
import { type ReactElement, useState } from 'react';

import type { WeirQuery } from '../../../src/datasource/types';
import type { WeirDataSource } from '../../../src/datasource/WeirDataSource';

interface Props {
  dataSource: WeirDataSource;
  query: WeirQuery;
  onChange: (query: WeirQuery) => void;
}

/** What Grafana puts above a query's editor: its short text, and the data source's help. */
export function QueryHeader({ dataSource, query, onChange }: Props): ReactElement {
  const [showsHelp, setShowsHelp] = useState(false);
  const Help = dataSource.components?.QueryEditorHelp;
  const takeExample = (example: WeirQuery): void => {
    onChange({ ...example, refId: query.refId });
    setShowsHelp(false);
  };
  return (
    <>
      <Stack alignItems="center">
        <IconButton
          name="question-circle"
          aria-label="Show data source help"
          onClick={() => setShowsHelp(!showsHelp)}
        />
        <Text color="secondary" italic>
          {dataSource.getQueryDisplayText?.(query) ?? ''}
        </Text>
      </Stack>
      {showsHelp && Help && <Help datasource={dataSource} query={query} onClickExample={takeExample} />}
    </>
  );
}
