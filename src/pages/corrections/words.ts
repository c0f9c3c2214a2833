import type { ChangeTotals, CorrectionJob, CorrectionKind } from '../../../engine/model/api/corrections';
import { counted, formatCount } from '../../format/numbers';
import { formatTime } from '../../format/times';

export const WORDS: Record<CorrectionKind, Record<'verb' | 'noun' | 'doing' | 'done', string>> = {
  retract: { verb: 'Retract', noun: 'retraction', doing: 'Retracting events of', done: 'Retracted' },
  restore: { verb: 'Restore', noun: 'restoration', doing: 'Restoring events of', done: 'Restored' },
  recompute: { verb: 'Recompute', noun: 'recomputation', doing: 'Recomputing', done: 'Recomputed' },
};

/** Such as "2 results changed, 1 withdrawn"; empty if nothing changes. */
export function totalsText({ changed, new: added, withdrawn, sessions, leaves = 0 }: ChangeTotals): string {
  const results = Object.entries({ changed, added, withdrawn })
    .filter(([, count]) => count > 0)
    .map(([what, count], index) => `${index === 0 ? counted(count, 'result') : formatCount(count)} ${what}`);
  return [
    ...results,
    ...(sessions > 0 ? [`${counted(sessions, 'open session')} changed`] : []),
    ...(leaves > 0 ? [`${formatCount(leaves)} ${leaves === 1 ? 'leaf' : 'leaves'} changed`] : []),
  ].join(', ');
}

export function periodsText({ from, to }: Pick<CorrectionJob, 'from' | 'to'>, zone: string): string {
  const bounds = [from && `from ${formatTime(from, zone)}`, to && `until ${formatTime(to, zone)}`].filter(Boolean);
  return bounds.length === 0 ? 'all that is kept' : `the periods ${bounds.join(' ')} (${zone})`;
}
