import { Stack, Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { FunctionTrial, Trial } from '../../../../engine/model/api/trial';
import { fieldColumns } from '../../../components/table/fieldColumns';
import { Table } from '../../../components/table/Table';
import { counted, formatCount } from '../../../format/numbers';
import { periodsOverlap } from '../../../format/periods';
import { settingsOf } from '../definition/values';
import { Rejections } from '../sending/Rejections';
import { accountText } from '../streams/Ledger';

import { TrialKpis } from './TrialKpis';

const SHOWN_ROWS = 10;

/** A result's start leads its fields, and its end too if periods overlap. The rest of its `meta` would only crowd them. */
function shownFields({ meta, ...fields }: Record<string, unknown>, overlap: boolean): Record<string, unknown> {
  const { start, end } = settingsOf(meta);
  if (start !== undefined) {
    return { 'meta.start': start, ...(overlap && { 'meta.end': end }), ...fields };
  }
  return meta === undefined ? fields : { ...fields, meta };
}

/** What became of a sample, function by function. */
export function TrialView({ trial }: { trial: Trial }): ReactElement {
  const { accepted, rejected, errors, warnings = [], streams, topologies } = trial;
  const reached = streams.filter(({ functions: [first] }) => first && first.events.in > 0);
  return (
    <Stack direction="column" gap={2}>
      <div role="status">
        {counted(accepted, 'event')} accepted, {formatCount(rejected)} rejected. Nothing was stored.
      </div>
      <Rejections errors={errors} warnings={warnings} />
      {reached.flatMap(({ name, functions }) =>
        functions.map((each) => {
          const title = reached.length > 1 ? `${name} / ${each.name}` : each.name;
          return <Output key={title} title={title} trial={each} />;
        })
      )}
      {topologies.map((topology) => (
        <TrialKpis key={topology.name} topology={topology} />
      ))}
    </Stack>
  );
}

function Output({ title, trial: { events, outputs, shown } }: { title: string; trial: FunctionTrial }): ReactElement {
  const rows = shown.slice(0, SHOWN_ROWS);
  const overlap = periodsOverlap(shown);
  return (
    <Stack direction="column" gap={0.5}>
      <Text element="h5" variant="h6">
        {title}
      </Text>
      <Text color="secondary">
        {accountText(events)}.
        {outputs > rows.length && ` The first ${rows.length} of its ${formatCount(outputs)} outputs:`}
      </Text>
      {rows.length > 0 && (
        <Table
          label={`Output of ${title}`}
          columns={fieldColumns(rows, (row) => shownFields(row, overlap))}
          rows={rows}
          rowId={(_, at) => at}
        />
      )}
    </Stack>
  );
}
