import { css } from '@emotion/css';
import { Badge, Menu, Stack, Text, TextLink } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { AggregatorSummary } from '../../../engine/model/api/sessions';
import { Empty } from '../../components/Empty';
import { MoreMenu } from '../../components/table/MoreMenu';
import { selectionColumn, useSelection } from '../../components/table/selection';
import { SelectionBar } from '../../components/table/SelectionBar';
import { sortRows } from '../../components/table/sorting';
import { type Column, Table } from '../../components/table/Table';
import { Elapsed } from '../../components/Time';
import { useSessionTrends, useStuckAggregators } from '../../data/queries';
import { useHasRole } from '../../data/status';
import { counted, formatCount } from '../../format/numbers';
import { formatDuration } from '../../format/times';
import { matchesSearch } from '../../format/values';
import { href, paths } from '../../navigation/paths';
import { useUrlState } from '../../navigation/useUrlState';
import { ActionButtons, ActionMenuItems } from '../sessions/ActionControls';
import { aggregatorName, refOf, sessionsIn } from '../sessions/aggregators';
import type { Scope } from '../sessions/scope';
import type { Ask } from '../sessions/useSessionActions';

import { COLUMN_TITLES, type ColumnId } from './display';
import { GrafanaLinkItems } from './GrafanaLinkItems';
import { Trend } from './Trend';

interface Props {
  solution: string;
  aggregators: AggregatorSummary[];
  hidden: readonly string[];
  ask: Ask;
}

function allSessionsOf(aggregators: AggregatorSummary[]): Scope {
  return {
    targets: aggregators.map(refOf),
    description: `All open sessions of ${aggregators.map(aggregatorName).join(', ')}.`,
  };
}

/** Above the table, the bar would push the rows from under the pointer as it appears. */
const belowTable = css({ position: 'sticky', bottom: 0 });

/** Rises with the age. */
const ageRank = (createdAt: string | null): number | null => (createdAt === null ? null : -Date.parse(createdAt));

const names = (labels: Record<string, string>, row: AggregatorSummary): boolean =>
  labels.stream === row.stream && labels.function === row.function;

export function AggregatorTable({ solution, aggregators, hidden, ask }: Props): ReactElement {
  const [{ search, sort = '' }, setUrl] = useUrlState<'search' | 'sort'>();
  const canAct = useHasRole('Editor');
  const selection = useSelection<string>();
  const trends = useSessionTrends(solution, !hidden.includes('trend')).data?.series;
  const stuck = useStuckAggregators(solution).data;
  const inspect = (row: AggregatorSummary): string => paths.solution(solution, 'inspect', refOf(row));

  const cells: Record<ColumnId, Omit<Column<AggregatorSummary>, 'id' | 'header'>> = {
    stream: { sortBy: (row) => row.stream, cell: (row) => row.stream },
    function: {
      sortBy: (row) => row.function,
      cell: (row) => (
        <Stack alignItems="baseline" columnGap={1} rowGap={0} wrap="wrap">
          <TextLink href={inspect(row)} inline={false}>
            {row.function}
          </TextLink>
          <Text color="secondary" variant="bodySmall">
            {row.kind}
          </Text>
        </Stack>
      ),
    },
    sessions: { align: 'right', sortBy: (row) => row.sessions, cell: (row) => formatCount(row.sessions) },
    trend: {
      cell: (row) => <Trend series={trends?.find(({ labels }) => names(labels, row))} />,
    },
    oldest: {
      align: 'right',
      sortBy: (row) => ageRank(row.oldestCreatedAt),
      cell: (row) => (
        <Stack alignItems="center" justifyContent="flex-end">
          {stuck?.some((labels) => names(labels, row)) && (
            <Badge
              color="red"
              text="Stuck"
              tooltip="A session is past the healthy age, and has no reason to be open."
            />
          )}
          <Elapsed since={row.oldestCreatedAt} />
        </Stack>
      ),
    },
    healthy: {
      align: 'right',
      sortBy: (row) => row.healthyAgeMs,
      cell: ({ healthyAgeMs }) => (healthyAgeMs === null ? 'Any' : formatDuration(healthyAgeMs)),
    },
    newest: {
      align: 'right',
      sortBy: (row) => ageRank(row.newestCreatedAt),
      cell: (row) => <Elapsed since={row.newestCreatedAt} />,
    },
    actions: {
      align: 'right',
      narrow: true,
      sticky: true,
      cell: (row) => (
        <MoreMenu of={aggregatorName(row)}>
          <Menu.Item icon="eye" label="View sessions" url={href(inspect(row))} />
          {canAct && (
            <>
              <ActionMenuItems
                object="all sessions"
                disabled={row.sessions === 0}
                onAction={(action) => ask(action, allSessionsOf([row]))}
              />
              <Menu.Divider />
              <GrafanaLinkItems solution={solution} aggregator={row} />
            </>
          )}
        </MoreMenu>
      ),
    },
  };
  const columns = (Object.keys(COLUMN_TITLES) as ColumnId[]).map((id) => ({
    id,
    header: COLUMN_TITLES[id],
    ...cells[id],
  }));
  const shown = columns.filter(({ id }) => !hidden.includes(id));

  const found = aggregators.filter((row) => matchesSearch(search, row.stream, row.function));
  if (found.length === 0) {
    return <Empty title="No stream or function matches the search" />;
  }
  // A row that the search hides is not acted on, even if it was selected.
  const selected = found.filter((row) => selection.ids.has(aggregatorName(row)));

  return (
    <>
      <Table
        label="Aggregators"
        columns={canAct ? [selectionColumn(selection, found, aggregatorName, aggregatorName), ...shown] : shown}
        rows={sortRows(found, columns, sort)}
        rowId={aggregatorName}
        sort={sort}
        onSort={(sort) => setUrl({ sort })}
      />
      {sessionsIn(selected) > 0 && (
        <div className={belowTable}>
          <SelectionBar
            summary={`${counted(selected.length, 'row')} selected, with ${counted(sessionsIn(selected), 'session')}`}
            onClear={selection.clear}
          >
            <ActionButtons
              object="all sessions"
              onAction={(action) => ask(action, allSessionsOf(selected), selection.clear)}
            />
          </SelectionBar>
        </div>
      )}
    </>
  );
}
