import type { Activity } from '../../../engine/model/api/activity';
import { counted } from '../../format/numbers';
import { formatTime } from '../../format/times';

const sessionsOf = ({ aggregators }: Activity): string =>
  counted(
    aggregators.reduce((total, { sessions }) => total + sessions, 0),
    'session'
  );

function describeDefinition({ revision, rolledBackTo, lost = [] }: Activity): string {
  if (revision === 1) {
    return 'Created the solution';
  }
  const change =
    rolledBackTo === undefined
      ? `Changed the definition, to revision ${revision}`
      : `Rolled the definition back to revision ${rolledBackTo}, as revision ${revision}`;
  return lost.length > 0 ? `${change}. This deleted ${lost.join('; ')}` : change;
}

const DESCRIPTIONS: Record<Activity['action'], (activity: Activity) => string> = {
  define: describeDefinition,
  table: ({ subject, count }) =>
    count ? `Uploaded the table ${subject}, with ${counted(count, 'row')}` : `Removed the table ${subject}`,
  resend: ({ subject, count = 0 }) => `Re-sent ${counted(count, 'rejected event')} of ${subject}`,
  pause: ({ subject }) => `Paused the input of ${subject}`,
  resume: ({ subject }) => `Resumed the input of ${subject}`,
  dismiss: ({ subject, count = 0 }) => `Dismissed ${counted(count, 'rejected event')} of ${subject}`,
  redeliver: ({ subject, count = 0 }) => `Sent ${counted(count, 'refused result')} of ${subject} again`,
  discard: ({ subject, count = 0 }) => `Gave up ${counted(count, 'refused result')} of ${subject}`,
  timeout: (activity) => `Set the timeout of ${sessionsOf(activity)} to ${formatTime(activity.timeoutAt ?? '')}`,
  flush: (activity) => `Flushed ${sessionsOf(activity)}`,
  delete: (activity) => `Deleted ${sessionsOf(activity)}`,
  undo: (activity) => `Restored ${sessionsOf(activity)}`,
};

export function describeActivity(activity: Activity): string {
  return DESCRIPTIONS[activity.action](activity);
}
