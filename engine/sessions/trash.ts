import type { StreamContext } from '../exchange/context';
import type { Stored } from '../values/stored';

import type { Aggregator } from './aggregator';
import { SavedReader, type SavedSessions, countOf } from './table/saved-sessions';

/** All that is needed to bring deleted sessions back. Format 1 has the growing part of each beside them, or null. */
export type Trash = readonly [sessions: SavedSessions, growth?: readonly Stored[]];

/** `origin` is the aggregator as it was defined when the sessions were deleted. */
export function restoreSessions(
  aggregator: Aggregator,
  origin: Aggregator,
  [saved, growth]: Trash,
  context: StreamContext
): void {
  const reader = new SavedReader(saved);
  const states = origin.settings.createStates();
  for (let index = 0; index < countOf(saved); index++) {
    const chunk = growth?.[index] ?? null;
    states.clear(0);
    states.load(0, reader.stateOf(index), chunk === null ? [] : [chunk]);
    const session = reader.addTo(aggregator.table, index);
    aggregator.convert(session.slot, states, 0, origin);
    aggregator.reopen(session, context);
  }
}
