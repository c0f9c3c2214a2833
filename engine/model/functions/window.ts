import {
  UNIT_NANOS,
  WINDOW_SETTINGS,
  WINDOW_UNITS,
  type WindowDefinition,
  type WindowType,
  windowSchema,
} from '../definition/window';

import { ALERT_AFTER, ALIGN, COLLECTION, type Written, byFields, sentence, waitingSettings } from './form';
import { kind } from './kind';

const TYPES: ReadonlyArray<{ value: WindowType; label: string; description: string }> = [
  { value: 'time', label: 'Time', description: 'Releases every Size × Unit' },
  { value: 'count', label: 'Count', description: 'Releases at Size events' },
  { value: 'countWithDelay', label: 'Count with delay', description: 'Releases Delay Size × Unit after that' },
];

function takes(key: string): (window: Written) => boolean {
  return ({ type }) => WINDOW_SETTINGS[type as WindowType].includes(key);
}

/** A time window's length, if that is whole milliseconds. */
export function windowPeriodOf({
  type,
  size,
  unit,
}: Pick<WindowDefinition, 'type' | 'size' | 'unit'>): string | undefined {
  const lengthMs = type === 'time' && unit ? (size * Number(UNIT_NANOS[unit])) / 1e6 : 0;
  return lengthMs >= 1 && Number.isInteger(lengthMs) ? `${lengthMs}ms` : undefined;
}

function amount(count: number, plural: string): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? plural.slice(0, -1) : plural}`;
}

export const WINDOW = kind({
  schema: windowSchema,
  traits: (window, isLast) => ({
    keyFields: window.partitionBy,
    holdsSessions: true,
    results: isLast ? { values: {}, otherFields: ['events'], isOpen: false } : undefined,
    period: windowPeriodOf(window),
    bounds: { align: window.align },
    releasesBatches: true,
    collection: window.collection,
  }),
  label: 'Window',
  icon: 'window-grid',
  about: 'Buffers whole events, and releases each buffer as one batch.',
  fates: ['open', 'released', 'rejected'],
  form: [
    { title: 'General', settings: [COLLECTION] },
    {
      title: 'Window',
      settings: [
        { key: 'type', label: 'Type', control: { options: TYPES, clearable: false } },
        {
          key: 'unit',
          label: 'Unit',
          control: { options: WINDOW_UNITS, clearable: false },
          required: true,
          when: takes('unit'),
        },
        {
          key: 'size',
          label: 'Size',
          control: 'number',
          required: true,
          help: 'A length in a time window, otherwise a number of events.',
        },
        {
          key: 'delaySize',
          label: 'Delay Size',
          control: 'number',
          required: true,
          help: 'How long a full buffer waits.',
          when: takes('delaySize'),
        },
        { ...ALIGN, when: takes('align') },
      ],
    },
    {
      title: 'Partition',
      help: 'One buffer for each identifier.',
      switched: true,
      settings: [{ key: 'partitionBy', label: 'Partition By', control: 'fields', required: true }],
    },
    {
      title: 'Distinct',
      help: 'Within a buffer, an event that repeats the attribute is ignored.',
      switched: true,
      settings: [{ key: 'distinctBy', label: 'Distinct Attribute', control: 'field', required: true }],
      warning: ({ type, size }) =>
        type !== 'time' &&
        `A buffer waits for ${size ?? 'Size'} unique events. If the attribute has fewer values, it waits for ever, until someone flushes it or gives it a timeout.`,
    },
    { title: 'Late events', folded: true, settings: waitingSettings('', takes('grace')) },
    { title: 'Alerting', folded: true, settings: [ALERT_AFTER] },
  ],
  fresh: () => ({ type: 'time', size: 1, unit: 'minutes' }),
  summary: ({ type, size, unit = 'seconds', delaySize, partitionBy, distinctBy }) =>
    sentence(
      `every ${amount(size, type === 'time' ? unit : 'events')}`,
      delaySize !== undefined && `${amount(delaySize, unit)} later`,
      byFields(partitionBy),
      distinctBy && `distinct in ${distinctBy}`
    ),
});
