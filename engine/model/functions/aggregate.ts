import { CALENDAR_PERIODS, aggregateSchema } from '../definition/aggregate';

import { COLLECTION, type SettingSpec, byFields, sentence, waitingSettings } from './form';
import { kind } from './kind';

const CLOSE: readonly SettingSpec[] = [
  {
    key: 'close.idle',
    label: 'Idle for',
    control: 'text',
    placeholder: 'Such as 30m',
    help: 'The gap since its last event.',
  },
  {
    key: 'close.maxAge',
    label: 'Maximum age',
    control: 'text',
    placeholder: 'Such as 1h',
    help: 'The time since its first event.',
  },
  { key: 'close.count', label: 'Number of events', control: 'number' },
  {
    key: 'close.at',
    label: 'On a schedule',
    control: 'text',
    placeholder: 'Such as 0 6 * * *',
    help: "Cron, in the stream's zone.",
  },
  {
    key: 'close.when',
    label: 'When',
    control: 'expression',
    placeholder: 'Such as units >= 1000 || event.type == "stop"',
    wide: true,
  },
  {
    key: 'close.batchEnd',
    label: 'At the end of each batch',
    control: 'toggle',
    help: 'After a window, this gives one result for each buffer.',
    wide: true,
  },
];

export const AGGREGATE = kind({
  schema: aggregateSchema,
  traits: ({ groupBy, period, values, close, collection }) => ({
    keyFields: groupBy,
    holdsSessions: true,
    results: { values, otherFields: [], isOpen: false },
    period,
    closesWithBatch: close.batchEnd ?? false,
    closesByTime: close.count === undefined && close.when === undefined && !close.batchEnd,
    collection,
  }),
  label: 'Aggregate',
  icon: 'calculator-alt',
  about: 'Counts, sums or averages events by group and period.',
  fates: ['open', 'released', 'rejected'],
  form: [
    {
      title: 'Sessions',
      help: 'Each group has a session for each period, which gives one result when it is released.',
      settings: [
        { key: 'groupBy', label: 'Group by', control: 'fields', placeholder: 'One group' },
        {
          key: 'period',
          label: 'Period',
          control: { options: CALENDAR_PERIODS, open: true },
          placeholder: 'None',
          help: 'Choose one, or type a length such as 15m.',
        },
      ],
      warning: ({ period, close }) =>
        period === undefined &&
        Object.keys(close ?? {}).length === 0 &&
        'With no period and nothing under Close, a session stays open until someone flushes it.',
    },
    {
      title: 'Values',
      help: 'A value that is added is null in the sessions that are open then. One that is renamed keeps what it holds.',
      settings: [{ key: 'values', label: 'Values', control: 'values' }],
    },
    {
      title: 'Close',
      help: 'Other reasons to release a session, whichever comes first.',
      folded: true,
      settings: CLOSE,
    },
    { title: 'Advanced', folded: true, settings: [...waitingSettings(), COLLECTION] },
  ],
  fresh: (previous) => ({
    ...(previous?.releasesBatches && previous.keyFields.length > 0 && { groupBy: previous.keyFields }),
    ...(previous?.releasesBatches ? { close: { batchEnd: true } } : { period: 'hour' }),
    values: { count: { op: 'count' } },
  }),
  summary: ({ groupBy, period, close, values }) =>
    [
      sentence(
        byFields(groupBy),
        period && `each ${period}`,
        close.batchEnd && 'each batch',
        close.idle !== undefined && `until idle for ${close.idle}`,
        close.maxAge !== undefined && `for at most ${close.maxAge}`,
        close.count !== undefined && `up to ${close.count} events`,
        close.at && `at ${close.at}`,
        close.when && `until ${close.when}`
      ),
      Object.keys(values).join(', '),
    ]
      .filter(Boolean)
      .join(': '),
});
