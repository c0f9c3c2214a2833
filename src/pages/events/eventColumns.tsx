import { css } from '@emotion/css';
import { Badge, type BadgeColor, Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { Fate, KeptEvent } from '../../../engine/model/api/kept-events';
import { fieldColumns } from '../../components/table/fieldColumns';
import type { Column } from '../../components/table/Table';
import { Timestamp } from '../../components/Time';
import { isObject } from '../../data/json';
import { formatCount } from '../../format/numbers';
import { formatTime } from '../../format/times';

export const FATES: Record<Fate, { text: string; color: BadgeColor }> = {
  counted: { text: 'Counted', color: 'darkgrey' },
  retracted: { text: 'Retracted', color: 'red' },
  duplicate: { text: 'Duplicate', color: 'blue' },
  rejected: { text: 'Rejected', color: 'red' },
  resent: { text: 'Re-sent', color: 'blue' },
  dismissed: { text: 'Dismissed', color: 'blue' },
  unknown: { text: 'Unknown', color: 'darkgrey' },
};

const prose = css({ minWidth: 200, overflowWrap: 'anywhere' });

/** Such as "2 duplicate and 1 rejected item". */
function itemsText(items: NonNullable<KeptEvent['itemsNotCounted']>): string {
  const fates = [...new Set(items.map(({ fate }) => fate))];
  const countOf = (fate: Fate): string => formatCount(items.filter((item) => item.fate === fate).length);
  const counts = fates.map((fate) => `${countOf(fate)} ${FATES[fate].text.toLowerCase()}`);
  return `${counts.join(' and ')} ${items.length === 1 ? 'item' : 'items'}`;
}

function Retraction({ by, at, reason, zone }: NonNullable<KeptEvent['retracted']> & { zone: string }): ReactElement {
  return (
    <div className={prose}>
      {reason ?? 'No reason was given'}
      <Text element="p" variant="bodySmall" color="secondary">
        {by}, {formatTime(at, zone)}
      </Text>
    </div>
  );
}

export function eventColumns(events: readonly KeptEvent[], zone: string, showsFate: boolean): Array<Column<KeptEvent>> {
  const fate: Column<KeptEvent> = {
    id: 'fate',
    header: 'Fate',
    unbroken: true,
    cell: ({ fate, notCountedIn, itemsNotCounted }) => (
      <>
        <Badge {...FATES[fate]} />
        {notCountedIn && ` but not in ${notCountedIn.map(({ stream }) => stream).join(', ')}`}
        {fate === 'counted' && itemsNotCounted && ` but for ${itemsText(itemsNotCounted)}`}
      </>
    ),
  };
  const retraction: Column<KeptEvent> = {
    id: 'retracted',
    header: 'Why and by whom',
    cell: ({ retracted }) => retracted && <Retraction {...retracted} zone={zone} />,
  };
  return [
    { id: 'number', header: 'No.', align: 'right', narrow: true, cell: ({ number }) => number },
    { id: 'time', header: `Time (${zone})`, cell: ({ time }) => (time ? <Timestamp time={time} zone={zone} /> : '–') },
    ...(showsFate ? [fate] : []),
    ...(events.some(({ retracted }) => retracted) ? [retraction] : []),
    ...fieldColumns(events, ({ event }) => (isObject(event) ? event : { 'Unreadable text': event })),
  ];
}
