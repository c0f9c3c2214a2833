import { type AggregateDefinition, CALENDAR_PERIODS } from '../../../../engine/model/definition/aggregate';
import { type Settings, settingsOf } from '../definition/values';
import { choice, ExpressionControl, FieldsControl, toggle } from '../forms/controls';
import { namedSetting } from '../forms/rows';

import { COLLECTION, NAME, number, text, waiting } from './common';
import { byFields, type Kind, RESULT_FIELDS, sentence } from './kind';
import { isFormula, OPERATION_SETTINGS } from './operations';

const at = 'aggregate';

/** One that a formula can name without quotes, such as `sum_distance`. */
function suggestedName(value: Settings): string {
  const parts = isFormula(value) || value.field === undefined ? [value.op] : [value.op, value.field];
  return parts.join('_').replace(/[^\p{L}\p{N}]+/gu, '_');
}

export const AGGREGATE: Kind<AggregateDefinition> = {
  label: 'Aggregate',
  icon: 'calculator-alt',
  about: 'Counts, sums or averages events by group and period.',
  fates: ['open', 'released', 'rejected'],
  form: [
    { settings: [NAME] },
    {
      title: 'Sessions',
      help: 'Each group has a session for each period, which gives one result when it is released.',
      at,
      settings: [
        { key: 'groupBy', label: 'Group by', Control: FieldsControl, placeholder: 'One group' },
        {
          key: 'period',
          label: 'Period',
          Control: choice(() => CALENDAR_PERIODS, { open: true }),
          placeholder: 'None',
          help: 'Choose one, or type a length such as 15m.',
        },
      ],
      warning: ({ period, close }) =>
        period === undefined &&
        Object.keys(settingsOf(close)).length === 0 &&
        'With no period and nothing under Close, a session stays open until someone flushes it.',
    },
    {
      title: 'Values',
      help: 'A value that is added is null in the sessions that are open then. One that is renamed keeps what it holds.',
      at,
      settings: [
        namedSetting({
          key: 'values',
          label: 'Values',
          noun: 'value',
          renamable: true,
          fresh: { op: 'sum' },
          suggest: suggestedName,
          settings: [text('name', 'Name', { placeholder: suggestedName }), ...OPERATION_SETTINGS],
        }),
      ],
    },
    {
      title: 'Close',
      help: 'Other reasons to release a session, whichever comes first.',
      folded: true,
      at,
      settings: [
        text('close.idle', 'Idle for', { placeholder: 'Such as 30m', help: 'The gap since its last event.' }),
        text('close.maxAge', 'Maximum age', { placeholder: 'Such as 1h', help: 'The time since its first event.' }),
        number('close.count', 'Number of events'),
        text('close.at', 'On a schedule', { placeholder: 'Such as 0 6 * * *', help: "Cron, in the stream's zone." }),
        {
          key: 'close.when',
          label: 'When',
          Control: ExpressionControl,
          placeholder: 'Such as units >= 1000 || event.type == "stop"',
          layout: 'wide',
        },
        {
          key: 'close.batchEnd',
          label: 'At the end of each batch',
          Control: toggle(),
          help: 'After a window, this gives one result for each buffer.',
          layout: 'wide',
        },
      ],
    },
    { title: 'Advanced', folded: true, at, settings: [...waiting(), COLLECTION] },
  ],
  fresh: (previous) => ({
    ...(previous?.window?.partitionBy.length && { groupBy: previous.window.partitionBy }),
    ...(previous?.window ? { close: { batchEnd: true } } : { period: 'hour' }),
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
  outputs: ({ groupBy, values }) => [...groupBy, ...Object.keys(values), ...RESULT_FIELDS],
};
