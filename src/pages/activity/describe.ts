import type { Activity, Mending, TouchedSessions } from '../../../engine/model/api/activity';
import { stringifyJson } from '../../data/json';
import { counted, formatCount } from '../../format/numbers';
import { formatTime, zoneName } from '../../format/times';
import { groupText, shorten } from '../../format/values';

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

function describeCorrection(verb: string): (activity: Activity) => string {
  return ({ subject, count = 0, correction }) => {
    const { from, to, totals, where, reason, unfinished } = correction ?? {};
    const results = totals ? totals.changed + totals.new + totals.withdrawn : 0;
    return [
      `${verb} ${counted(count, 'event')} of ${subject}`,
      where && ` where ${shorten(where)}`,
      from && ` from ${formatTime(from)}`,
      to && ` to ${formatTime(to)}`,
      `, which revised ${counted(results, 'result')}`,
      unfinished && ', and did not finish',
      reason && `. Reason: ${reason}`,
    ]
      .filter(Boolean)
      .join('');
  };
}

const DESCRIPTIONS: Record<Activity['action'], (activity: Activity) => string> = {
  define: describeDefinition,
  table: ({ subject, count }) =>
    count ? `Uploaded the table ${subject}, with ${counted(count, 'row')}` : `Removed the table ${subject}`,
  resend: ({ subject, count = 0, mended }) =>
    `Re-sent ${counted(count, 'rejected event')} of ${subject}${mended ? ', after mending it' : ''}`,
  pause: ({ subject }) => `Paused the input of ${subject}`,
  resume: ({ subject }) => `Resumed the input of ${subject}`,
  dismiss: ({ subject, count = 0 }) => `Dismissed ${counted(count, 'rejected event')} of ${subject}`,
  redeliver: ({ subject, count = 0 }) => `Sent ${counted(count, 'refused result')} of ${subject} again`,
  discard: ({ subject, count = 0 }) => `Gave up ${counted(count, 'refused result')} of ${subject}`,
  timeout: (activity) => `Set the timeout of ${sessionsOf(activity)} to ${formatTime(activity.timeoutAt ?? '')}`,
  flush: (activity) => `Flushed ${sessionsOf(activity)}`,
  delete: (activity) => `Deleted ${sessionsOf(activity)}`,
  fill: ({ subject, count = 0 }) => `Filled the topology ${subject} with ${counted(count, 'result')}`,
  retract: describeCorrection('Retracted'),
  restore: describeCorrection('Restored'),
  recompute: describeCorrection('Recomputed'),
  undo: (activity) => `Restored ${sessionsOf(activity)}`,
};

export function describeActivity(activity: Activity): string {
  return DESCRIPTIONS[activity.action](activity);
}

const andMore = (count = 0): string[] => (count > 0 ? [`and ${formatCount(count)} more`] : []);

/** Undefined if all sessions were meant, or if the ids of those that are named say no more. */
export function describeFilters({ filters = [], moreFilters, zone }: TouchedSessions): string | undefined {
  if (filters.every(({ ids, group, start, search }) => ids !== undefined && !(group ?? start ?? search))) {
    return undefined;
  }
  const texts = filters.map(({ ids, group, start, search, empty }) =>
    [
      ids && counted(ids, 'listed session'),
      group && groupText(group),
      start && `starting ${formatTime(start, zone)}`,
      search && `containing "${shorten(search)}"`,
      empty && 'with no events',
    ]
      .filter(Boolean)
      .join(', ')
  );
  return `Filter: ${[texts.join('; or '), ...andMore(moreFilters)].join('; ')}`;
}

/** A line for each session that is named, with times in the stream's zone. */
export function describeSessions({ named = [], sessions, zone }: TouchedSessions): string[] {
  const lines = named.map(({ group, start, end }) =>
    [groupText(group), `${formatTime(start, zone)} to ${formatTime(end, zone)} (${zoneName(zone)})`]
      .filter(Boolean)
      .join(' · ')
  );
  return lines.length > 0 ? [...lines, ...andMore(sessions - lines.length)] : [];
}

/** Values are JSON, since a mend often only turns text into a number. */
export function describeMending({ unreadable, changes, moreChanges }: Mending): string[] {
  const shown = (value: unknown): string => (value === undefined ? '(absent)' : stringifyJson(value));
  return [
    ...(unreadable === undefined ? [] : [`Sent as: ${unreadable}`]),
    ...changes.map(({ field, from, to }) => `${field}: ${shown(from)} → ${shown(to)}`),
    ...andMore(moreChanges),
  ];
}
