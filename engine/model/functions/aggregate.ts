import { CALENDAR_PERIODS, STEP_NAMES, aggregateSchema, isCalendarPeriod } from '../definition/aggregate';
import { traitsOf } from '../definition/operations';

import {
  ALERT_AFTER,
  ALIGN,
  COLLECTION,
  type SettingSpec,
  type Written,
  byFields,
  sentence,
  waitingSettings,
} from './form';
import { kind } from './kind';

// A setting that is written stays in view when it no longer fits, so that it is refused and not dropped unseen.
const PERIODS: readonly SettingSpec[] = [
  {
    key: 'every',
    label: 'Slide every',
    control: { options: STEP_NAMES, open: true },
    placeholder: 'Periods do not overlap',
    help: 'With a period of 5m, 10s gives the last five minutes every ten seconds.',
  },
  {
    key: 'fill.for',
    label: 'Fill for',
    control: 'text',
    placeholder: 'Such as 1h',
    help: 'A silent group still gets results for this long, and a level holds for this long.',
  },
  {
    key: 'offset',
    label: 'Offset',
    control: 'text',
    placeholder: 'Such as 6h',
    help: "Shifts the bounds on the zone's clocks, for gas days and shifts.",
  },
  {
    key: 'anchor',
    label: 'Anchor',
    control: 'field',
    placeholder: 'None',
    help: "A field with a date, such as a contract's start. Each group's periods start on that day and time.",
    when: ({ anchor, period, every }) => anchor !== undefined || (period !== undefined && every === undefined),
  },
  {
    ...ALIGN,
    when: ({ align, period, every }) =>
      align !== undefined || (period !== undefined && !isCalendarPeriod(String(every ?? period))),
  },
];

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
    key: 'close.before',
    label: 'Before',
    control: 'expression',
    placeholder: 'Such as type == "start"',
    help: 'An event that passes it begins the next session.',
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

const EXPOSE: SettingSpec = {
  key: 'expose',
  label: 'Expose to Prometheus',
  control: 'toggle',
  help: "A scrape of the solution gets the values of each group's open session.",
  wide: true,
};

export const AGGREGATE = kind({
  schema: aggregateSchema,
  traits: ({ groupBy, period, every, align, offset, anchor, values, close, collection }) => ({
    keyFields: groupBy,
    holdsSessions: true,
    results: { values, otherFields: [], isOpen: false },
    period,
    every,
    bounds: { align, offset, anchor },
    closesWithBatch: close.batchEnd ?? false,
    closesByTime:
      close.count === undefined && close.when === undefined && close.before === undefined && !close.batchEnd,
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
      warning: ({ values, fill }) =>
        fill === undefined &&
        Object.values(values ?? {}).some(({ op }: Written) => traitsOf(op).needsFill) &&
        'A level needs "Fill for", below: the longest that it holds without a new reading.',
    },
    { title: 'Sliding, filled and shifted periods', folded: true, settings: PERIODS },
    {
      title: 'Close',
      help: 'Other reasons to release a session, whichever comes first.',
      folded: true,
      settings: CLOSE,
    },
    { title: 'Advanced', folded: true, settings: [...waitingSettings(), ALERT_AFTER, COLLECTION, EXPOSE] },
  ],
  fresh: (previous) => ({
    ...(previous?.releasesBatches && previous.keyFields.length > 0 && { groupBy: previous.keyFields }),
    ...(previous?.releasesBatches ? { close: { batchEnd: true } } : { period: 'hour' }),
    values: { count: { op: 'count' } },
  }),
  summary: ({ groupBy, period, every, offset, anchor, fill, close, values }) =>
    [
      sentence(
        byFields(groupBy),
        period && (every ? `the last ${period} every ${every}` : `each ${period}`),
        anchor && `from ${anchor}`,
        offset !== undefined && `shifted by ${offset}`,
        fill && `filled for ${fill.for}`,
        close.batchEnd && 'each batch',
        close.idle !== undefined && `until idle for ${close.idle}`,
        close.maxAge !== undefined && `for at most ${close.maxAge}`,
        close.count !== undefined && `up to ${close.count} events`,
        close.at && `at ${close.at}`,
        close.when && `until ${close.when}`,
        close.before && `anew at ${close.before}`
      ),
      Object.keys(values).join(', '),
    ]
      .filter(Boolean)
      .join(': '),
});
