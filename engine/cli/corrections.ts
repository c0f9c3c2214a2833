import type { ChangeTotals, CorrectionJob, CorrectionPlan, ResultChange } from '../model/api/corrections';
import { stringifyJson } from '../values/json';

import { counted } from './terminal';

const VERBS = {
  retract: { planned: 'Would retract', done: 'Retracted' },
  restore: { planned: 'Would restore', done: 'Restored' },
  recompute: { planned: 'Would recompute', done: 'Recomputed' },
} as const;

/** Such as `2024-03-10 05:00`, or only the date at midnight. */
function localTime(timestamp: string, timeZone: string): string {
  return new Date(timestamp).toLocaleString('sv-SE', { timeZone }).replace(/( 00:00)?:00$/, '');
}

function describeSpan({ from, to, zone, widened }: CorrectionPlan | CorrectionJob): string {
  const bounds = [from && `from ${localTime(from, zone)}`, to && `to ${localTime(to, zone)}`].filter(Boolean);
  const span = bounds.length > 0 ? `, ${bounds.join(' ')} (${zone})` : ', in all that is kept';
  return widened ? `${span}, widened to whole periods` : span;
}

function describeFields(fields: Record<string, unknown> | null): string {
  return Object.entries(fields ?? {})
    .map(([name, value]) => `${name} ${stringifyJson(value)}`)
    .join(', ');
}

function describeValues({ before, after }: ResultChange): string {
  if (!before || !after) {
    return describeFields(before ?? after);
  }
  return Object.keys({ ...before, ...after })
    .map((name) => [name, stringifyJson(before[name] ?? null), stringifyJson(after[name] ?? null)])
    .flatMap(([name, was, is]) => (was === is ? [] : `${name} ${was} -> ${is}`))
    .join(', ');
}

function describeChange(change: ResultChange, zone: string): string {
  const place = change.open ? `${change.stream}/${change.function} (open)` : change.stream;
  const values = describeValues(change) || 'the same values, from other events';
  const subject = [place, localTime(change.start, zone), describeFields(change.group)].filter(Boolean).join('  ');
  return `  ${change.change.padEnd(9)}  ${subject}:  ${values}`;
}

function countOf({ changed, new: added, withdrawn, sessions }: ChangeTotals): number {
  return changed + added + withdrawn + sessions;
}

function describeTotals(totals: ChangeTotals): string {
  const [added, withdrawn] = [totals.new, totals.withdrawn].map((count) => count.toLocaleString('en-US'));
  return countOf(totals) === 0
    ? 'No result changes.'
    : `${counted(totals.changed, 'result')} changed, ${added} new, ${withdrawn} withdrawn; ` +
        `${counted(totals.sessions, 'open session')} changed.`;
}

function describeLeaves({ leaves = 0 }: ChangeTotals): string[] {
  return leaves > 0 ? [`${leaves.toLocaleString('en-US')} ${leaves === 1 ? 'leaf' : 'leaves'} changed.`] : [];
}

function describeSubject(solution: string, verb: string, subject: CorrectionPlan | CorrectionJob): string {
  return `${verb} ${counted(subject.events, 'event')} of ${solution}/${subject.stream}${describeSpan(subject)}.`;
}

export function describePlan(solution: string, plan: CorrectionPlan): string[] {
  const { kind, changes, totals, notes, zone } = plan;
  const unlisted = countOf(totals) - changes.length;
  return [
    describeSubject(solution, VERBS[kind].planned, plan),
    ...changes.map((change) => describeChange(change, zone)),
    ...(unlisted > 0 ? [`  and ${unlisted.toLocaleString('en-US')} more, which --limit lists`] : []),
    describeTotals(totals),
    ...describeLeaves(totals),
    ...notes,
    'This is a plan. Add --apply to carry it out.',
  ];
}

export function describeJob(solution: string, job: CorrectionJob): string[] {
  return job.state === 'done' || job.progress > 0
    ? [
        describeSubject(solution, VERBS[job.kind].done, job),
        describeTotals(job.totals),
        ...describeLeaves(job.totals),
        ...job.notes,
      ]
    : [];
}
