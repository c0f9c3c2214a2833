import { Button, Stack, Text } from '@grafana/ui';
import { type ReactElement, useState } from 'react';

import type { ResultRevision } from '../../../engine/model/api/results';
import { Section } from '../../components/Section';
import { type Column, Table } from '../../components/table/Table';
import { Timestamp } from '../../components/Time';
import { ValueChanges } from '../../components/ValueChanges';
import { formatCount } from '../../format/numbers';

import { fieldsBut } from './fields';
import { causeOf } from './marks';

const FIRST_SHOWN = 5;
const MORE_SHOWN = 50;

interface Props {
  /** Oldest first. */
  revisions: readonly ResultRevision[];
  groupBy: readonly string[];
  zone: string;
}

/** What each revision changed, when and why; the newest first. */
export function Revisions({ revisions, groupBy, zone }: Props): ReactElement {
  const [shown, setShown] = useState(FIRST_SHOWN);
  const valuesAt = (index: number): Record<string, unknown> | null => {
    const result = revisions[index]?.result;
    return result && !result.meta?.withdrawn ? fieldsBut(result, [...groupBy, 'meta']) : null;
  };
  const rows = revisions.map(({ releasedAt, result: { meta } }, index) => ({ releasedAt, meta, index })).reverse();

  const columns: Array<Column<(typeof rows)[number]>> = [
    { id: 'revision', header: 'Revision', narrow: true, cell: ({ meta }) => meta?.revision },
    {
      id: 'releasedAt',
      header: `Released (${zone})`,
      cell: ({ releasedAt }) =>
        releasedAt ? <Timestamp time={releasedAt} zone={zone} /> : <Text color="secondary">Not recorded</Text>,
    },
    {
      id: 'cause',
      header: 'Why',
      cell: ({ meta }) => meta && `${causeOf(meta)}${meta.withdrawn ? ', and it is withdrawn' : ''}`,
    },
    { id: 'count', header: 'Events', align: 'right', cell: ({ meta }) => meta && formatCount(meta.count) },
    {
      id: 'values',
      header: 'What changed',
      cell: ({ index }) => <ValueChanges before={valuesAt(index - 1)} after={valuesAt(index)} />,
    },
  ];

  return (
    <Section title="Revisions">
      <Table label="Revisions" columns={columns} rows={rows.slice(0, shown)} rowId={({ index }) => index} />
      {rows.length > shown && (
        <Stack>
          <Button size="sm" variant="secondary" onClick={() => setShown(shown + MORE_SHOWN)}>
            Show earlier revisions
          </Button>
        </Stack>
      )}
    </Section>
  );
}
