import { Button, Stack } from '@grafana/ui';
import { type ReactElement, type ReactNode, useState } from 'react';

import type { KeptPage } from '../../../engine/model/api/kept-events';
import { Loaded } from '../../components/Loaded';
import { Notice } from '../../components/Notice';
import { Pager } from '../../components/table/Pager';
import { selectionColumn, useSelection } from '../../components/table/selection';
import { SelectionBar } from '../../components/table/SelectionBar';
import { Table } from '../../components/table/Table';
import { type EventFilter, useKeptEvents } from '../../data/kept-events';
import { useHasRole } from '../../data/status';
import { counted } from '../../format/numbers';
import { instantsOf } from '../../navigation/timeRange';
import { WORDS } from '../corrections/words';

import { eventColumns } from './eventColumns';
import { type EventChoice, RetractDialog } from './RetractDialog';

interface Props {
  label: string;
  filter: EventFilter;
  /** What the filter covers without its expression, such as "The events behind this result". */
  description: string;
  zone: string;
  /** Stands above a list that has events. */
  heading?: ReactNode;
  /** Stands in for one that has none. */
  empty?: ReactNode;
}

/** Kept events, which an Editor can retract or restore: those that are selected, or by an expression. */
export function EventList({ label, filter, description, zone, heading, empty }: Props): ReactElement {
  const { solution, stream, result, range, where, fate } = filter;
  const { query, paging } = useKeptEvents(filter);
  const canAct = useHasRole('Editor');
  const selection = useSelection<number>(JSON.stringify(filter));
  const [choice, setChoice] = useState<EventChoice>();
  const selected = selection.ids.size;

  const choose = (kind: EventChoice['kind']): void =>
    setChoice(
      selected > 0
        ? { kind, scope: { events: [...selection.ids] }, description: counted(selected, 'selected event') }
        : { kind, scope: { result, ...instantsOf(range) }, where, description }
    );

  const actions = ({ items }: KeptPage): ReactElement => {
    const kinds = [
      ...(fate === 'retracted' ? [] : (['retract'] as const)),
      ...(items.some(({ retracted }) => retracted) ? (['restore'] as const) : []),
    ];
    return (
      <SelectionBar
        summary={selected > 0 ? `${counted(selected, 'event')} selected` : 'No event selected'}
        onClear={selected > 0 ? selection.clear : undefined}
      >
        {kinds.map((kind) => (
          <Button key={kind} size="sm" variant="secondary" onClick={() => choose(kind)}>
            {WORDS[kind].verb} {selected > 0 ? 'selected' : 'by expression'}
          </Button>
        ))}
      </SelectionBar>
    );
  };

  const list = (page: KeptPage): ReactNode => {
    const { items, total } = page;
    if (items.length === 0 && !paging.next && !paging.previous) {
      return (
        <>
          {page.notes?.map((note) => (
            <Notice key={note} severity="warning" title={note} />
          ))}
          {empty}
        </>
      );
    }
    const checkboxes = selectionColumn(
      selection,
      items,
      ({ number }) => number,
      ({ number }) => `event ${number}`
    );
    return (
      <Stack direction="column" gap={1.5}>
        {heading}
        {canAct && items.length > 0 && actions(page)}
        {items.length > 0 && (
          <Table
            label={label}
            columns={[...(canAct ? [checkboxes] : []), ...eventColumns(items, zone, result === undefined)]}
            rows={items}
            rowId={({ number }) => number}
          />
        )}
        <Pager paging={paging} total={total} />
      </Stack>
    );
  };

  return (
    <>
      <Loaded query={query} what={label.toLowerCase()}>
        {list}
      </Loaded>
      {choice && (
        <RetractDialog
          {...{ solution, stream, choice }}
          onStarted={selection.clear}
          onClose={() => setChoice(undefined)}
        />
      )}
    </>
  );
}
