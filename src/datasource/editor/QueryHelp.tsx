import type { QueryEditorHelpProps } from '@grafana/data';
import { Button, Stack, Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import { edited } from '../../../engine/model/query/editing';
import { isQueryType } from '../../../engine/model/query/settings';
import { QUERY_TEXTS } from '../queryTexts';
import type { WeirQuery } from '../types';

export function QueryHelp({ query, onClickExample }: QueryEditorHelpProps<WeirQuery>): ReactElement | null {
  if (!isQueryType(query.queryType)) {
    return null;
  }
  const { label, help, examples } = QUERY_TEXTS[query.queryType];
  return (
    <Stack direction="column" gap={1} maxWidth={100}>
      <Text weight="medium">{label}</Text>
      {help.map((paragraph) => (
        <Text key={paragraph} element="p" color="secondary">
          {paragraph}
        </Text>
      ))}
      <Stack wrap gap={1}>
        {Object.entries(examples).map(([title, patch]) => (
          <Button key={title} variant="secondary" size="sm" onClick={() => onClickExample(edited(query, patch))}>
            {title}
          </Button>
        ))}
      </Stack>
    </Stack>
  );
}
