import { Button, Drawer, IconButton, Stack, Text } from '@grafana/ui';
import { type ReactElement, useState } from 'react';

import type { Result } from '../../../engine/model/api/results';
import { groupColumns } from '../../components/filters/groupColumns';
import { JsonView } from '../../components/JsonView';
import { fieldColumns } from '../../components/table/fieldColumns';
import { type Column, Table } from '../../components/table/Table';
import { Timestamp } from '../../components/Time';
import { formatCount } from '../../format/numbers';
import { periodsOverlap } from '../../format/periods';
import { zoneName } from '../../format/times';

import { fieldsBut } from './fields';
import { Marks, metaOf, releasedBy } from './marks';

interface Props {
  results: Result[];
  groupBy: readonly string[];
  zone: string;
  onGroup: (field: string, value: unknown) => void;
  onOpen: (key: string) => void;
}

export function ResultTable({ results, groupBy, zone, onGroup, onOpen }: Props): ReactElement {
  const [shown, setShown] = useState<Result>();
  const hasMeta = results.every(metaOf);

  const start: Column<Result> = {
    id: 'start',
    header: `Start (${zoneName(zone)})`,
    cell: ({ meta }) => meta && <Timestamp time={meta.start} zone={zone} />,
  };
  const end: Column<Result> = {
    id: 'end',
    header: 'End',
    cell: ({ meta }) => meta && <Timestamp time={meta.end} zone={zone} />,
  };
  const release: Array<Column<Result>> = [
    { id: 'count', header: 'Events', align: 'right', cell: ({ meta }) => meta && formatCount(meta.count) },
    { id: 'reason', header: 'Released by', unbroken: true, cell: ({ meta }) => meta && releasedBy(meta) },
  ];
  // The marks stay in view with the button, however far the values scroll.
  const details = (result: Result): ReactElement => {
    const meta = metaOf(result);
    return (
      <Stack alignItems="center" justifyContent="flex-end">
        {meta && <Marks meta={meta} />}
        {meta && meta.parts === undefined ? (
          <Button size="sm" variant="secondary" onClick={() => onOpen(meta.key)}>
            Open
          </Button>
        ) : (
          <IconButton name="brackets-curly" tooltip="View as JSON" onClick={() => setShown(result)} />
        )}
      </Stack>
    );
  };
  const columns: Array<Column<Result>> = [
    ...(hasMeta ? [start] : []),
    ...(hasMeta && periodsOverlap(results) ? [end] : []),
    ...groupColumns<Result>(groupBy, (result) => result, onGroup),
    ...fieldColumns(results, (result) => fieldsBut(result, hasMeta ? [...groupBy, 'meta'] : groupBy)),
    ...(hasMeta ? release : []),
    { id: 'details', header: 'Details', align: 'right', narrow: true, sticky: true, cell: details },
  ];

  return (
    <>
      <Table label="Results" columns={columns} rows={results} rowId={(_, index) => index} />
      {shown && (
        <Drawer title="Result" size="md" onClose={() => setShown(undefined)}>
          <Stack direction="column" gap={2}>
            {metaOf(shown) && (
              <Text color="secondary">Under Current, each of its parts opens to its revisions and events.</Text>
            )}
            <JsonView label="The result as JSON" value={shown} />
          </Stack>
        </Drawer>
      )}
    </>
  );
}
