import { Badge, type BadgeColor, Stack, Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { CorrectionPlan, ResultChange } from '../../../engine/model/api/corrections';
import { Notice } from '../../components/Notice';
import { type Column, Table } from '../../components/table/Table';
import { Timestamp } from '../../components/Time';
import { Value } from '../../components/Value';
import { ValueChanges } from '../../components/ValueChanges';
import { counted, formatCount } from '../../format/numbers';
import { groupText } from '../../format/values';

import { periodsText, totalsText, WORDS } from './words';

const CHANGES: Record<ResultChange['change'], { text: string; color: BadgeColor }> = {
  changed: { text: 'Changed', color: 'blue' },
  new: { text: 'New', color: 'darkgrey' },
  withdrawn: { text: 'Withdrawn', color: 'red' },
};

function columnsOf({ stream, zone, changes }: CorrectionPlan): Array<Column<ResultChange>> {
  const streams: Column<ResultChange> = { id: 'stream', header: 'Stream', cell: (row) => <Value value={row.stream} /> };
  return [
    ...(changes.some((change) => change.stream !== stream) ? [streams] : []),
    { id: 'start', header: `Start (${zone})`, cell: ({ start }) => <Timestamp time={start} zone={zone} /> },
    { id: 'group', header: 'Group', cell: ({ group }) => groupText(group) || '–' },
    {
      id: 'change',
      header: 'Change',
      unbroken: true,
      cell: ({ change, open }) => (
        <Stack alignItems="center">
          <Badge {...CHANGES[change]} />
          {open && <Text color="secondary">still open</Text>}
        </Stack>
      ),
    },
    { id: 'values', header: 'Values', cell: ({ before, after }) => <ValueChanges before={before} after={after} /> },
  ];
}

/** The plan takes the focus, and not its button, so that a second Enter agrees to nothing. */
const takeFocus = (element: HTMLElement | null): void => element?.focus();

/** What a correction would change, result by result. */
export function CorrectionPlanView({ plan }: { plan: CorrectionPlan }): ReactElement {
  const { kind, events, totals, changes, notes, widened, zone } = plan;
  const all = totals.changed + totals.new + totals.withdrawn + totals.sessions;
  const subject = `${counted(events, 'event')} would be ${WORDS[kind].done.toLowerCase()}`;
  return (
    <div ref={takeFocus} tabIndex={-1} role="group" aria-label="What would change">
      <Stack direction="column" gap={2}>
        <Notice severity="info" title={`${subject}: ${totalsText(totals) || 'no result would change'}`}>
          <div>
            {kind === 'recompute' && `This covers ${periodsText(plan, zone)}. `}
            {kind === 'recompute' && widened && 'Your range was widened to whole periods. '}
            {all > 0 && 'Each change is a new revision, which outputs and branches get too. '}
            {all > changes.length && `The first ${formatCount(changes.length)} are listed.`}
          </div>
        </Notice>
        {notes.map((note) => (
          <Notice key={note} severity="warning" title={note} />
        ))}
        {changes.length > 0 && (
          <div style={{ maxHeight: '33vh', overflowY: 'auto' }}>
            <Table label="Changes" columns={columnsOf(plan)} rows={changes} rowId={(_, index) => index} />
          </div>
        )}
      </Stack>
    </div>
  );
}
