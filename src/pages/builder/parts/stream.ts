import { COLLECTION, waitingSettings } from '../../../../engine/model/functions/form';
import { choice, choices, FieldControl, labelled, StreamsControl } from '../forms/controls';
import type { Form } from '../forms/form';

import { DESCRIPTION, NAME, settingOf, text } from './common';
import { FILE_SECTION } from './file';

const ZONES = ['UTC', ...Intl.supportedValuesOf('timeZone').filter((zone) => zone !== 'UTC')];
const TIME_MARKS = labelled({ start: ['The start of its interval'], end: ['The end of its interval'] });
const REPEATED_HOURS = labelled({
  order: ['Told by the order of rows', 'Rejected where the order does not tell'],
  earlier: ['The earlier one', 'Summer time, before the clocks go back'],
  later: ['The later one', 'After the clocks have gone back'],
});

/** A year, and time to correct its last month. */
export const KEEP_EVENTS = '400d';

export const STREAM_FORM: Form = [
  {
    settings: [
      NAME,
      DESCRIPTION,
      {
        key: 'from',
        label: 'Input',
        Control: StreamsControl,
        placeholder: 'Events sent to it',
        help: 'Or the results of other streams. An aggregate joins those of several by period.',
      },
      text('keepEvents', 'Keep events for', {
        placeholder: 'None are kept',
        help: 'Kept events can be listed, retracted and recomputed.',
        when: ({ from }) => from === undefined,
      }),
    ],
  },
  {
    title: 'Time',
    help: "An event's time decides which period it counts in.",
    settings: [
      {
        key: 'time.field',
        label: 'Time field',
        Control: FieldControl,
        placeholder: ({ from }) =>
          from === undefined ? "None: arrival, or a sender's time" : 'None: the time of each result',
      },
      {
        key: 'time.zone',
        label: 'Time zone',
        Control: choice(() => ZONES, { open: true }),
        placeholder: 'UTC',
        help: 'For days and months, and times with no offset.',
      },
      text('time.format', 'Time format', {
        placeholder: 'ISO 8601 or epoch',
        help: "Or such as DD.MM.YYYY HH:mm. A spreadsheet's count of days is excel.",
      }),
      {
        key: 'time.writtenIn',
        label: 'Times are written in',
        Control: choice(() => ZONES, { open: true }),
        placeholder: 'The time zone',
        help: 'The zone of times with no offset, if it is another.',
      },
      {
        key: 'time.marks',
        label: 'A time marks',
        Control: choice(TIME_MARKS),
        placeholder: 'The start of its interval',
        help: 'With the end, 00:00 belongs to the day before.',
      },
      {
        key: 'time.repeatedHour',
        label: 'A time that occurs twice is',
        Control: choice(REPEATED_HOURS),
        placeholder: 'Told by the order of rows',
        help: 'For times with no offset, when the clocks go back.',
      },
    ],
  },
  {
    title: 'Late and early events',
    folded: true,
    settings: [
      ...waitingSettings('time.').map(settingOf),
      text('time.maxAhead', 'Furthest ahead', {
        placeholder: '7d',
        help: 'An event further in the future is rejected.',
      }),
    ],
  },
  FILE_SECTION,
  {
    title: 'Advanced',
    folded: true,
    settings: [
      text('retention', 'Keep results for', { placeholder: 'Ever', help: 'Such as 90d. With 0, none are kept.' }),
      {
        key: 'missing',
        label: 'Missing values',
        Control: choices(() => ['-', '?', 'None', 'unknown']),
        help: 'Skipped like empty, NA, N/A and NULL.',
      },
      settingOf({ ...COLLECTION, placeholder: 'default' }),
    ],
  },
];
