import { Menu } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { AggregatorSummary, SessionPage, SessionView } from '../../../engine/model/api/sessions';
import { Empty } from '../../components/Empty';
import { splitGroup, withGroupValue } from '../../components/filters/group';
import { GroupFilter } from '../../components/filters/GroupFilter';
import { Loaded } from '../../components/Loaded';
import { Notice } from '../../components/Notice';
import { SearchInput } from '../../components/SearchInput';
import { MoreMenu } from '../../components/table/MoreMenu';
import { Pager } from '../../components/table/Pager';
import { selectionColumn, useSelection } from '../../components/table/selection';
import { SelectionBar } from '../../components/table/SelectionBar';
import { type Column, Table } from '../../components/table/Table';
import { Toolbar } from '../../components/Toolbar';
import { useSessions } from '../../data/sessions';
import { useHasRole } from '../../data/status';
import { counted } from '../../format/numbers';
import { useUrlState } from '../../navigation/useUrlState';
import { ActionButtons, ActionMenuItems } from '../sessions/ActionControls';
import { useSessionActions } from '../sessions/useSessionActions';

import { PeriodFilter } from './PeriodFilter';
import { matchingSessions, oneSession, selectedSessions, sessionName } from './scopes';
import { sessionColumns } from './sessionColumns';
import { SessionDrawer } from './SessionDrawer';
import type { InspectKey } from './url';

export function SessionList({
  solution,
  aggregator,
}: {
  solution: string;
  aggregator: AggregatorSummary;
}): ReactElement {
  const [url, setUrl] = useUrlState<InspectKey>();
  const { start, sort = 'createdAt' } = url;
  // A panel can filter by values too, and its link cannot tell those from the group's fields.
  const { group, others } = splitGroup(url.group, aggregator.groupBy);
  const filter = { search: url.search?.trim() || undefined, group, start };
  const isFiltered = Object.values(filter).some(Boolean);
  const { query, paging } = useSessions(solution, aggregator, { ...filter, sort });
  const selection = useSelection<string>(JSON.stringify(filter));
  const canAct = useHasRole('Editor');
  const { ask, isAsking, prompts } = useSessionActions(solution);
  const closeDrawer = (): void => setUrl({ session: undefined });

  const bulkActions = (total: number): ReactElement =>
    selection.ids.size > 0 ? (
      <SelectionBar summary={`${counted(selection.ids.size, 'session')} selected`} onClear={selection.clear}>
        <ActionButtons
          object="selected"
          onAction={(action) => ask(action, selectedSessions(aggregator, [...selection.ids]), selection.clear)}
        />
      </SelectionBar>
    ) : (
      <SelectionBar summary={counted(total, isFiltered ? 'matching session' : 'session')}>
        <ActionButtons
          object={isFiltered ? 'all that match' : 'all sessions'}
          onAction={(action) => ask(action, matchingSessions(aggregator, filter))}
        />
      </SelectionBar>
    );

  const actions: Column<SessionView> = {
    id: 'actions',
    header: 'Actions',
    align: 'right',
    narrow: true,
    sticky: true,
    cell: (session) => (
      <MoreMenu of={sessionName(session)}>
        <Menu.Item
          icon="brackets-curly"
          label="View data"
          onClick={() => setUrl({ session: session.id }, { push: true })}
        />
        {canAct && (
          <ActionMenuItems object="session" onAction={(action) => ask(action, oneSession(aggregator, session))} />
        )}
      </MoreMenu>
    ),
  };

  const list = ({ items, total }: SessionPage): ReactElement => {
    const columns = sessionColumns(aggregator, items, {
      onGroup: (field, value) => setUrl({ group: withGroupValue(group, field, value) }),
      onStart: (start) => setUrl({ start }),
    });
    return (
      <>
        {canAct && total > 0 && bulkActions(total)}
        {items.length > 0 && (
          <Table
            label="Sessions"
            columns={[
              ...(canAct ? [selectionColumn(selection, items, ({ id }) => id, sessionName)] : []),
              ...columns,
              actions,
            ]}
            rows={items}
            rowId={({ id }) => id}
            sort={sort}
            onSort={(sort) => setUrl({ sort })}
          />
        )}
        {total === 0 &&
          (isFiltered ? (
            <Empty title="No open session matches" />
          ) : (
            <Empty title="No open sessions">An event that reaches this function opens one.</Empty>
          ))}
        <Pager paging={paging} total={total} />
      </>
    );
  };

  return (
    <>
      <Toolbar>
        <SearchInput label="Search groups and ids" value={url.search} onChange={(search) => setUrl({ search })} />
        <GroupFilter fields={aggregator.groupBy} value={group} onChange={(group) => setUrl({ group })} />
        <PeriodFilter
          zone={aggregator.zone}
          value={start}
          example={query.data?.items[0]?.start}
          onChange={(start) => setUrl({ start })}
        />
      </Toolbar>
      {others.length > 0 && (
        <Notice severity="warning" title={`The link's filter on ${others.join(', ')} is not applied`}>
          Here sessions are filtered only by the fields of their group, so the list can have more than you expect.
        </Notice>
      )}
      {prompts}
      <Loaded query={query} what="sessions">
        {list}
      </Loaded>
      {url.session && !isAsking && (
        <SessionDrawer
          solution={solution}
          aggregator={aggregator}
          id={url.session}
          onAction={(action, session) =>
            ask(action, oneSession(aggregator, session), action === 'timeout' ? undefined : closeDrawer)
          }
          onClose={closeDrawer}
        />
      )}
    </>
  );
}
