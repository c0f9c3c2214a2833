import type { Stored } from '../values/stored';
import type { Turn } from '../streams/item';

import type { Aggregator } from './aggregator';
import { type SavedSessions, loadSession, saveSessions } from './saved-sessions';
import type { Session } from './session';

/** All that is needed to bring deleted sessions back. `growth` has the growing part of each, or null. */
export type Trash = readonly [sessions: SavedSessions, growth: readonly Stored[]];

export function trashOfSessions({ codec }: Aggregator, deleted: readonly Session[]): Trash {
  const { growth } = codec;
  const wholeGrowthOf = ({ state }: Session): Stored => {
    growth?.reset(state);
    return growth?.take(state).content ?? null;
  };
  return [saveSessions(deleted, codec), deleted.map(wholeGrowthOf)];
}

/** `origin` is the aggregator as it was defined when the sessions were deleted. */
export function restoreSessions(aggregator: Aggregator, origin: Aggregator, [saved, growth]: Trash, turn: Turn): void {
  growth.forEach((chunk, index) => {
    const session = loadSession(saved, index, chunk === null ? [] : [chunk], origin.codec);
    session.state = aggregator.convert(session.state, origin);
    aggregator.reopen(session, turn);
  });
}
