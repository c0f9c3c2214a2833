import type { Activity } from '../../model/api/activity';
import type { Frame } from '../../model/query/frames';
import { type Filter, takesAll } from '../../model/query/parts';
import type { Query } from '../../model/query/query';
import { Top } from '../../values/top';
import { type AdHocFilters, labelTestOf } from '../ad-hoc';
import { chooser } from '../filters';
import { cutNotices, tableFrames, textColumn, timeColumn } from '../frames/table';
import { counted } from '../refusals';
import type { QueryContext } from '../view';

const MAX_ANNOTATIONS = 1000;

const TITLES: Record<Activity['action'], string> = {
  define: 'Saved the definition',
  table: 'Changed a table',
  pause: 'Paused a stream',
  resume: 'Resumed a stream',
  resend: 'Re-sent rejected events',
  dismiss: 'Dismissed rejected events',
  redeliver: 'Sent refused results again',
  discard: 'Gave up refused results',
  fill: 'Filled a topology',
  retract: 'Retracted events',
  restore: 'Restored events',
  recompute: 'Recomputed results',
  undo: 'Brought back deleted sessions',
  timeout: 'Edited the timeout of sessions',
  flush: 'Flushed sessions',
  delete: 'Deleted sessions',
};

interface Entry {
  solution: string;
  atMs: number;
  activity: Activity;
}

export async function annotations(
  query: Query<'annotations'>,
  { engine, pacer, from, to }: QueryContext,
  adHoc: AdHocFilters
): Promise<Frame[]> {
  const concerns = concernTest(query, adHoc.take(['stream', 'function']));
  const passes = labelTestOf(adHoc.take(['solution']));
  const solutions = engine.solutionNames().filter(chooser(query.solutions));
  const newest = new Top<Entry>(MAX_ANNOTATIONS, (one, other) => other.atMs - one.atMs);
  for (const solution of solutions.filter((solution) => passes({ solution }))) {
    await pacer.eachInBlocks(engine.solution(solution).activity(from, to), (activity) => {
      if (concerns(activity)) {
        newest.offer({ solution, atMs: Date.parse(activity.at), activity });
      }
    });
  }
  const entries = newest.items();
  const fields = [
    timeColumn(
      'time',
      entries.map(({ atMs }) => atMs)
    ),
    textColumn(
      'title',
      entries.map(({ activity }) => TITLES[activity.action])
    ),
    textColumn('text', entries.map(describe).map(escapeHtml)),
    textColumn(
      'tags',
      entries.map(({ solution, activity }) => `${solution},${activity.action}`)
    ),
  ];
  return tableFrames('annotations', fields, cutNotices('newest', entries.length, newest.total, 'actions'));
}

/** A change to the definition or a table concerns all of a solution's streams. */
function concernTest(
  { actions, streams, functions }: Query<'annotations'>,
  filters: readonly Filter[]
): (activity: Activity) => boolean {
  const takesAction = chooser(actions);
  const passes = labelTestOf([
    { field: 'stream', values: streams, exclude: false },
    { field: 'function', values: functions, exclude: false },
    ...filters,
  ]);
  const takesEvery = takesAll(streams) && takesAll(functions) && filters.length === 0;
  return ({ action, aggregators, subject = '' }) => {
    if (action === 'define' || action === 'table' || takesEvery) {
      return takesAction(action);
    }
    const touchesChosen = aggregators.some((each) => passes({ stream: each.stream, function: each.function }));
    // The subject of all but a fill begins with a stream.
    const namesChosen = action !== 'fill' && passes({ stream: subject.replace(/[\s/].*/, '') });
    return takesAction(action) && (subject === '' ? touchesChosen : namesChosen);
  };
}

function describe({ solution, activity }: Entry): string {
  const { actor, aggregators, revision, subject, timeoutAt } = activity;
  const details = [
    ...aggregators.map((each) => `${counted(each.sessions)} in ${each.stream} / ${each.function}`),
    revision && `revision ${revision}`,
    timeoutAt && `until ${timeoutAt}`,
    subject,
  ].filter(Boolean);
  return `${actor} in ${solution}${details.length > 0 ? `: ${details.join(', ')}` : ''}`;
}

/** Grafana renders an annotation's text as HTML. */
function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
