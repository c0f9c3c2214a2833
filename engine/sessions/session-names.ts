import { NAMED_SESSIONS, type SessionName } from '../model/api/sessions';
import { formatInstant } from '../time/instant';
import { excerptOfFields } from '../values/excerpt';

import type { Aggregator } from './aggregator';
import type { Session } from './table/session';

/** Notes which session an action is about to touch, if it is among the first. */
export function nameSession(named: SessionName[], aggregator: Aggregator, session: Session): void {
  if (named.length < NAMED_SESSIONS) {
    const { start, end } = aggregator.shownBoundsOf(session);
    const group = excerptOfFields(aggregator.grouping.groupOf(session.key));
    named.push({ group, start: formatInstant(start), end: formatInstant(end) });
  }
}
