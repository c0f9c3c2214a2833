import { type HistoryDefinition, historyRetentionsOf } from '../../../model/definition/topology';
import { DAY_MS, durationMs, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../../model/duration';
import type { SteadyClock } from '../../../partition/steady-clock';
import type { LedgerId, Write } from '../../../store/store';
import type { Topology } from '../../../topology/topology';

export const HISTORY_PREFIX = 'history/';

/** Each divides the next, so a step is made of whole finer ones. They are aligned to the epoch. */
const STEPS = [
  [0, 'retention'],
  [10 * SECOND_MS, 'retention'],
  [MINUTE_MS, 'retention'],
  [10 * MINUTE_MS, 'retention'],
  [HOUR_MS, 'hourly'],
  [6 * HOUR_MS, 'hourly'],
  [DAY_MS, 'daily'],
] as const;

/** A shortcut over fewer samples than this would save less than it costs. */
const LEAST_SAMPLES_PER_SHORTCUT = 4;

/**
 * One level's history at one resolution. A block of it sums up a run of samples. In its head, `atMs` and `last` are the
 * steady times of the first and the last of them, `fromMs` and `toMs` their dates, and `count` how many they are.
 */
export interface Tier {
  ledger: LedgerId;
  /** 0 for the samples themselves. */
  stepMs: number;
  /** The setting that says for how long it is kept. */
  setting: keyof HistoryDefinition;
  retentionMs: number;
  /** It is kept no longer than the finer tiers, and only makes wide queries quick. */
  isShortcut: boolean;
}

/** The finest comes first. */
export function tiersOf({ stateId, definition: { history } }: Topology, level: { id: string }): Tier[] {
  const retentions = historyRetentionsOf(history);
  const tiers: Tier[] = [];
  for (const [stepMs, setting] of STEPS) {
    const finerMs = tiers.at(-1)?.retentionMs ?? 0;
    const retentionMs = Math.max(finerMs, retentions[setting]);
    const isShortcut = retentionMs === finerMs;
    const pays = stepMs >= LEAST_SAMPLES_PER_SHORTCUT * durationMs(history.interval) && 2 * stepMs <= retentionMs;
    if (pays || !isShortcut) {
      const name = `${HISTORY_PREFIX}${level.id}${stepMs === 0 ? '' : `/${stepMs}`}`;
      tiers.push({ ledger: { owner: stateId, name }, stepMs, setting, retentionMs, isShortcut });
    }
  }
  return tiers;
}

/** Drops what has expired, unless a tier that would keep it has yet to take it. `ends` is from `Store.ledgers`. */
export function trimsOf(tiers: readonly Tier[], ends: ReadonlyMap<string, number>, steady: SteadyClock): Write[] {
  return tiers.map(({ ledger, retentionMs, isShortcut }) => {
    const heirs = isShortcut ? [] : tiers.filter((tier) => !tier.isShortcut && tier.retentionMs > retentionMs);
    const taken = heirs.slice(0, 1).map((heir) => ends.get(heir.ledger.name) ?? 0);
    return { type: 'trimLedger', ledger, upTo: Math.min(steady.expiredUpTo(retentionMs), ...taken) };
  });
}
