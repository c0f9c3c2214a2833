import type { SpanRules } from '../periods/span-rules';
import type { SlotStates } from '../state/slot-states';

import { Intake, type Session } from './table/session';
import type { SessionTable } from './table/session-table';

/** The open sessions of its group that would have taken this one's events, or that it overlaps, with no start between. */
export function rivalsOf<States extends SlotStates>(
  table: SessionTable<States>,
  rules: SpanRules,
  { slot, firstMs, firstNanos, lastMs, lastNanos, first, last, hasStart }: Session
): Array<Session<States>> {
  const key = table.rows.keyAt(slot);
  const near = [...table.groups.around(key, firstMs, firstNanos), ...table.groups.around(key, lastMs, lastNanos)];
  return [...new Set(near)]
    .filter((other) => other !== slot)
    .map((other) => table.at(other))
    .filter((other) => !(hasStart && other.first <= first) && !(other.hasStart && first <= other.first))
    .filter(
      (other) =>
        (other.first <= last && first <= other.last) || rules.fits(other, firstMs, firstNanos, lastMs, lastNanos)
    );
}

/** The session leaves the index while its rivals are sought, or it would hide the one before it. */
export function takeEventsUnlessRivalled(table: SessionTable, rules: SpanRules, session: Session): void {
  table.reindex(session.slot, Intake.none, session.pinnedMs);
  if (rivalsOf(table, rules, session).length === 0) {
    table.reindex(session.slot, Intake.byTime, session.pinnedMs);
  }
}
