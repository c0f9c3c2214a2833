import type { Neighbours } from './group-index';
import type { Session } from './session';
import type { SessionTable } from './session-table';
import type { SpanRules } from '../periods/span-rules';

export interface Placement<State> {
  session: Session<State>;
  /** A later session that the event joins to the first. */
  bridged?: Session<State>;
  /** It fits no session by time, and goes to a pinned one. */
  leftover?: true;
}

/** Where an event belongs, or undefined if it opens a session. Nothing changes. */
export function placementOf<State>(
  table: SessionTable<State>,
  rules: SpanRules,
  key: string,
  time: bigint
): Placement<State> | undefined {
  const [before, after] = table.byTime.around(key, time);
  const fitting = after && rules.fits(after, time, time) ? after : undefined;
  if (before && rules.fits(before, time, time)) {
    return fitting && rules.canMerge(before, fitting) ? { session: before, bridged: fitting } : { session: before };
  }
  if (fitting) {
    return { session: fitting };
  }
  const pinned = nearest(table.pinned.around(key, time), rules, time);
  return pinned && { session: pinned, leftover: true };
}

function nearest<State>(
  neighbours: Neighbours<Session<State>>,
  rules: SpanRules,
  time: bigint
): Session<State> | undefined {
  if (!neighbours[0] && !neighbours[1]) {
    return undefined;
  }
  const [before, after] = neighbours.map((session) =>
    session && rules.inPeriodOf(session, time) ? session : undefined
  );
  return before && after && after.first - time < time - before.last ? after : (before ?? after);
}
