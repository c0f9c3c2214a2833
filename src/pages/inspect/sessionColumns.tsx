import type { AggregatorSummary, SessionView } from '../../../engine/model/api/sessions';
import { Filterable } from '../../components/filters/Filterable';
import { groupColumns } from '../../components/filters/groupColumns';
import { fieldColumns } from '../../components/table/fieldColumns';
import type { Column } from '../../components/table/Table';
import { Elapsed, Timestamp } from '../../components/Time';
import { Value } from '../../components/Value';
import { formatCount } from '../../format/numbers';

import { EventCount, Progress, Timeout } from './SessionState';

interface Filters {
  onGroup: (field: string, value: unknown) => void;
  onStart: (start: string) => void;
}

type SessionColumn = Column<SessionView>;

/** A sortable column's id is the engine's name for that order. */
export function sessionColumns(
  aggregator: AggregatorSummary,
  sessions: SessionView[],
  { onGroup, onStart }: Filters
): SessionColumn[] {
  const { groupBy, kind, period, every, zone } = aggregator;
  const groups = groupColumns<SessionView>(groupBy, ({ group }) => group, onGroup).map(
    (column, index): SessionColumn => (index === 0 ? { ...column, id: 'group', sortBy: 'engine' } : column)
  );
  const values = fieldColumns(sessions, ({ values }) => values).map((column): SessionColumn => ({
    ...column,
    sortBy: 'engine',
  }));
  const data: SessionColumn = {
    id: 'data',
    header: 'Data',
    cell: ({ script }) => <Value value={script?.data} width={320} />,
  };
  const count: SessionColumn =
    kind === 'window'
      ? {
          id: 'count',
          header: 'Progress',
          sortBy: 'engine',
          unbroken: true,
          cell: (session) => <Progress session={session} />,
        }
      : {
          id: 'count',
          header: 'Events',
          sortBy: 'engine',
          align: 'right',
          cell: (session) => <EventCount session={session} />,
        };
  const inPeriod: SessionColumn = {
    id: 'inPeriod',
    header: 'Events in the period',
    align: 'right',
    cell: ({ slidingPeriod }) => slidingPeriod && formatCount(slidingPeriod.count),
  };

  return [
    ...groups,
    {
      id: 'start',
      header: `${every ? 'Step' : period === null ? 'Start' : 'Period'} (${zone})`,
      sortBy: 'engine',
      cell: ({ start }) => (
        <Filterable by="period" onFilter={() => onStart(start)}>
          <Timestamp time={start} zone={zone} />
        </Filterable>
      ),
    },
    ...(kind === 'script' ? [data] : values),
    count,
    ...(every ? [inPeriod] : []),
    {
      id: 'createdAt',
      header: 'Created',
      sortBy: 'engine',
      align: 'right',
      unbroken: true,
      cell: ({ createdAt }) => (
        <>
          <Elapsed since={createdAt} /> ago
        </>
      ),
    },
    {
      id: 'timeoutAt',
      header: 'Timeout',
      sortBy: 'engine',
      unbroken: true,
      cell: (session) => <Timeout session={session} />,
    },
  ];
}
